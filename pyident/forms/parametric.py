"""Fitting and testing a law with a few real parameters on a table of counts.

The e-value against the law is the least, over its members, of the urns' ratio F. F is convex in the
cells' log-probabilities l, so at any member it has a tangent plane:

    F(other) >= F(member) - sum of a * (l(other) - l(member)),

with pseudo-counts a >= 0. To bound the minimum from below therefore takes only the maximum of a
likelihood with the counts a. At F's minimum the member is a stationary point of that likelihood, so
nothing is lost where that has one mode.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from pyident import _core
from pyident.base.form import Evidence
from pyident.forms.intervals import ends, ln_rate_ratios
from pyident.forms.newton import Minima, Objective, minimise
from pyident.forms.urns import as_evidence, ln_sum, urns_for
from pyident.support.arrays import Floats

_NEAR = 10  # nats; urns that trail the best by more are left out while searching
_FLAT = 25
_SHIFTS = 2.0 ** -np.arange(0, 28, 1 / 3)
_SHIFT_WEIGHTS = np.minimum(1, (21 / np.arange(1, len(_SHIFTS) + 1)) ** 6)
_FIXED = 1 / 64
_GRID, _PRIOR_SCALE = np.linspace(-4, 4, 11), 2


class Parametric:
    """A law on the cells that were seen.

    ``ln`` gives their log-probabilities by [point, cell]. A point has a real number for each free
    parameter, such as its logarithm or its logit. ``starts`` are points to descend from.
    """

    def __init__(self, ln: Callable[[Floats], Floats], counts: Floats, starts: Floats) -> None:
        self._ln, self._counts, self._starts = ln, counts, starts
        self.n = float(counts.sum())

    def ln(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.nan_to_num(np.minimum(self._ln(points), 0), nan=-1e200, neginf=-1e200)

    def kl(self, points: Floats, counts: Floats | None = None) -> Floats:
        """How far each point's log-likelihood is below that of the frequencies, in nats."""
        counts = self._counts if counts is None else counts
        return np.asarray(
            (np.log(np.maximum(counts / counts.sum(), 1e-300)) - self.ln(points)) @ counts
        )

    def _likeliest(self, counts: Floats, starts: Floats) -> Minima:
        first = starts[np.argsort(self.kl(starts, counts), kind="stable")]
        # Far out the likelihood is flat, so a descent from there finds no peak further in.
        far = _is_far(first)
        first = np.concatenate([first[~far][: 1 + 2 * (first.shape[1] > 1)], first[far][:1]])
        found = minimise(partial(self.kl, counts=counts), first, self.n)
        best = found.values.argmin()
        return Minima(*(part[best : best + 1] for part in found))

    @cached_property
    def fit(self) -> Minima:
        """The maximum-likelihood point."""
        return self._likeliest(self._counts, self._starts)

    def _urns(self, points: Floats, kept: Any = slice(None)) -> Floats:
        kappas, weights = urns_for(self.n)
        return np.asarray(
            weights[kept] + _core.ln_urn_ratios(self._counts, self.ln(points), kappas[kept])
        )

    def _least(self, others: Objective | None = None) -> tuple[Minima, Objective]:
        """The minimum of the urns' ratio, averaged with ``others``; and that ratio, in nats."""
        point, kept = self.fit.points, np.zeros(len(urns_for(self.n)[0]), bool)

        def ratio(points: Floats, kept: Any = slice(None)) -> Floats:
            urns = ln_sum(self._urns(points, kept))
            return np.logaddexp(urns, others(points)) - math.log(2) if others else urns

        while ((near := (terms := self._urns(point)[0]) > terms.max() - _NEAR) & ~kept).any():
            kept |= near
            point = (found := minimise(partial(ratio, kept=kept), point, self.n)).points
        return found, ratio

    def convex_evidence(self, others: Objective) -> Evidence:
        """For one parameter, with half of the weight on other ratios that are convex in it."""
        return _convex_minimum(*self._least(others), self.n)

    def evidence(
        self, bar: float, excess: Callable[[Floats, Floats, float], float] | None
    ) -> Evidence:
        """By the urns alone. ``excess`` is for a likelihood that may have several modes. Given
        counts, a point and a slack in nats, it bounds how far any member's log-likelihood exceeds
        that point's, and need not try to get below the slack."""
        found, ratio = self._least()
        terms, high = self._urns(found.points)[0], float(ratio(found.points)[0])
        if (slack := high - bar * math.log(2)) < 0:
            return as_evidence(-math.inf, high, self.n)
        balls = urns_for(self.n)[0][:, None] * np.exp(self.ln(found.points))
        pseudo = np.exp(terms - high) @ _core.pseudo_count(np.maximum(balls, 1e-300), self._counts)
        better = self._likeliest(pseudo, np.concatenate([found.points, self._starts]))
        gap = max(float(self.kl(found.points, pseudo)[0] - better.values[0]), 0)
        if not better.settled[0]:
            gap = math.inf
        if excess:
            gap += excess(pseudo, better.points, (slack - gap) / 2) if gap < slack else math.inf
        return as_evidence(high - gap, high, self.n)

    def intervals(self, alpha: float) -> list[Floats]:
        """For each axis, the ends of a confidence sequence."""
        (point,), (scales,) = self.fit.points, self.fit.scales
        kept = self._shifted if len(point) == 1 else partial(self._profiled, self._room())
        errors = np.minimum(10 * scales, 0.5).tolist()
        return [ends(partial(kept, alpha, i), point[i], error) for i, error in enumerate(errors)]

    def _shifted(self, alpha: float, axis: int, z: Floats) -> Any:
        """Tests each member against a fixed mixture: mostly of the members a little above and
        below it, and in part of some that stay where they are."""
        moved = z[:, None] + np.append(_SHIFTS, -_SHIFTS)
        weights = np.tile(_SHIFT_WEIGHTS / _SHIFT_WEIGHTS.sum() / 2, 2) * (1 - _FIXED)
        near = ln_sum(np.log(weights) - self.kl(moved.reshape(-1, 1)).reshape(moved.shape))
        far = ln_sum(-self.kl(3 * _GRID[:, None])) + math.log(_FIXED / len(_GRID))
        return self.kl(z[:, None]) + np.logaddexp(near, far) < -math.log(alpha)

    def _room(self) -> float:
        """Minus ln of the marginal likelihood under Cauchy priors, on the scale of ``kl``.

        It is summed on a grid around the posterior's mode. What lies outside only widens intervals.
        """

        def cost(points: Floats) -> Floats:
            prior = np.log(math.pi * _PRIOR_SCALE * (1 + (points / _PRIOR_SCALE) ** 2)).sum(axis=1)
            return np.asarray(self.kl(points) + prior)

        mode = minimise(cost, self.fit.points, self.n)
        sizes, vectors = np.linalg.eigh(mode.curvature[0])
        errors = np.maximum(np.abs(sizes), 1) ** -0.5
        grid = np.array(list(itertools.product(_GRID, repeat=len(sizes)))) * errors
        cell = np.log(errors * (_GRID[1] - _GRID[0])).sum()
        return float(-ln_sum(-cost(mode.points + grid @ vectors.T)) - cell)

    def _profiled(self, room: float, alpha: float, axis: int, z: Floats) -> Any:
        """Keeps a value if some member with it has at least alpha of the marginal likelihood."""
        starts = np.repeat(self.fit.points, len(z), axis=0)
        starts[:, axis] = z
        free = [i for i in range(starts.shape[1]) if i != axis]
        # From the fit, and also from where the other axes are not flat.
        both = np.concatenate([starts, starts])
        both[len(z) :, free] = self._starts[
            np.lexsort([self.kl(self._starts), _is_far(self._starts)])[0], free
        ]
        least = minimise(self.kl, both, self.n, free).values.reshape(2, -1).min(axis=0)
        return least < room - math.log(alpha)


def _is_far(points: Floats) -> Any:
    return (np.abs(points) >= _FLAT).any(axis=1)


def _convex_minimum(found: Minima, ratio: Objective, n: float) -> Evidence:
    """A convex function is nowhere below a value by more than it rises from there on both sides."""
    value, *sides = ratio(found.points + np.array([[0], [-1], [1]]) * found.scales).tolist()
    settled = min(sides) > value - 1e-3 * max(1, n * 1e-12)
    gap = 2 * max(abs(side - value) for side in sides) if settled else math.inf
    return as_evidence(value - gap, value, n)


def same_rate(groups: Sequence[tuple[int, int]]) -> Evidence:
    """The evidence against one mean for groups of Poisson counts, given as totals and sizes."""
    total, n = map(sum, zip(*groups, strict=True))
    kappas, weights = urns_for(n)

    def ratio(points: Floats) -> Floats:
        return ln_sum(weights + sum(ln_rate_ratios(*own, points[:, 0], kappas) for own in groups))

    return _convex_minimum(
        minimise(ratio, np.log([[(total + 0.5) / n]]), total + n), ratio, total + n
    )
