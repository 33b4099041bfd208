"""Transition counts, which are a Markov chain's sufficient statistic for a run."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TypeAlias

import numpy as np

from pyident import _core
from pyident.data.kinds import Draws, Run
from pyident.data.outcomes import Outcome, in_order
from pyident.support import limits
from pyident.support.arrays import Codes
from pyident.support.errors import InputError

Context: TypeAlias = tuple[Outcome, ...]
Counts: TypeAlias = dict[Outcome, int]


def suffix(context: Context, order: int) -> Context:
    return context[-order:] if order else ()


@contextmanager
def state_limit() -> Iterator[None]:
    try:
        yield
    except _core.TooManyStates:
        raise limits.past(limits.STATES, "too many states in a chain") from None


class Transitions:
    """How often each symbol followed each context of ``order`` symbols.

    A shorter context is the beginning of a run.
    """

    def __init__(self, order: int, table: dict[Context, Counts]) -> None:
        self.order = order
        self.table = table

    @classmethod
    def from_tally(cls, tally: _core.Tally, symbols: Sequence[Outcome]) -> "Transitions":
        rows: dict[int, Counts] = {}
        columns = tally.cell_states.tolist(), tally.cell_symbols.tolist(), tally.counts.tolist()
        for state, symbol, count in zip(*columns, strict=True):
            rows.setdefault(state, {})[symbols[symbol]] = count
        return cls(tally.order, {context_of(tally, s, symbols): row for s, row in rows.items()})

    @cached_property
    def rows(self) -> dict[Context, Counts]:
        return {context: row for context, row in self.table.items() if len(context) == self.order}

    @cached_property
    def heads(self) -> dict[Context, Counts]:
        return {context: row for context, row in self.table.items() if len(context) < self.order}

    @cached_property
    def starts(self) -> dict[Context, int]:
        """The first full context of each run that has one, with its count."""
        if not self.order:
            return {(): 1}
        return {
            (*head, symbol): count
            for head, row in self.heads.items()
            if len(head) == self.order - 1
            for symbol, count in row.items()
        }

    @cached_property
    def counts(self) -> Mapping[Outcome, int]:
        counts = self.at(0).table[()]
        return {symbol: counts[symbol] for symbol in in_order(counts)}

    @property
    def n(self) -> int:
        return sum(self.counts.values())

    def at(self, order: int) -> "Transitions":
        """The same runs, counted with a shorter memory."""
        if order > self.order:
            raise InputError(
                f"a chain of order {order} is past what the learner keeps (order {self.order})"
            )
        if order == self.order:
            return self
        table: dict[Context, Counter[Outcome]] = {}
        for context, row in self.table.items():
            table.setdefault(suffix(context, order), Counter()).update(row)
        return Transitions(order, dict(table))


# Data, or what a learner keeps of it.
Sample: TypeAlias = Draws | Run | Transitions


def context_of(tally: _core.Tally, state: int, symbols: Sequence[Outcome]) -> Context:
    return tuple(map(symbols.__getitem__, tally.context(state)))


def count_run(run: Run, order: int) -> _core.Tally:
    tally = _core.Tally(order, limits.STATES)
    with state_limit():
        tally.count(run._codes, run._ends)
    return tally


def trace_cells(run: Run, order: int) -> tuple[list[tuple[Context, Outcome]], Codes]:
    """The distinct (context, next symbol) pairs, and the index of each position's pair."""
    tally, parts = _core.Tally(order, limits.STATES), []
    with state_limit():
        for part in run._parts():
            tally.restart()
            parts.append(tally.trace(part)[0])
    contexts = [context_of(tally, state, run._symbols) for state in range(tally.size[0])]
    cells = zip(tally.cell_states.tolist(), tally.cell_symbols.tolist(), strict=True)
    return [(contexts[state], run._symbols[code]) for state, code in cells], np.concatenate(parts)


def transitions(sample: Sample, order: int) -> Transitions:
    if isinstance(sample, Transitions):
        return sample.at(order)
    if isinstance(sample, Run):
        if order not in sample._transitions:
            tally = count_run(sample, order)
            sample._transitions[order] = Transitions.from_tally(tally, sample._symbols)
        found: Transitions = sample._transitions[order]
        return found
    if order:
        raise needs_order()
    return Transitions(0, {(): sample._seen})


def seen(sample: Sample) -> Mapping[Outcome, int]:
    """The sample's positive counts, by outcome in sorted order."""
    return sample._seen if isinstance(sample, Draws) else sample.counts


def needs_order() -> InputError:
    return InputError(
        "a model of sequences needs the order of the data, and draws have none:"
        " use Run(...), or --as run"
    )
