"""A cheap guess at whether hidden states could give the shortest description of a run.

A few small fits are compared with the best context tree, both by the Bayesian information
criterion. A wrong answer costs time or a better model, and never the validity of a test.
"""

import math

import numpy as np

from pyident.data.kinds import Run
from pyident.data.tokens import Coded
from pyident.families.hidden.fitting import Fitter

_SHORTEST, _READ, _SYMBOLS = 200, 2**17, 32
_STATES, _STARTS, _PASSES = 4, 2, 60
_CELLS = 2**16  # in the deepest level of the tree
_USED = 0.5  # expected uses, above which a cell is a parameter
_MARGIN = 4  # bits


def is_promising(run: Run) -> bool:
    m, codes = len(run._symbols), run._codes[:_READ]
    if run.n < _SHORTEST or not 1 < m <= _SYMBOLS:
        return False
    beginning = Coded(codes, np.unique(np.minimum(run._ends, len(codes))))
    fitter, fit = Fitter(beginning, m), None
    price = fitter.price
    best, hidden = _tree_bits(beginning, m, price) - _MARGIN, False
    for k in range(2, _STATES + 1):
        smaller, fit = fit, fitter.best(k, fit, _STARTS, _PASSES)
        _, moves, emissions = (own > _USED for own in fit.parts(fitter.counts(k, fit.cells)))
        if (bits := price * (moves.sum() + emissions.sum() - 2 * k) - fit.log2) < best:
            # If each symbol fixes the next state, the model is a unifilar machine.
            best, hidden = bits, bool((moves.astype(int) @ emissions > 1).any())
        if smaller and fit.log2 < smaller.log2 + price:
            break
    return hidden


def _tree_bits(runs: Coded, m: int, price: float) -> float:
    """The bits of the best context tree and the runs, at this price for each parameter."""
    depth = int(math.log(min(_CELLS, 4 * len(runs.codes)), m)) - 1
    # A cell's digits are a symbol and those before it, the oldest first. Runs count as joined.
    cells = runs.codes.copy()
    for back in range(1, depth + 1):
        cells[back:] += runs.codes[:-back] * m**back
    counts, deeper = np.bincount(cells, minlength=m ** (depth + 1)).reshape(-1, m), np.inf
    while True:
        visits = counts.sum(1, keepdims=True)
        fitted = (counts * np.log2(np.maximum(visits, 1) / np.maximum(counts, 1))).sum(1)
        best = np.minimum(fitted + price * np.maximum((counts > 0).sum(1) - 1, 0), deeper)
        if len(counts) == 1:
            return float(best[0])
        counts, deeper = counts.reshape(m, -1, m).sum(0), best.reshape(m, -1).sum(0) + 1
