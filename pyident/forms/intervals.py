"""Confidence sequences: the members that their own e-process has not refuted.

By Ville's inequality at the true member, such an interval ever misses it with probability at most
alpha, however often you look. The e-processes here are log-convex, so each set is an interval.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyident import _core
from pyident.base.form import Estimate
from pyident.forms.urns import ln_sum, urns_for
from pyident.support.arrays import Floats

REACH = 36  # of a logit or a logarithm; an interval that gets so far has no end there
_GRID = np.linspace(0, 1, 9)
_SIDES = np.array([[-1.0], [1.0]])


def expit(z: Any) -> Any:
    return np.exp(ln_expit(z))


def ln_expit(z: Any) -> Any:
    return -np.logaddexp(0, -z)


def ends(is_kept: Callable[[Floats], Any], centre: float, scale: float) -> Floats:
    """The ends of the kept points around a centre, rounded outward. ``scale`` is about a standard
    error, and ``is_kept`` takes many points at once."""
    steps = scale * 2.0 ** np.arange(max(math.log2(2 * REACH / scale), 0) + 1)
    points = np.clip(centre + _SIDES * np.append(0, steps), min(-REACH, centre), max(REACH, centre))
    for zoom in range(4):
        kept = np.reshape(is_kept(points[:, 1:].ravel()), (2, -1))
        if not zoom:
            endless = kept[:, -1]
        last = (kept[:, :-1] * np.arange(1, kept.shape[1])).max(axis=1)
        inner, outer = (points[[0, 1], place][:, None] for place in (last, last + 1))
        points = inner + (outer - inner) * _GRID
    return np.asarray(np.where(endless, _SIDES[:, 0] * math.inf, points[:, -1]))


def _ln_coin(hits: float, n: float, z: Floats, kappas: Floats) -> Floats:
    """[point, urn]: the urns' log-ratios against the coins with these log-odds."""
    counts = np.array([hits, n - hits])
    ln_p = ln_expit(z[:, None] * [1, -1])
    return _core.ln_urn_ratios(counts[counts > 0], ln_p[:, counts > 0], kappas)


def _log_odds(hits: float, n: float) -> tuple[float, float]:
    """A finite estimate, and its standard error."""
    sides = hits + 0.5, n - hits + 0.5
    return math.log(sides[0] / sides[1]), math.sqrt(1 / sides[0] + 1 / sides[1])


def proportion(hits: float, n: float, alpha: float, trials: int = 1) -> Estimate:
    """The probability of a hit, from n trials that came ``trials`` at a time."""
    kappas, weights = urns_for(n, trials)

    def is_kept(z: Floats) -> Any:
        return ln_sum(weights + _ln_coin(hits, n, z, kappas)) < -math.log(alpha)

    return Estimate(hits / n, *expit(ends(is_kept, *_log_odds(hits, n))).tolist())


def ln_rate_ratios(total: float, n: float, z: Floats, kappas: Floats) -> Floats:
    """[point, urn]: the log-ratios against the Poisson laws with means e^z, on n counts with this
    total. Here an urn is a gamma prior with that mean, which weighs as much as kappa counts."""
    mean, both = np.exp(z)[:, None], kappas + n
    mixed = _core.ln_negative_binomial(total, kappas * mean, kappas / both, n / both)
    return np.asarray(mixed - _core.ln_poisson(total, n * mean))


def rate(total: float, n: float, alpha: float) -> Estimate:
    """The mean of n Poisson counts with this total."""
    kappas, weights = urns_for(n)

    def is_kept(z: Floats) -> Any:
        return ln_sum(weights + ln_rate_ratios(total, n, z, kappas)) < -math.log(alpha)

    found = ends(is_kept, math.log((total + 0.5) / n), (total + 0.5) ** -0.5)
    return Estimate(total / n, *np.exp(found).tolist())


def difference(first: tuple[int, int], second: tuple[int, int], alpha: float) -> Estimate:
    """The first group's probability of a hit less the second's. A group is its hits and trials."""

    def log_odds(z: Floats, share: Floats) -> Sequence[Floats]:
        gap = np.tanh(z)
        other = np.maximum(-gap, 0) + share * (1 - np.abs(gap))
        return [np.log(p) - np.log1p(-p) for p in np.clip([other + gap, other], 1e-300, 1 - 1e-16)]

    (p, own), (q, other) = (
        (expit(z), error) for z, error in (_log_odds(*first), _log_odds(*second))
    )
    scale = math.hypot(own * p * (1 - p), other * q * (1 - q))
    found = _contrast(first, second, alpha, log_odds, math.atanh(p - q), scale)
    return Estimate(first[0] / first[1] - second[0] / second[1], *np.tanh(found).tolist())


def odds_ratio(first: tuple[int, int], second: tuple[int, int], alpha: float) -> Estimate:
    """The first group's odds of a hit over the second's. A group is its hits and trials."""

    def log_odds(z: Floats, share: Floats) -> Sequence[Floats]:
        middle = REACH * (2 * share - 1)
        return middle + z / 2, middle - z / 2

    (z, own), (base, other) = _log_odds(*first), _log_odds(*second)
    found = _contrast(first, second, alpha, log_odds, z - base, math.hypot(own, other))
    above, below = first[0] * (second[1] - second[0]), second[0] * (first[1] - first[0])
    value = above / below if below else math.inf if above else 1.0
    return Estimate(value, *np.exp(found).tolist())


def _contrast(
    first: tuple[int, int],
    second: tuple[int, int],
    alpha: float,
    log_odds: Callable[[Floats, Floats], Sequence[Floats]],
    centre: float,
    scale: float,
) -> Floats:
    """The ends of a contrast between two coins, whose urns have the same number of balls.

    ``log_odds`` gives both coins from the contrast and a nuisance parameter between 0 and 1.
    """
    kappas, weights = urns_for(max(first[1], second[1]) / 8)
    useful = slice(max(int(math.log2(min(first[1], second[1]))) - 10, 0), None)
    kappas, weights = kappas[useful], weights[useful]

    def ln_ratio(z: Floats, share: Floats) -> Floats:
        coins = zip((first, second), log_odds(z, share), strict=True)
        return ln_sum(weights + sum(_ln_coin(*group, own, kappas) for group, own in coins))

    def is_kept(z: Floats) -> Any:
        return _dips_below(ln_ratio, z, -math.log(alpha))

    return ends(is_kept, centre, scale)


def _dips_below(convex: Callable[[Floats, Floats], Floats], z: Floats, bar: float) -> Any:
    """For each z, whether a function that is convex in t falls below the bar, for t in [0, 1].

    It halves a bracket until a value is below the bar, or convexity shows that none can be.
    """
    dips, places = np.zeros(len(z), bool), np.arange(len(z))
    low, width = np.zeros(len(z)), 1.0
    while len(places) and width > 1e-15:
        points = low[:, None] + width * _GRID[::2]
        values = convex(np.repeat(z[places], 5), points.ravel()).reshape(-1, 5)
        rows, middle = np.arange(len(places)), np.clip(values.argmin(axis=1), 1, 3)
        left, centre, right = (values[rows, middle + k] for k in (-1, 0, 1))
        dips[places] = values.min(axis=1) < bar
        floor = np.minimum(2 * centre - np.maximum(left, right), values.min(axis=1))
        unsettled = ~dips[places] & (floor < bar)
        places, low, width = places[unsettled], points[rows, middle - 1][unsettled], width / 2
    dips[places] = True
    return dips
