"""Sufficient statistics of any stretch of a run, and the likelihoods that follow from them.

Figures are in nats. An array of statistics has one stretch in each row of its last axis. Several
runs are pooled by the index within each.
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyident.coding.codes import natural_prior
from pyident.data.kinds import Run
from pyident.support.arrays import Floats, Ints, Rng

Wholes: TypeAlias = NDArray[np.integer[Any]]
# The concentrations of the alternatives that are centred on a member, and ln of their weights.
_SCALES = 4.0 ** np.arange(12)[:, None]
_LN_WEIGHTS = -math.log(2) * np.maximum(np.arange(12)[:, None] - 3, 3)
_SHIFT, _TINY, _STEPS = 8, 1e-12, 3


def indices(run: Run) -> Ints:
    """Each symbol's index within its own run."""
    starts = np.append(0, run._ends[:-1])
    return np.asarray(np.arange(run.n) - np.repeat(starts, run._ends - starts))


def gap_tail(gap: Any) -> Floats:
    """The prior probability that a segment which ends has at least this many symbols."""
    return np.asarray(100 / (gap + 99.0))


def ln_gap_prior(gap: Any) -> Floats:
    """ln of the prior probability that a segment which ends has just this many symbols."""
    return np.asarray(np.log(gap_tail(gap) / (gap + 100.0)))


class Series(ABC):
    """A run as cumulative statistics.

    Attributes:
        length: The length of the longest run.
        width: The number of statistics.
        ln_header: ln of the prior of whatever ``marginal`` has taken from the data.
    """

    length: int
    width: int
    ln_header: float

    @abstractmethod
    def upto(self, points: Wholes) -> Floats:
        """The statistics of the symbols before each of these indices."""

    @abstractmethod
    def fit(self, stats: Floats) -> Floats:
        """The maximised log-likelihood, less what a law for each symbol would reach."""

    @abstractmethod
    def marginal(self, stats: Floats) -> Floats:
        """The log marginal likelihood under a fixed prior, on the scale of ``fit``."""

    @abstractmethod
    def centred(self, before: Floats, after: Floats) -> tuple[Floats, Floats]:
        """By [scale, split], ln of a scale's weight times its likelihood ratio against a member.

        The alternative draws a law for each side, independently, from a prior centred on the
        member. The first array is at most the least over members; the second is for the best fit.
        """

    @abstractmethod
    def shuffled(self, blocks: Floats, times: int, random: Rng) -> Floats:
        """[time, block, statistic] as they could be with no change, given the totals."""

    @cached_property
    def total(self) -> Floats:
        return np.asarray(self.upto(np.array([self.length]))[0])

    @cached_property
    def rounding(self) -> float:
        """The rounding error allowed for in a log-likelihood ratio."""
        return 1e-7 * self.width + 2.0**-44 * float(_x_ln_x(np.abs(self.total).sum() + 3))

    def gains(self, before: Floats, whole: Floats) -> Floats:
        """The log-likelihood ratio of a change at each split against none."""
        return self.fit(before) + self.fit(whole - before) - self.fit(whole)


class Rates(Series):
    """Poisson counts. The statistics are their number, their sum, and the sum of x ln x - x."""

    width = 3

    def __init__(self, run: Run) -> None:
        values, times = np.array(run._symbols, float), indices(run)
        columns = np.ones(len(values)), values, _x_ln_x(values) - values
        self.length = int(times.max()) + 1
        self._sums = np.zeros((self.length + 1, 3))
        for i, column in enumerate(columns):
            self._sums[1:, i] = np.bincount(times, column[run._codes]).cumsum()
        # The rates' prior is Gamma(1/2) with a scale 4^j. Of the mixture over j, one term is kept.
        power = round(math.log(2 * (self.total[1] + 1) / run.n, 4))
        self._scale = 4.0**power
        self.ln_header = math.log(natural_prior(abs(power - 1)) / (1 + (power != 1)))

    def upto(self, points: Wholes) -> Floats:
        return self._sums[points]

    def fit(self, stats: Floats) -> Floats:
        n, total, own = np.moveaxis(stats, -1, 0)
        mean = np.maximum(total, _TINY) / np.maximum(n, 1)
        return np.asarray(total * (np.log(mean) - 1) - own)

    def marginal(self, stats: Floats) -> Floats:
        n, total, own = np.moveaxis(stats, -1, 0)
        ln_rate = np.log(np.maximum(n, 0) + 1 / self._scale)
        rising = _ln_rising(0.5, np.maximum(total, 0))
        return np.asarray(rising - (total + 0.5) * ln_rate - math.log(self._scale) / 2 - own)

    def centred(self, before: Floats, after: Floats) -> tuple[Floats, Floats]:
        (n1, t1, _), (n2, t2, _), a = before.T, after.T, _SCALES
        n = n1 + n2

        def at(rate: Floats) -> Floats:
            left, right = ((a + t) * np.log1p(m * rate / a) for m, t in ((n1, t1), (n2, t2)))
            return np.asarray(fixed + n * rate - left - right)

        fixed = _LN_WEIGHTS + _ln_rising(a, t1) + _ln_rising(a, t2) - (t1 + t2) * np.log(a)
        # The ratio is convex in the rate, and least where p rate^2 + q rate = r.
        p, q, r = n * n1 * n2, a * n * n - n1 * n2 * (2 * a + t1 + t2), a * (n1 * t1 + n2 * t2)
        far = np.abs(q) + np.sqrt(q * q + 4 * p * r)
        least = np.where(q > 0, 2 * r / np.maximum(far, 1), far / np.maximum(2 * p, 1))
        return at(least), at((t1 + t2) / n)

    def shuffled(self, blocks: Floats, times: int, random: Rng) -> Floats:
        tables, (n, total, _) = np.tile(blocks, (times, 1, 1)), blocks.sum(axis=0)
        tables[..., 1] = random.multinomial(int(min(total, 2**62)), blocks[:, 0] / n, times)
        return tables


