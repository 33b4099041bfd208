"""Newton's method on many small problems at once, with derivatives by finite differences."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pyident.forms.intervals import REACH
from pyident.support.arrays import Floats, Ints

_ROUNDS, _CLOSE = 60, 1e-5
_LENGTHS = np.array([8, 3, 1.6, 1, 1 / 2, 1 / 5, 1 / 20, 1 / 200, 1 / 4000])
_STRIDE = 3  # the longest step along an axis
Objective: TypeAlias = Callable[[Floats], Floats]  # from points by [point, axis] to values, in nats


class Minima(NamedTuple):
    """By problem: the point, its value, the Hessian near it, a tenth of a standard error along each
    axis, and whether the descent came to rest."""

    points: Floats
    values: Floats
    curvature: Floats
    scales: Floats
    settled: Any


def minimise(f: Objective, starts: Floats, n: float, free: Sequence[int] | None = None) -> Minima:
    """Descends from each start along the ``free`` axes, to a local minimum.

    ``f`` is a sum over n observations, which says how fine its scale is and how large its rounding.
    """
    points = np.array(starts, float)
    count, width = points.shape
    axes = np.eye(width)[list(range(width) if free is None else free)]
    size, noise = len(axes), 0.1 * max(1, math.sqrt(n * 1e-13))
    stencil = np.array(list(itertools.product((-1, 0, 1), repeat=size))).reshape(3**size, size)
    # The weights of the stencil's values in the least-squares quadratic through them.
    terms = [stencil[:, i] * stencil[:, j] / 2 for i in range(size) for j in range(size)]
    solver = np.linalg.pinv(np.column_stack([np.ones(len(stencil)), stencil, *terms]))

    def at(offsets: Floats, places: Ints) -> Floats:
        moved = np.clip(points[places, None] + offsets @ axes, -2 * REACH, 2 * REACH)
        with np.errstate(all="ignore"):
            values = f(np.concatenate(moved)).reshape(len(places), -1)
        return np.nan_to_num(values, nan=1e300, posinf=1e300)

    active = np.arange(count)
    values = at(np.zeros((count, 1, size)), active)[:, 0]
    scales, curvature = (
        np.full((count, size), min(noise / math.sqrt(n), 0.1)),
        np.zeros((count, size, size)),
    )
    for _ in range(_ROUNDS * bool(size)):
        h = scales[active]
        fitted = (
            np.clip(at(stencil * h[:, None], active) - values[active, None], -1e100, 1e100)
            @ solver.T
        )
        slope, bend = fitted[:, 1 : 1 + size], fitted[:, 1 + size :].reshape(-1, size, size)
        curvature[active] = bend / h[:, None] / h[:, :, None]
        # Where it bends the wrong way, the size of the bend still gives a step downhill.
        sizes, vectors = np.linalg.eigh(bend)
        along = np.einsum("bij,bi->bj", vectors, slope) / np.maximum(np.abs(sizes), 1e-14)
        step = -np.einsum("bij,bj->bi", vectors, along) * h
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / _STRIDE, 1)
        tried = at(_LENGTHS[:, None] * step[:, None], active)
        best = tried.argmin(axis=1)
        gain = np.maximum(values[active] - tried.min(axis=1), 0)
        points[active] += (gain > 0)[:, None] * (_LENGTHS[best, None] * step @ axes)
        points[active] = np.clip(points[active], -2 * REACH, 2 * REACH)
        values[active] = np.minimum(values[active], tried.min(axis=1))
        wanted = h * noise / np.sqrt(np.maximum(np.abs(np.einsum("bii->bi", bend)), 1e-14))
        scales[active] = np.clip(wanted, 1e-11, 0.1)
        rescaled = (np.abs(np.log(scales[active] / h)) > 2).any(axis=1)
        if not len(active := active[(gain > _CLOSE * noise**2 * 100) | rescaled]):
            break
    return Minima(
        points, values, curvature, scales, ~np.isin(np.arange(count), active) | (not size)
    )
