"""Finding change points: candidates at every scale, dynamic programming, then refinement.

It is exact where every index is a candidate, and otherwise a heuristic.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from pyident.forms.no_change import spaced, zoom
from pyident.forms.series import Series, Wholes, ln_gap_prior
from pyident.support.arrays import Floats, Ints

Score = Callable[[Floats, Wholes], Floats]  # of segments, from their statistics and lengths
_SCANNED, _PAIRED = 2**17, 2**18  # indices, and pairs of them, times statistics
_ROUNDS, _PATIENCE = 4, 3


def most_points(series: Series, effort: float = 1) -> int:
    """How many indices can be tried in all their pairs."""
    return min(max(math.isqrt(int(_PAIRED * effort) // series.width), 16), 2048)


def likelihood(series: Series) -> Score:
    return lambda stats, _: series.fit(stats)


def posterior(series: Series) -> Score:
    """A segment's marginal likelihood, with the prior of its length and of one more change."""
    return lambda stats, sizes: series.marginal(stats) + ln_gap_prior(sizes) - math.log(2)


def pair_scores(series: Series, points: Ints, score: Score) -> Floats:
    """The score of the segment between each two of these rising indices."""
    first, last = np.triu_indices(len(points), 1)
    sums, table = series.upto(points), np.full((len(points),) * 2, -np.inf)
    sizes = points[last] - points[first]
    # The last segment has no end to name.
    table[first, last] = score(sums[last] - sums[first], np.where(last + 1 < len(points), sizes, 1))
    return table


def candidates(series: Series, effort: float = 1) -> Ints:
    """Both ends, and the indices where a moving window of any width gains most by a split."""
    most, n = most_points(series, effort), series.length
    if n < most:
        return np.arange(n + 1)
    grid = spaced(0, n, max(int(_SCANNED * effort) // series.width, most))
    sums, last, found, heights = series.upto(grid), len(grid) - 1, [], []
    for half in (1 << power for power in range(last.bit_length())):
        middles = np.arange(1, last, max(half // 4, 1))
        left, right = sums[np.maximum(middles - half, 0)], sums[np.minimum(middles + half, last)]
        gains = series.gains(sums[middles] - left, right - left)
        padded = np.pad(gains, 4)
        peaks = gains >= np.max([padded[i : i + len(gains)] for i in range(9)], axis=0)
        found.append(grid[middles[peaks]])
        heights.append(gains[peaks] - math.log(len(middles)))
    ranked = np.concatenate(found)[np.argsort(-np.concatenate(heights), kind="stable")]
    distinct = ranked[np.sort(np.unique(ranked, return_index=True)[1])]
    return np.union1d(distinct[: most - most // 8], spaced(0, n, most // 8))


def locate(series: Series, points: Ints, score: Score, count: int | None) -> list[list[int]]:
    """Sets of changes, the best first: of ``count`` changes, or of the best number and nearby."""
    if count is not None:
        if count >= series.length:
            return []
        points = np.union1d(points, spaced(0, series.length, count + 2))
    for _ in range(_ROUNDS):
        found = _partitions(points, pair_scores(series, points, score), count)
        if len(points) > series.length:
            break
        found = [_refined(series, changes, score) for changes in found]
        if np.isin(found[0], points).all():
            break
        points = np.union1d(points, np.array(found[0], np.int64))
    return found


def _partitions(points: Ints, table: Floats, count: int | None) -> list[list[int]]:
    """Segment neighbourhood search (Auger and Lawrence, 1989) among these indices."""
    scores, totals, steps = table[0], [table[0, -1]], list[Ints]()
    while len(steps) < (len(points) - 2 if count is None else count):
        if count is None and len(steps) >= np.argmax(totals) + _PATIENCE:
            break
        paths = scores[:, None] + table
        steps.append(paths.argmax(axis=0))
        scores = paths.max(axis=0)
        totals.append(scores[-1])
    best = int(np.argmax(totals))
    counts = [count] if count is not None else [best, best - 1, best + 1]
    found = []
    for own in filter(range(len(totals)).__contains__, counts):
        places = [len(points) - 1]
        for step in reversed(steps[:own]):
            places.append(step[places[-1]])
        found.append(points[places[:0:-1]].tolist())
    return found


def _refined(series: Series, changes: list[int], score: Score) -> list[int]:
    """Moves each change in turn to a better index between its neighbours, if it finds one."""

    def split(first: int, last: int, points: Ints) -> Floats:
        sums = series.upto(np.concatenate([[first, last], points]))
        sizes = last - points if last < series.length else np.ones_like(points)
        return score(sums[2:] - sums[0], points - first) + score(sums[1] - sums[2:], sizes)

    ends = [0, *changes, series.length]
    for i in range(1, len(ends) - 1):
        own = partial(split, ends[i - 1], ends[i + 1])
        both = np.array([ends[i], zoom(own, ends[i - 1] + 1, ends[i + 1] - 1, series.width)])
        ends[i] = int(both[own(both).argmax()])
    return ends[1:-1]
