"""Tukey's hanging rootogram, for counts."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pyident.base.form import Chart
from pyident.data.bins import bins_of
from pyident.data.outcomes import is_integer, show
from pyident.drawing.canvas import BLUE, INK
from pyident.verdict.comparison import Cell

_FEWEST, _WIDEST = 3, 100  # bars
_CAPTION = (
    "A hanging rootogram. Each bar is the square root of an observed count, and hangs from that of"
    " the expected count. A bar that ends below zero is too common, and one that ends above is too"
    " rare. Under the model, about 19 in 20 well-filled bars end in the grey band."
)


def rootogram(name: str, cells: list[Cell]) -> Chart | None:
    if any(cell.context for cell in cells) or not _FEWEST <= len(cells) <= _WIDEST:
        return None
    if not (bins := bins_of(cell.outcome for cell in cells)):
        return None
    lows = sorted(zip((low for low, _ in bins), cells, strict=True), key=lambda pair: pair[0])
    plain = all(is_integer(cell.outcome) for cell in cells)
    if plain and (lows[-1][0] - lows[0][0] >= _WIDEST or lows[-1][0] > 2**50):
        return None
    places = [low for low, _ in lows] if plain else list(range(len(cells)))
    return Chart(name, _CAPTION, partial(_draw, places, [c for _, c in lows], plain), (8, 4))


def _draw(places: list[int], cells: list[Cell], plain: bool, axes: Axes) -> None:
    observed, expected = np.sqrt([(float(c.observed), c.expected) for c in cells]).T
    # The square root of a Poisson count has a standard deviation of about 1/2.
    axes.axhspan(-1, 1, color="0.92", linewidth=0, zorder=0)
    axes.use_sticky_edges = False  # or the frame would touch the foot of a bar, or cut a point
    axes.bar(places, observed, bottom=expected - observed, color=BLUE, label="observed")
    axes.plot(places, expected, "o-", color=INK, markersize=4, linewidth=1, label="expected")
    axes.axhline(0, color=INK, linewidth=0.8)
    if plain and places[-1] - places[0] > 20:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        labels = [show(cell.outcome) for cell in cells]
        axes.set_xticks(places, labels, rotation=90 * (len("".join(labels)) > 60))
    axes.use_sticky_edges = False
    axes.set(xlabel="outcome", ylabel="square root of the count")
    axes.legend(frameon=False)
