"""Pairs of models that come ever closer as k grows."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import TypeAlias

from pyident.base.categorical import Categorical
from pyident.base.model import Model
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.families.chains.model import MarkovChain

Table: TypeAlias = dict[Context, dict[Outcome, Fraction]]
Pair: TypeAlias = Callable[[int], tuple[Model | None, Model | None]]  # a truth, and its rival


def table_of(model: Model) -> Table:
    """The rows of a ``Categorical`` or a ``MarkovChain``. Other models have none that can move."""
    rows = model._finite_rows() if isinstance(model, Categorical | MarkovChain) else None
    return {c: {x: row.prob(x) for x in row.outcomes()} for c, row in (rows or {}).items()}


def shifts(table: Table) -> Iterator[Pair]:
    """The model, and a rival in which one row has moved 1/k from one outcome to another."""
    for ends in slice(2), slice(-1, -3, -1):
        for context, row in table.items():
            if len(row) > 1:
                a, b = list(row)[ends]
                yield partial(_shifted, table, context, a, b)


def rare_outcomes(table: Table) -> Iterator[Pair]:
    """The model without an outcome, and a rival that gives it the probability 1/k."""
    for context, row in table.items():
        if len(row) > 1:
            yield partial(_rare_outcome, table, context, list(row)[-1])


def rare_states(table: Table) -> Iterator[Pair]:
    """Two chains that differ only after a state which they enter with the probability 1/k."""
    for context, row in table.items():
        if len(context) == 1 and len(row) > 1:
            yield partial(_rare_state, table, context)


def swapped(pair: Pair) -> Pair:
    return lambda k: pair(k)[::-1]


def _shifted(
    table: Table, context: Context, a: Outcome, b: Outcome, k: int
) -> tuple[Model | None, Model | None]:
    row, gap = table[context], Fraction(1, k)
    return _model(table), _model({**table, context: {**row, a: row[a] + gap, b: row[b] - gap}})


def _rare_outcome(
    table: Table, context: Context, x: Outcome, k: int
) -> tuple[Model | None, Model | None]:
    without, rare = (_given(table[context], x, p) for p in (Fraction(0), Fraction(1, k)))
    return _model({**table, context: without}), _model({**table, context: rare})


def _rare_state(table: Table, state: Context, k: int) -> tuple[Model | None, Model | None]:
    rare = {c: _given(row, state[0], Fraction(1, k)) for c, row in table.items()}
    truth, rival = (_given(table[state], state[0], Fraction(j, 4)) for j in (1, 3))
    return _model({**rare, state: truth}), _model({**rare, state: rival})


def _given(row: dict[Outcome, Fraction], x: Outcome, p: Fraction) -> dict[Outcome, Fraction]:
    """The row in which x has the probability p, and the others keep their proportions."""
    rest = 1 - row.get(x, 0)
    return {**{y: q * (1 - p) / rest for y, q in row.items()}, x: p} if rest else row


def _model(table: Table) -> Model | None:
    if any(p < 0 for row in table.values() for p in row.values()):
        return None
    if () in table:
        return Categorical(table[()])
    chain = MarkovChain({c if len(c) > 1 else c[0]: row for c, row in table.items()})
    return chain if chain.is_ergodic() else None
