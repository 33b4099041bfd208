"""Fitting the factors that say how far each class of context is trusted.

``cpp/contexts/level.hpp`` defines the classes and the six terms. Only the fitted numbers are saved,
so everything here may change without changing what a saved predictor gives.
"""

import math
from functools import cache

import numpy as np

from pyident import _core
from pyident.support.arrays import Floats
from pyident.support.progress import report

# Each group of classes as a grid. Its last axis is a scale, such as the length of the context.
GROUPS = (1, 1), (2, 16), (7, 16), (4, 6), (8, 7), (8, 5), (4, 12)
SHAPE = sum(map(math.prod, GROUPS)), 6
LEAST, MOST = 1e-9, 1e9

# The prior's centre. [0.25, 1, 0, 0, 0, 0.75] would be Kneser-Ney smoothing with a discount of 3/4.
_START = np.log([0.25, 1, 0.1, 0.3, 0.5, 0.75])
# The prior's standard deviations, in ln of a factor: for all classes at once; for a line of a grid;
# for a step along a scale, in all lines or in one; and for one class.
_ALL, _LINE, _STEPS, _STEP, _CLASS = 1.5, 0.2, 0.2, 0.1, 0.05
_BATCH, _FEWEST_ROUNDS, _MOST_ROUNDS, _PASSES, _RATE = 512, 120, 800, 4, 0.1


def fitted(cases: _core.ContextCases) -> Floats:
    """The factors of highest posterior density, as far as a bounded run of Adam gets."""
    size, random = len(cases), np.random.default_rng(0)
    values = np.zeros((_effects().shape[1], SHAPE[1]))
    mean, square = np.zeros_like(values), np.zeros_like(values)
    rounds = min(max(_PASSES * size // _BATCH, _FEWEST_ROUNDS), _MOST_ROUNDS) if size else 0
    order = random.permutation(size)
    for done in range(rounds):
        report(f"fitting the smoothing: round {done + 1} of {rounds}")
        chosen = order.take(np.arange(min(size, _BATCH)) + done * _BATCH, mode="wrap")
        slopes = cases.fit(chosen, _factors(values))[1].reshape(SHAPE)
        gradient = _effects().T @ slopes * (size / len(chosen)) - values
        mean += (gradient - mean) * max(0.2, 1 / (done + 1))
        square += (gradient**2 - square) * max(0.02, 1 / (done + 1))
        values += _RATE * (1 - done / rounds) * mean / np.sqrt(square + 1e-12)
    return np.array([float(f"{x:.4g}") for x in _factors(values).flat]).reshape(SHAPE)


def _factors(values: Floats) -> Floats:
    logarithms = _effects() @ values
    logarithms[0] += _START
    return np.asarray(np.clip(np.exp(logarithms), LEAST, MOST))


@cache
def _effects() -> Floats:
    """[class, effect]: what each independent standard normal effect adds to ln of a factor."""
    columns, first = [_ALL * np.eye(SHAPE[0], 1)], 1
    for lines, length in GROUPS[1:]:
        steps, each = np.tri(length)[:, 1:], np.eye(lines)
        block = np.hstack(
            [
                _LINE * np.kron(each, np.ones((length, 1))),
                _STEPS * np.kron(np.ones((lines, 1)), steps),
                np.kron(
                    each,
                    np.linalg.cholesky(_STEP**2 * steps @ steps.T + _CLASS**2 * np.eye(length)),
                ),
            ]
        )
        columns.append(np.pad(block, [(first, SHAPE[0] - first - len(block)), (0, 0)]))
        first += len(block)
    return np.hstack(columns)
