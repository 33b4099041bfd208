"""A model by itself, and beside the data."""

import math
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from pyident.base.form import Chart
from pyident.base.measure import as_run
from pyident.base.model import Model
from pyident.data.kinds import Data, Run
from pyident.data.outcomes import is_integer
from pyident.drawing.canvas import BLUE, INK, log_axis
from pyident.verdict.comparison import Cell, largest
from pyident.verdict.report import title

_BARS, _POINTS = 48, 1600


def picture(model: Model) -> Chart:
    return Chart(title(model, 70), "", model._draw, model._figure_size())


def fit(name: str, cells: list[Cell], model: Model, data: Data) -> Chart:
    """Observed against expected counts, or the bits so far for a measure that has no rows."""
    if not cells:
        return bits(np.append(0, np.cumsum(model.surprisal(run := as_run(data)))), run, name)
    numbers = [c.outcome for c in cells if not c.context and is_integer(c.outcome)]
    many = len(numbers) == len(cells) > _BARS and max(map(abs, numbers)) < 1e300
    draw = partial(_curve if many else _bars, cells)
    return Chart(name, "The observed counts, and those that are expected.", draw, (8, 4))


def _curve(cells: list[Cell], axes: Axes) -> None:
    places = np.array([cell.outcome for cell in cells], float)
    axes.plot(places, [c.observed or np.nan for c in cells], ".", label="observed")
    axes.plot(places, [c.expected for c in cells], color=INK, label="expected")
    if places[0] > 0 and places[-1] > 100 * np.median(places[:_BARS]):
        log_axis(axes, "x")
        log_axis(axes, "y")
        axes.set_ylim(bottom=0.1)
    axes.set(xlabel="outcome", ylabel="count")
    axes.legend(frameon=False)


def _bars(cells: list[Cell], axes: Axes) -> None:
    shown = largest(cells, _BARS)
    places, labels = np.arange(len(shown)), [cell.label for cell in shown]
    axes.bar(places, [c.observed for c in shown], color=BLUE, label="observed")
    axes.plot(places, [c.expected for c in shown], "o", color=INK, markersize=5, label="expected")
    upright = len(shown) * max(map(len, labels)) > 70
    axes.set_xticks(places, labels, rotation=90 * upright, fontsize="small" if upright else None)
    part = f" (the {_BARS} commonest of {len(cells):,})" * (len(shown) < len(cells))
    what = "state → next symbol" if any(c.context for c in cells) else "outcome"
    axes.set(xlabel=what + part, ylabel="count")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def bits(spent: np.ndarray, run: Run, label: str) -> Chart:
    """``spent[j]`` is what the first j symbols take."""

    def draw(axes: Axes) -> None:
        ns = np.unique(np.geomspace(1, run.n, _POINTS).round().astype(int))
        axes.plot(ns, np.maximum(spent[ns], 0.1), label=" " + label)
        plain = ns * math.log2(max(len(run.counts), 2))
        axes.plot(ns, plain, color=INK, linestyle=":", label=" equally likely symbols")
        log_axis(axes, "x")
        log_axis(axes, "y")
        axes.set(xlim=(1, max(run.n, 2)), xlabel="length of the prefix", ylabel="bits")
        axes.legend(frameon=False)

    return Chart("", "The bits that each prefix of the run takes.", draw)
