"""Anytime-valid upper bounds on the total variation distance between the truth and a model.

The truth is near the frequencies: Hoeffding's normal-mixture boundary (Howard and others, 2021)
holds for every set of cells at once, by a union bound. The frequencies are near the model.
"""

import math
from typing import Any

import numpy as np

from pyident.support.arrays import Floats

_TUNED = 100  # observations, near which the boundary is tightest


def radius(n: float, cells: Any, alpha: Any) -> Any:
    """How far the frequencies in so many fixed cells can ever be from the truth."""
    sets = (cells - 1) * math.log(2)
    return np.sqrt((n + _TUNED) * (math.log1p(n / _TUNED) + 2 * (sets - np.log(alpha)))) / (2 * n)


def distance(counts: Any, probabilities: Any, alpha: float, *, cells: int) -> float:
    """The bound for so many cells in all. Those that are not given have no counts."""
    counts, probabilities = np.asarray(counts, float), np.asarray(probabilities, float)
    n = counts.sum()
    return min(float(np.maximum(counts / n - probabilities, 0).sum() + radius(n, cells, alpha)), 1)


def distance_on_counts(counts: Floats, probabilities: Floats, n: int, alpha: float) -> float:
    """The bound for endlessly many cells, of which the first are given.

    It pools all from the k-th on, spends alpha / (k (k + 1)) on that choice, adds the model's mass
    in the pool, and takes the best k.
    """
    k = np.arange(2, len(counts) + 2)
    tail = np.maximum(1 - probabilities.cumsum(), 0)
    pooled = np.abs(1 - counts.cumsum() / n - tail)
    apart = (np.abs(counts / n - probabilities).cumsum() + pooled) / 2
    return min(float((apart + tail + radius(n, k, alpha / (k * (k + 1)))).min()), 1)
