"""The figure of change points: the series, each segment's level, and where the changes may lie."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from pyident.base.form import Chart, Estimate
from pyident.data.outcomes import show
from pyident.drawing.canvas import BLUE, INK
from pyident.families.segments.reading import Reading
from pyident.forms.no_change import spaced
from pyident.forms.series import Rows
from pyident.support.arrays import Floats, Ints
from pyident.support.words import shorten

_POINTS, _WINDOWS, _LINES = 400, 60, 4
_WINDOW = 10  # symbols, at least, where a share is taken


def timeline(
    name: str, reading: Reading, changes: Sequence[int], estimates: Mapping[str, Estimate]
) -> Chart:
    """``estimates`` has the intervals of the changes, unless the form is refuted."""
    spans = [estimates[key] for i in range(len(changes)) if (key := f"change_{i + 1}") in estimates]
    caption = "Dots are the data, and level lines the fit in each segment."
    caption += " A band is the interval for a change's place." * bool(spans)
    return Chart(name, caption, partial(_draw, reading, changes, spans))


def _levels(reading: Reading, ends: Ints) -> Floats:
    """By [stretch, line]: the mean count, or each cell's share of its row."""
    series = reading.series
    stats = np.diff(series.upto(ends), axis=0)
    if not isinstance(series, Rows):
        return np.asarray(stats[:, 1:2] / stats[:, :1])
    visits = series.visits(stats)
    return np.asarray(stats / np.where(visits > 0, visits, np.nan))


def _telling(reading: Reading, ends: Ints) -> list[int]:
    """The cells whose counts move most between segments, or the commonest if there is one."""
    series = reading.series
    assert isinstance(series, Rows)
    stats = np.diff(series.upto(ends), axis=0)
    overall = series.total / np.maximum(series.visits(series.total), 1)
    moved = np.abs(stats - series.visits(stats) * overall).sum(axis=0).round(6)
    order = np.lexsort([-series.total, -moved]).tolist()
    if len(reading.run.counts) == 2:  # the second symbol's share only mirrors the first's
        order = [i for i in order if reading.cells[i][1] == reading.run._symbols[1]] or order
    return sorted(order[:_LINES])


def _draw(reading: Reading, changes: Sequence[int], spans: list[Estimate], axes: Axes) -> None:
    n, counts = reading.series.length, reading.order is None
    ends = np.array([0, *changes, n])
    grid = spaced(0, n, 1 + (_POINTS if counts else min(max(n // _WINDOW, 1), _WINDOWS)))
    seen, fitted = _levels(reading, grid), _levels(reading, ends)
    legend: dict[Artist, str] = {}
    for k, i in enumerate([0] if counts else _telling(reading, ends)):
        dot, line = (BLUE, INK) if counts else (f"C{k}", f"C{k}")
        places = (grid[:-1] + grid[1:] - 1) / 2
        axes.plot(places, seen[:, i], ".", color=dot, alpha=1 if counts else 0.45, clip_on=False)
        level = axes.hlines(fitted[:, i], ends[:-1] - 0.5, ends[1:] - 0.5, line, linewidth=2)
        if counts:
            legend[level] = "mean"
        else:
            context, x = reading.cells[i]
            after = f" | {' '.join(map(show, context))}" * bool(context)
            legend[level] = f"P({shorten(show(x) + after, 20)})"
    rules = [axes.axvline(i - 0.5, color=INK, linestyle="--", linewidth=1) for i in changes]
    bands = [
        axes.axvspan(low - 1, min(high, n), color="0.5", alpha=0.18, linewidth=0)
        for _, low, high in spans
    ]
    legend |= dict.fromkeys(rules[:1], "change") | dict.fromkeys(bands[:1], "its interval")
    width = max(b - a for a, b in pairwise(grid.tolist()))
    pooled = width > 1 or len(reading.run._ends) > 1
    what = ("mean count" if pooled else "count") if counts else "share"
    axes.set(xlim=(-1, n), xlabel="index", ylabel=what + f", in windows of {width:,}" * (width > 1))
    axes.set_ylim(bottom=0)
    axes.legend(legend, legend.values(), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
