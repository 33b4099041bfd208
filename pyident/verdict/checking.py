"""Testing one model on data."""

import itertools
import math
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pyident import _core
from pyident.base.family import Family
from pyident.base.measure import Measure, as_run
from pyident.base.model import Model, as_model
from pyident.data.bins import require_apart
from pyident.data.encoding import encode, used
from pyident.data.kinds import Data, Draws, Run, as_data
from pyident.data.outcomes import show
from pyident.data.transitions import seen, transitions
from pyident.kolmogorov.alphabets import EMPTY
from pyident.kolmogorov.bounds import shortest
from pyident.kolmogorov.coded import WIDEST
from pyident.support.arrays import Floats
from pyident.support.errors import InputError, LimitError
from pyident.support.information import rounding_bits
from pyident.support.progress import report
from pyident.support.words import quote, shorten
from pyident.verdict import tokenwise
from pyident.verdict.cells import Cells, furthest
from pyident.verdict.checked import Check
from pyident.verdict.eprocess import LOG2_TOKENWISE, MACHINE, EProcess, log2_mixture
from pyident.verdict.forms import nearest

_TOO_SHORT, _SEARCHED, _EFFORT = 16, 2**15, 1 / 8


class Deficiency(NamedTuple):
    """The bits by which the general code beats the model, and the counts that show it best.

    ``program`` describes the machine's, if that does most of the work.
    """

    bits: float
    cells: Cells
    program: str


def check(model: Model | Family, data: Any, *, alpha: float = 0.05) -> Check:
    """Test whether the model, or any model of a form, can have produced the data.

    A true model or form is refuted with probability at most ``alpha``, however often you look. On a
    ``Run`` the test of a model also looks for dependence, and for a short program. It does not test
    where a chain starts.

    >>> from pyident import Categorical
    >>> peas = {"round": 5474, "wrinkled": 1850}
    >>> check(Categorical({"round": 3, "wrinkled": 1}), peas).refuted
    False
    >>> check(Categorical({"round": 2, "wrinkled": 1}), peas).worst[0].outcome
    'wrinkled'

    A form is a family whose structure is fixed and whose probabilities are free. Of a family with
    several forms, the simplest that is not refuted is given, or else the nearest.

    >>> from pyident.families import MarkovChains
    >>> check(MarkovChains(), "aab" * 40).form
    'A Markov chain of order 2'
    """
    if isinstance(model, Family):
        if found := nearest(model._forms(data := model._data(data)), as_alpha(alpha)):
            return found
        require_apart(data.counts)
        outcomes = shorten(", ".join(map(show, data.counts)), 40)
        raise InputError(
            f"{model._name} has no form to test on {data} ({outcomes}): use identify, or one model"
        )
    ordered = isinstance(as_model(model), Measure)
    data = as_run(data) if ordered else as_data(data, ordered=False)
    alpha = as_alpha(alpha)
    bits, cells, program = deficiency(model, data)
    worst = furthest(model._visits(data)) if model._by_state and bits < math.inf else cells.worst()
    return Check(model, data.n, alpha, bits, bits >= -math.log2(alpha), worst, program)


def as_alpha(alpha: Any) -> float:
    if not hasattr(alpha, "__float__") or not 0 < alpha < 1:
        raise InputError(f"alpha must lie strictly between 0 and 1, not {quote(alpha)}")
    return float(alpha)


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
