"""The e-value against one model, on a whole sample."""

import itertools
import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pyident import _core
from pyident.base.measure import as_run
from pyident.base.model import Model
from pyident.data.encoding import encode, used
from pyident.data.kinds import Data, Draws, Run
from pyident.data.transitions import seen, transitions
from pyident.kolmogorov.alphabets import EMPTY
from pyident.kolmogorov.bounds import shortest
from pyident.kolmogorov.coded import WIDEST
from pyident.support.arrays import Floats
from pyident.support.errors import InputError, LimitError
from pyident.support.information import rounding_bits
from pyident.support.progress import report
from pyident.verdict import tokenwise
from pyident.verdict.cells import Cells
from pyident.verdict.eprocess import LOG2_TOKENWISE, MACHINE, EProcess, log2_mixture

_TOO_SHORT, _SEARCHED, _EFFORT = 16, 2**15, 1 / 8


class Deficiency(NamedTuple):
    """The bits by which the general code beats the model, and the counts that show it best.

    ``program`` describes the machine's, if that does most of the work.
    """

    bits: float
    cells: Cells
    program: str


def deficiency(model: Model, data: Data) -> Deficiency:
    code = EProcess(model, isinstance(data, Run))
    own = Cells(code, transitions(data, code.order).rows)
    if code.has_rows and np.isinf(own.log2_model).any():
        return Deficiency(math.inf, own, "")
    whole = 0 if code.has_rows else model.log2prob(data)
    if whole == -math.inf:
        return Deficiency(math.inf, own, "")
    terms = {own: _urns(code, own, data, code.order, whole)}
    if code.tilts:
        score = code.tilts.scores(list(seen(data))) @ np.array(list(seen(data).values()), float)
        ratios = code.tilts.log2_ratios(np.array([score]), np.array([float(data.n)]))[:, 0]
        terms[own] = np.append(terms[own], code.tilts.log2_priors + ratios)
    for depth in code.depths[1:]:
        report(f"testing contexts of length {depth}")
        with suppress(LimitError):  # leaving a depth out only lowers the ratio
            cells = Cells(code, transitions(data, depth).rows)
            terms[cells] = _urns(code, cells, data, depth, whole)
    urns = float(log2_mixture(np.concatenate(list(terms.values()))))
    if code.by_tokens:
        by_tokens = LOG2_TOKENWISE + tokenwise.log2_ratios(model, data)
        urns = float(log2_mixture(np.append(urns, by_tokens)))
    machine, program = _machine(code, data) if isinstance(data, Run) else (-math.inf, "")
    total = float(np.logaddexp2(urns, machine)) - rounding_bits(data.n)
    # A depth is to blame only if it does clearly better than the model's own.
    best = max(terms, key=lambda cells: terms[cells].max() + 3 * (cells is own))
    return Deficiency(total, best, program if machine > urns else "")


def _machine(code: EProcess, run: Run) -> tuple[float, str]:
    """log2 of the machine's prior times its likelihood ratio, on the first run's beginning.

    Over all strings 2^-K sums to at most 1, so this too is under a supermartingale.
    """
    symbols, codes = x = used(run._symbols, run._codes[: min(run._ends[0], _SEARCHED)])
    alphabet = list(itertools.islice(code.model.outcomes(), WIDEST + 1))
    if len(codes) < _TOO_SHORT or len(symbols) > WIDEST:
        return -math.inf, ""
    try:
        found = shortest(x, encode(alphabet) if len(alphabet) <= WIDEST else EMPTY, _EFFORT)
    except InputError:  # no program can spell these symbols
        return -math.inf, ""
    model, start = code.model, Run._of([x])
    bits = float(
        model.surprisal(start)[code.order :].sum() if code.order else -model.log2prob(start)
    )
    return math.log2(MACHINE) + bits - found.bits, found.description


def _urns(code: EProcess, cells: Cells, data: Data, depth: int, whole: float) -> Floats:
    """log2 of each urn's prior times its likelihood ratio.

    ``whole`` is log2 of the data's probability, under a model that has no rows.
    """
    counts, ends = cells.counts, cells.ends
    divergences = _core.dirichlet_kl_bits(
        counts, code.log2_flat(cells.symbols), ends, [code.flat_weight]
    )
    fitted = np.log2(counts / cells.visits)
    if isinstance(data, Draws) and not code.by_tokens:
        own = code.model._kl_bits(data)
    elif code.has_rows:
        own = float(counts @ (fitted - cells.log2_model))
    else:
        # The first symbols of each run are left to the model.
        heads = [(as_run(data)._symbols, part[:depth]) for part in as_run(data)._parts()]
        given = code.model.log2prob(Run._of(used(*head) for head in heads)) if depth else 0
        own = float(counts @ fitted) - whole + given
    if code.has_rows:
        centred = _core.dirichlet_kl_bits(counts, cells.log2_model, ends, code.centred_weights)
        divergences = np.append(divergences, centred)
    return np.asarray(code.log2_priors(depth) + own - divergences)
