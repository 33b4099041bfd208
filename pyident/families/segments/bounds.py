"""Upper bounds on the likelihood of any k changes, by branch and bound over their indices.

A change is confined to a block of indices. Cutting a segment in two never lowers the maximised
likelihood, so the stretches between the blocks are fitted apart from the blocks' insides. A block
whose bound is too low is dropped, and the others are halved.
"""

import numpy as np

from pyident.families.segments.locating import most_points
from pyident.forms.series import Series
from pyident.support.arrays import Floats, Ints

_TABLE = 2**22  # indices times statistics
_ROUNDS = 40


class Blocks:
    """The blocks in which ``count`` changes can lie and reach the log-likelihood ``floor``.

    A block is the indices from ``firsts`` up to ``firsts + sizes``. The last is the length of the
    series, which stands for a change that has yet to come. Work stops once ``upper`` is ``enough``.

    Attributes:
        upper: No ``count`` changes have a higher log-likelihood.
    """

    def __init__(self, series: Series, count: int, floor: float, enough: float = -np.inf) -> None:
        self._series, self._count, self._floor = series, count, floor
        n, most = series.length, 2 * most_points(series) if series.width > 4 else 512
        size = 1 if n < most else 1 << (4 * n // most).bit_length()
        self._tree = _insides(series, count, size)
        self._firsts = np.append(np.arange(0, n, size), n)
        self._sizes = np.append(np.full(len(self._firsts) - 1, size), 1)
        self.upper = 0.0
        for left in reversed(range(_ROUNDS)):
            bounds = self._bound().max(axis=0)
            self.upper = min(self.upper, float(bounds.max()))
            alive = bounds >= floor
            wide = np.flatnonzero(alive & (self._sizes > 1))
            halved = wide[np.argsort(-bounds[wide])][: most - alive.sum()]
            if not left or not len(halved) or self.upper <= enough:
                break
            self._sizes[halved] //= 2
            added = halved[self._firsts[halved] + self._sizes[halved] < n]
            firsts = np.append(self._firsts[alive], self._firsts[added] + self._sizes[added])
            order = np.argsort(firsts)
            self._firsts = firsts[order]
            self._sizes = np.append(self._sizes[alive], self._sizes[added])[order]

    def _bound(self) -> Floats:
        """By [change, block], a bound on the log-likelihood with that change in that block."""
        series, k, firsts, sizes = self._series, self._count, self._firsts, self._sizes
        self._before = series.upto(firsts)
        self._through = series.upto(np.minimum(firsts + sizes * (sizes > 1), series.length))
        early, late = np.triu_indices(len(firsts), 1)
        between = np.full((len(firsts),) * 2, -np.inf)
        between[early, late] = series.fit(self._before[late] - self._through[early])
        inside = np.zeros((k + 1, len(firsts)))
        for size, table in self._tree.items():
            if size > 1 and (own := sizes == size).any():
                rows = np.minimum(range(k + 1), len(table) - 1)
                inside[:, own] = table[np.ix_(rows, firsts[own] // size)]
        entries, self._forward = _sweep(series.fit(self._before), between, inside)
        exits, self._backward = _sweep(series.fit(series.total - self._through), between.T, inside)
        self._bounds = np.full((k, len(firsts)), -np.inf)
        for earlier in range(k):
            for upto in range(earlier + 1, k + 1):
                own = entries[earlier] + inside[upto - earlier] + exits[k - upto]
                self._bounds[earlier:upto] = np.maximum(self._bounds[earlier:upto], own)
        return self._bounds

    def _places(self, change: int) -> Ints:
        return np.flatnonzero(self._bounds[change] >= self._floor)

    def span(self, change: int) -> tuple[float, float]:
        """The least and the greatest index of a change. It is infinite if that may yet come."""
        first, last = self._places(change)[[0, -1]]
        n, end = self._series.length, int(self._firsts[last] + self._sizes[last])
        high = min(end, n) - 1 if self._firsts[last] < n else np.inf
        return max(int(self._firsts[first]), 1), high

    def cores(self, segment: int) -> tuple[Floats, Floats]:
        """Statistics of stretches, and by how much a law may fit each worse than the best law does.

        Wherever the changes lie, one of these is within the segment and meets that condition.
        """
        series, k = self._series, self._count
        starts, earlier = np.zeros((1, series.width)), np.zeros(1)
        ends, later = series.total[None], np.zeros(1)
        if 0 < segment < k and self._places(segment - 1)[-1] >= self._places(segment)[0]:
            return starts, earlier  # the segment may be empty
        if segment:
            places = self._places(segment - 1)
            starts, earlier = self._through[places], self._forward[segment - 1][places]
        if segment < k:
            places = self._places(segment)
            ends, later = self._before[places], self._backward[k - segment - 1][places]
        stats = ends - starts[:, None]
        slack = earlier[:, None] + series.fit(stats) + later - self._floor
        return stats[slack >= 0], slack[slack >= 0]


def _sweep(direct: Floats, between: Floats, inside: Floats) -> tuple[list[Floats], list[Floats]]:
    """Bounds up to each block, after j changes; and through it, with change j as the last in it."""
    entries, throughs = [direct], []
    for j in range(1, len(inside)):
        throughs.append(np.max([entries[i] + inside[j - i] for i in range(j)], axis=0))
        entries.append((throughs[-1][:, None] + between).max(axis=0))
    return entries, throughs


def _insides(series: Series, count: int, largest: int) -> dict[int, Floats]:
    """By size, bounds on [changes, block] of aligned blocks. More changes than listed gain nothing.

    A block's changes are shared between its halves in the best way. One that is smaller than any
    listed has the bound 0.
    """
    n = series.length
    size = min(1 << (n * series.width // _TABLE).bit_length(), largest)
    sums = series.upto(np.minimum(np.arange(0, n + (-n % largest) + 1, size), n))
    table = series.fit(np.diff(sums, axis=0))[None]
    tree = {size: table if size == 1 else np.vstack([table, np.zeros_like(table)])}
    while size < largest:
        left, right, sums = tree[size][:, ::2], tree[size][:, 1::2], sums[::2]
        size, depth = 2 * size, len(left)
        table = np.full((min(2 * depth, count + 1), left.shape[1]), -np.inf)
        for i, own in enumerate(left):
            rest = table[i : i + depth]
            np.maximum(rest, own + right[: len(rest)], out=rest)
        table[0] = series.fit(np.diff(sums, axis=0))
        table[1:] = np.maximum.accumulate(np.vstack([left[:1] + right[:1], table[1:]]))[1:]
        tree[size] = table
    return tree
