"""Slopes and correlations, with percentile bootstrap intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pyident.support.arrays import Floats

_RESAMPLES = 2000


class Estimate(NamedTuple):
    """A value with its 95% interval. They are NaN where the points are too few."""

    value: float
    low: float
    high: float


def _slopes(x: Floats, y: Floats, weights: Floats) -> Floats:
    """The weighted least-squares slope for each row of weights."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    centred = x - (shares * x).sum(axis=1, keepdims=True)
    spread = (shares * centred**2).sum(axis=1)
    return np.asarray((shares * centred * y).sum(axis=1) / np.where(spread > 1e-18, spread, np.nan))


def _resampled(size: int, stream: int = 0) -> Floats:
    """How often each point is drawn in each bootstrap resample, by [resample, point]."""
    return (
        np.random.RandomState(stream).multinomial(size, [1 / size] * size, _RESAMPLES).astype(float)
    )


def _with_interval(value: float, resampled: Floats) -> Estimate:
    if len(usable := resampled[np.isfinite(resampled)]) < _RESAMPLES / 2:
        return Estimate(value, math.nan, math.nan)
    return Estimate(value, *np.percentile(usable, [2.5, 97.5]).tolist())


def slope(x: Sequence[float], y: Sequence[float], weights: Sequence[float]) -> Estimate:
    """The weighted least-squares slope of y on x.

    A point is resampled with all its weight: languages with one system are one observation.
    """
    if len(x) < 2:
        return Estimate(math.nan, math.nan, math.nan)
    xs, ys, own = (np.array(values, float) for values in (x, y, weights))
    value = float(_slopes(xs, ys, own[None])[0])
    return _with_interval(value, _slopes(xs, ys, own * _resampled(len(x))))


def rank_correlation(x: Sequence[float], y: Sequence[float]) -> Estimate:
    """Spearman's rank correlation. Infinity ranks last, so a bound will do for a value."""
    weights = np.vstack([np.ones(len(x)), _resampled(len(x))])

    def centred_ranks(values: Sequence[float]) -> Floats:
        return np.asarray(
            weights @ (np.less.outer(values, values) * 1 - np.greater.outer(values, values))
        )

    a, b = centred_ranks(x), centred_ranks(y)
    spread = (weights * a * a).sum(axis=1) * (weights * b * b).sum(axis=1)
    found = (weights * a * b).sum(axis=1) / np.sqrt(np.where(spread > 0, spread, np.nan))
    return _with_interval(float(found[0]), found[1:])


def mean(values: Sequence[float]) -> Estimate:
    if not values:
        return Estimate(math.nan, math.nan, math.nan)
    return _with_interval(float(np.mean(values)), _means(values, 0))


def slope_of_two(distance: float, first: Sequence[float], second: Sequence[float]) -> Estimate:
    """The slope between two systems this far apart, resampling the runs of each."""
    value = float(np.mean(second) - np.mean(first)) / distance
    return _with_interval(value, (_means(second, 1) - _means(first, 0)) / distance)


def _means(values: Sequence[float], stream: int) -> Floats:
    if len(values) < 2:
        return np.full(_RESAMPLES, math.nan)
    return np.asarray((_resampled(len(values), stream) * values).sum(axis=1) / len(values))
