"""A table of counts, coloured by how far each is from what is expected."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from pyident.base.form import Chart
from pyident.data.outcomes import show, sort_key
from pyident.data.transitions import Context
from pyident.drawing.canvas import INK
from pyident.support.words import shorten
from pyident.verdict.comparison import Cell

_ROWS, _COLUMNS = 16, 12
_FULL = 5  # the residual that has the deepest colour
_CAPTION = (
    "Each cell has its count, and its Pearson residual: (observed - expected) / √expected. Red is"
    " more than expected and blue is fewer. Chance seldom takes a well-filled cell past ±2."
)
Grid = dict[tuple[Context, Context], Cell]


def residuals(name: str, cells: list[Cell], variables: tuple[str, ...], side: str) -> Chart | None:
    """Contexts go down the ``side``. Of joint outcomes, the last variables go across."""
    grid: Grid = {}
    if variables:
        cut = (len(variables) + 1) // 2
        grid = {(x[:cut], x[cut:]): c for c in cells if isinstance(x := c.outcome, tuple)}
        names = ", ".join(variables[:cut]), ", ".join(variables[cut:])
    else:
        grid = {(cell.context, (cell.outcome,)): cell for cell in cells if cell.context}
        names = side, "outcome"
    if len({row for row, _ in grid}) < 2:
        return None
    (rows, height), (columns, width) = _kept(grid, 0, _ROWS), _kept(grid, 1, _COLUMNS)
    caption = _CAPTION
    if len(rows) * len(columns) < height * width:
        caption += f" Of {height:,} rows and {width:,} columns, these are the furthest off."
    size = min(max(3 + 0.75 * len(columns), 6), 11), max(1.6 + 0.42 * len(rows), 3)
    return Chart(name, caption, partial(_draw, grid, rows, columns, names), size)


def _kept(grid: Grid, axis: int, most: int) -> tuple[list[Context], int]:
    """The rows or columns that are furthest off, in their order; and how many there are."""
    misfit = Counter[Context]()
    for place, cell in grid.items():
        misfit[place[axis]] += round(100 * min(abs(cell.residual), 1e6) ** 2)
    kept = [key for key, _ in misfit.most_common(most)]
    return sorted(kept, key=sort_key), len(misfit)


def _draw(
    grid: Grid, rows: list[Context], columns: list[Context], names: tuple[str, str], axes: Axes
) -> None:
    values = np.full((len(rows), len(columns)), np.nan)
    for i, j in np.ndindex(len(rows), len(columns)):
        if cell := grid.get((rows[i], columns[j])):
            values[i, j] = np.clip(cell.residual, -_FULL, _FULL)
            places = int(abs(cell.residual) < 100)
            residual = f"{round(cell.residual, places) + 0:+,.{places}f}".replace("inf", "∞")
            ink = "white" if abs(values[i, j]) > 0.6 * _FULL else INK
            text = f"{cell.observed:,}\n{residual}"
            axes.text(j, i, text, ha="center", va="center", color=ink, fontsize="small")
    edges = (np.arange(len(own) + 1) - 0.5 for own in (columns, rows))
    colours, scale = colormaps["RdBu_r"], Normalize(-1.15 * _FULL, 1.15 * _FULL)
    axes.pcolormesh(*edges, values, cmap=colours, norm=scale, edgecolors="white", linewidth=1)
    across = _labels(columns)
    slant = len(columns) * max(map(len, across)) > max(50, 8 * len(columns))
    axes.set_xticks(
        range(len(columns)), across, rotation=40 * slant, ha="right" if slant else "center"
    )
    axes.set_yticks(range(len(rows)), _labels(rows))
    axes.set(
        ylim=(len(rows) - 0.5, -0.5), ylabel=shorten(names[0], 40), xlabel=shorten(names[1], 60)
    )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _labels(keys: Iterable[Context]) -> list[str]:
    return [shorten(" ".join(map(show, key)), 24) for key in keys]