class Rows(Series):
    """Symbols that are drawn from the row of their context. A statistic is a cell's count.

    ``cells`` and ``times`` give each observation's cell and index, and ``rows`` the row of each
    cell, in rising order. ``marginal`` is the Krichevsky-Trofimov code on so many ``symbols``.
    """

    def __init__(
        self, cells: Wholes, times: Wholes, rows: Wholes, length: int, symbols: int
    ) -> None:
        self.length, self.width, self.ln_header, self._symbols = length, len(rows), 0.0, symbols
        self._origins = np.arange(self.width) * (length + 1)
        self._keys = self._origins[cells] + times
        self._keys.sort()
        self._earlier = self._keys.searchsorted(self._origins)
        _, self._firsts, self._rows = np.unique(rows, return_index=True, return_inverse=True)

    def upto(self, points: Wholes) -> Floats:
        found = self._keys.searchsorted(self._origins[:, None] + points)
        return np.ascontiguousarray(found.T - self._earlier, float)

    def _by_row(self, stats: Floats) -> Floats:
        return np.add.reduceat(stats, self._firsts, axis=-1)

    def visits(self, stats: Floats) -> Floats:
        """For each cell, the sum over its row."""
        return self._by_row(stats)[..., self._rows]

    def fit(self, stats: Floats) -> Floats:
        return np.asarray(_x_ln_x(stats).sum(axis=-1) - _x_ln_x(self._by_row(stats)).sum(axis=-1))

    def marginal(self, stats: Floats) -> Floats:
        stats = np.maximum(stats, 0)
        rows = _ln_rising(self._symbols / 2, self._by_row(stats))
        return np.asarray(_ln_rising(0.5, stats).sum(axis=-1) - rows.sum(axis=-1))

    def centred(self, before: Floats, after: Floats) -> tuple[Floats, Floats]:
        """The ratio of the Dirichlet-multinomial urns is convex in the member's log-probabilities.

        Its tangent plane there is least, over the simplex, at the row that is proportional to the
        slopes. That gives the bound, and the next member to try.
        """
        sides, whole, scales = np.stack([before, after])[:, None], before + after, _SCALES[:, None]
        fixed = _LN_WEIGHTS - _ln_rising(scales, self._by_row(sides)).sum(axis=(0, -1))
        member, lows, highs = self._scaled(whole), [], []
        for _ in range(_STEPS):
            balls = scales * member
            ratio = (_ln_rising(balls, sides).sum(axis=0) - whole * np.log(member)).sum(axis=-1)
            drawn = balls * (_digamma(balls + sides) - _digamma(balls)).sum(axis=0)
            slopes = np.maximum(whole - drawn, 0)
            target = self._scaled(slopes)
            highs.append(fixed + ratio)
            lows.append(highs[-1] - (slopes * np.log(target / member)).sum(axis=-1))
            member = self._scaled(np.sqrt(member * target))
        return np.max(lows, axis=0), highs[0]

    def _scaled(self, weights: Floats) -> Floats:
        return (weights + _TINY) / self.visits(weights + _TINY)

    def shuffled(self, blocks: Floats, times: int, random: Rng) -> Floats:
        tables, totals = np.zeros((times, *blocks.shape)), blocks.sum(axis=0).astype(int)
        rooms = np.tile(self._by_row(blocks).astype(int).T[..., None], times)
        for cell, row in enumerate(self._rows):
            left, later = np.full(times, totals[cell]), rooms[row].sum(axis=0)
            for block, room in enumerate(rooms[row]):
                later -= room
                tables[:, block, cell] = taken = random.hypergeometric(room, later, left)
                room -= taken
                left -= taken
        return tables


def _x_ln_x(x: Floats) -> Floats:
    return np.asarray(x * np.log(np.maximum(x, 1)))


def _ln_rising(start: Any, steps: Floats) -> Floats:
    """ln of the rising factorial start (start + 1) ... (start + steps - 1)."""
    return _ln_gamma(start + steps) - _ln_gamma(np.asarray(start))


def _ln_gamma(x: Floats) -> Floats:
    """ln Gamma(x), less a constant, by Stirling's series. It is good to 1e-9."""
    z, pair = x + _SHIFT, x * (x + _SHIFT - 1)
    shift, w = pair * (pair + 6) * (pair + 10) * (pair + 12), 1 / (z * z)
    series = (1 / 12 - (1 / 360 - w / 1260) * w) / z
    return np.asarray((z - 0.5) * np.log(z) - z + series - np.log(shift))


def _digamma(x: Floats) -> Floats:
    z = x + _SHIFT
    w = 1 / (z * z)
    series = (1 / 12 - (1 / 120 - (1 / 252 - w / 240) * w) * w) * w
    return np.asarray(np.log(z) - 0.5 / z - series - sum(1 / (x + i) for i in range(_SHIFT)))
