"""How much the data can tell apart: a guess from the truth, and from its rivals."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from pyident import _core
from pyident.base.chain import Markovian
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.base.string_pmf import StringPmf
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context, Counts, suffix, transitions
from pyident.families.automata.model import GraphModel
from pyident.families.trees import ContextTree
from pyident.verdict.eprocess import likely_outcomes

_COVERED = 0.99  # of a row's mass must be listed, to compare it with another


class Visited(NamedTuple):
    """One of a model's rows, and what the data did there. A graph's context is its state."""

    context: Context
    row: Pmf | None
    counts: Counts


def order_of(model: Model) -> int | None:
    if isinstance(model, Markovian):
        return model.order
    return 0 if isinstance(model, Pmf) else None


def row_of(model: Any, context: Context) -> Pmf | None:
    row: Pmf | None = model if isinstance(model, Pmf) else model._row(suffix(context, model.order))
    return row


def visited(model: Model, data: Data) -> list[Visited]:
    """Empty for a measure without rows."""
    if isinstance(model, GraphModel):
        found = enumerate(zip(model._rows, model._visits(data), strict=True))
        return [
            Visited((state,), row, {token: n for token, n in counts.items() if n})
            for state, (row, counts) in found
            if any(counts.values())
        ]
    if (order := order_of(model)) is None:
        return []
    rows = transitions(data, order).rows
    if isinstance(model, ContextTree):
        marginal: dict[Context, Counter[Outcome]] = {}
        for context, counts in rows.items():
            marginal.setdefault(model._match(context), Counter()).update(counts)
        rows = dict(marginal)
    return [Visited(context, row_of(model, context), rows[context]) for context in rows]


def _outcomes(row: Pmf, counts: Counts) -> list[Outcome]:
    return list(dict.fromkeys([*counts, *likely_outcomes(row, list(counts))]))


def resolution(model: Model, data: Data, alpha: float) -> float | None:
    """The furthest that an anytime-valid interval reaches from the model's own probability."""
    if not isinstance(model, GraphModel) and (
        order_of(model) is None or isinstance(model, StringPmf)
    ):
        return None
    rows = visited(model, data)
    own = (
        model.states if isinstance(model, GraphModel | ContextTree) else model._finite_rows() or ()
    )
    if not rows or len(own) > len(rows):
        return 1.0
    known: dict[tuple[int, int], tuple[float, float]] = {}
    widest = 0.0
    for _, row, counts in rows:
        assert row is not None
        outcomes, visits = _outcomes(row, counts), sum(counts.values())
        cells = zip(outcomes, np.exp2(row._log2(outcomes)).tolist(), strict=True)
        # The first pair stands for an outcome that neither the data nor the model has.
        for count, q in {(0, 0.0), *((counts.get(outcome, 0), q) for outcome, q in cells)}:
            if (count, visits) not in known:
                known[count, visits] = _core.anytime_interval(count, visits, alpha / len(rows))
            low, high = known[count, visits]
            widest = max(widest, q - low, high - q)
    return widest


def observations_to_part(guess: Model, rival: Model, data: Data, bits: float) -> int | None:
    """About how many more observations from the guess put it this much further ahead."""
    if bits <= 0:
        return 0
    # Per observation: the expected gain, and the chance of something the rival rules out.
    gain = fatal = 0.0
    for ours, theirs, outcomes, visits in _meetings(guess, rival, data):
        p, q = np.exp2(ours._log2(outcomes)), theirs._log2(outcomes)
        if p.sum() < _COVERED:
            return None
        share, shared = visits / data.n, (p > 0) & np.isfinite(q)
        gain += share * float(p[shared] @ (np.log2(p[shared]) - q[shared]))
        fatal += share * float(p[~shared].sum())
    rate = max(gain / bits, fatal)
    return math.ceil(1 / rate) if rate > 1e-18 else None


def _meetings(
    guess: Model, rival: Model, data: Data
) -> Iterator[tuple[Pmf, Pmf, list[Outcome], float]]:
    """The rows that the two models use at one time: with the first's outcomes, and how often."""
    if isinstance(guess, GraphModel) and isinstance(rival, type(guess)):
        _, times, edges, _ = guess._trace(data)
        size = len(rival._graph)
        pairs = guess._sources[edges] * np.int64(size) + rival._sources[rival._trace(data).edges]
        keys, places = _core.encode_integers(pairs, len(pairs))
        for key, visits in zip(keys, np.bincount(places, times).tolist(), strict=True):
            own, other = guess._rows[key // size], rival._rows[key % size]
            if own != other:
                yield own, other, list(own._weights), visits
        return
    orders = order_of(guess), order_of(rival)
    if orders[0] is None or orders[1] is None:
        return
    for context, counts in transitions(data, max(orders[0], orders[1])).rows.items():
        ours, theirs = row_of(guess, context), row_of(rival, context)
        if ours is not theirs and ours is not None and theirs is not None:
            yield ours, theirs, _outcomes(ours, counts), sum(counts.values())
