"""An upper bound on a likelihood that may have several modes, by branch and bound.

Over a box of parameters, a law's distribution function lies between two that its corners give. That
bounds each cell's probability, and the best probabilities within those bounds bound the likelihood.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from pyident.forms.intervals import REACH
from pyident.support.arrays import Floats

_BATCHES = 16
_EDGE = math.asinh(REACH)  # boxes are halved on this scale, which is finest near 0
_ROUNDING = 1e-14

# From the corners of boxes, by [box, corner, axis], to distribution functions by [box, k, cut],
# between the least and the greatest of which all those of the box lie. The corners' own come first.
# It may also know an upper bound on each probability, by [box, cell].
Envelope: TypeAlias = Callable[[Floats], tuple[Floats, Any]]


def likelihood_excess(
    envelope: Envelope, counts: Floats, axes: int, own: float, slack: float, work: int
) -> float:
    """At least how far any member's log-likelihood exceeds ``own``, and no less than ``slack``.

    ``counts`` has one more cell than there are cuts. Log-likelihoods are relative to that of the
    frequencies. After working out ``work`` probabilities, it gives the bound proved by then.
    """
    signs = np.array(list(itertools.product((-1, 1), repeat=axes)))
    cost = len(signs) * len(counts)
    middles, halves, bounds = np.zeros((1, axes)), np.full((1, axes), _EDGE), np.zeros(1)
    batch = max(work // (_BATCHES * cost), 1)
    while len(bounds) and work > 0:
        now, later = np.split(np.argsort(-bounds), [batch])
        work -= cost * max(len(now), 8)
        found, caps = envelope(2 * np.sinh(middles[now, None] + signs * halves[now, None]))
        best = np.minimum(
            _best_within(found.min(axis=1), found.max(axis=1), caps, counts), bounds[now]
        )
        alive = best > own + slack
        # A box is halved along the axis that moves the distribution most.
        corners = found[alive, : len(signs)].reshape(-1, *[2] * axes, found.shape[2])
        moves = [
            np.abs(np.diff(corners, axis=1 + i)).sum(axis=tuple(range(1, axes + 2)))
            for i in range(axes)
        ]
        # Where none moves it, the widest is halved.
        cut = (
            np.eye(axes)[np.argmax(np.array(moves) + halves[now][alive].T / 4, axis=0)]
            * halves[now][alive]
            / 2
        )
        middle, half = middles[now][alive], halves[now][alive] - cut
        middles = np.concatenate([middles[later], middle - cut, middle + cut])
        halves = np.concatenate([halves[later], half, half])
        bounds = np.concatenate([bounds[later], best[alive], best[alive]])
    return max(float(bounds.max(initial=-math.inf)) - own, slack)


def _best_within(below: Floats, above: Floats, caps: Any, counts: Floats) -> Floats:
    """For each box, at least the log-likelihood of any distribution between two functions.

    Any price on the total mass gives a bound, by Lagrangian duality. Bisection finds a good one.
    """
    below, above = (np.pad(f, ((0, 0), (1, 1)), constant_values=(0, 1)) for f in (below, above))
    most = np.minimum(above[:, 1:] - below[:, :-1], caps) + _ROUNDING
    least = np.clip(below[:, 1:] - above[:, :-1] - _ROUNDING, 0, most)
    n = counts.sum()
    shares, price, step = counts / n, np.zeros((len(below), 1)), 4.0
    for _ in range(12 + int(math.log2(1 + n) / 2)):
        total = np.clip(shares * np.exp(-price), least, most).sum(axis=1, keepdims=True)
        price, step = price + np.where(total > 1, step, -step), step / 2
    masses, seen = np.clip(shares * np.exp(-price), least, most), counts > 0
    spare = n * np.exp(price[:, 0]) * (1 - masses.sum(axis=1))
    return np.asarray(np.log(masses[:, seen] / shares[seen]) @ counts[seen] + spare)


def mixture_excess(parts: Floats, own: Floats, counts: Floats) -> float:
    """At least how far the log-likelihood of any mixture of some laws exceeds that of one.

    This is the gradient bound of Lindsay (1983). ``parts`` has the laws' log-probabilities on a
    fine grid of their parameter, by [point, cell], and ``own`` has the mixture's.
    """
    slopes = np.exp(np.minimum(parts - own, 300)) @ (counts / counts.sum())
    between = np.pad(np.abs(np.diff(slopes, 2)), 1)  # allows for a peak between two points
    return float(counts.sum() * max(math.log((slopes + between).max()), 0))
