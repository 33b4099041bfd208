"""Tests of "the law is the same all along the run"."""

import math
from collections.abc import Callable

import numpy as np

from pyident.base.form import Evidence
from pyident.forms.series import Series, gap_tail, ln_gap_prior
from pyident.support.arrays import Floats, Ints

# A fixed grid with 64 indices to an octave. Each has the prior of those up to the next.
_GRID = np.unique(np.exp2(np.arange(64 * 40) / 64).astype(np.int64))
_FINE = 1 / 8  # of the prior is on each index by itself, for a change that is sharp or recent
_NEAR, _NEGLIGIBLE = 32, 15  # indices; nats
_SCANNED, _WEIGHED = 2**17, 2**12  # splits times statistics
_SIMULATIONS, _BLOCKS = 999, 128


def spaced(first: int, last: int, most: int) -> Ints:
    """At most so many evenly spaced indices, which include both ends."""
    return np.linspace(first, last, min(last - first + 1, most)).round().astype(np.int64)


def zoom(score: Callable[[Ints], Floats], first: int, last: int, width: int) -> int:
    """An index with a high score, from grids that close in on the best of the one before."""
    while True:
        points = spaced(first, last, min(max(_SCANNED // 8 // width, 16), 512))
        best = int(score(points).argmax())
        if len(points) > last - first:
            return int(points[best])
        first, last = points[max(best - 3, 0)], points[min(best + 3, len(points) - 1)]


def best_split(series: Series) -> int:
    """The likeliest index of one change, in a series of at least two symbols."""

    def gains(points: Ints) -> Floats:
        return series.gains(series.upto(points), series.total)

    return zoom(gains, 1, series.length - 1, series.width)


def evidence(series: Series) -> Evidence:
    """The e-process against no change: a fixed mixture, over the index, of two centred priors.

    Each term is bounded by its own least value over the members. Terms that hardly count are left
    out, which only lowers the sum.
    """
    n, inside = series.length, int(_GRID.searchsorted(series.length))
    coarse = _GRID[:inside]
    ln_coarse = np.log(-(1 - _FINE) * np.diff(gap_tail(_GRID[: inside + 1])))
    split = best_split(series) if n > 1 else 1
    near = min(_NEAR, _SCANNED // 8 // series.width)
    fine = np.arange(max(split - near, 1), min(split + near + 1, n))
    stride = 1 + inside * series.width // _SCANNED
    # A change that has yet to come leaves the series in one piece.
    points, places = np.unique(np.concatenate([coarse[::stride], fine, [n]]), return_inverse=True)
    priors = ln_coarse[::stride], math.log(_FINE) + ln_gap_prior(fine)
    weights = np.append(np.exp(np.concatenate(priors)), gap_tail(_GRID[inside]))
    ln_weights, before = np.log(np.bincount(places, weights)), series.upto(points)
    most = ln_weights + series.gains(before, series.total)  # no term is above this
    kept = np.argsort(-most)[: max(_WEIGHED // series.width, 2)]
    kept = kept[most[kept] > most.max() - _NEGLIGIBLE - series.width]
    low, high = (
        float(np.logaddexp.reduce((terms + ln_weights[kept]).ravel()))
        for terms in series.centred(before[kept], series.total - before[kept])
    )
    return Evidence((min(low, high) - series.rounding) / math.log(2), high / math.log(2))


def p_value(series: Series) -> float | None:
    """A Monte Carlo p-value of the maximal likelihood ratio over a grid, given the totals."""
    points = spaced(0, series.length, min(_BLOCKS, _WEIGHED // series.width) + 1)
    if len(points) < 3:
        return None
    blocks = np.diff(series.upto(points), axis=0)
    tables = series.shuffled(blocks, _SIMULATIONS, np.random.default_rng(0))
    sums = np.concatenate([blocks[None], tables]).cumsum(axis=1)
    highest = series.gains(sums[:, :-1], sums[:, -1:]).max(axis=1)
    return float(np.mean(highest >= highest[0] - series.rounding))
