"""The contract of a Markov chain, with finitely or countably many states."""

import itertools
import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.measure import as_prefix, as_run, impossible
from pyident.base.model import Canonical
from pyident.base.pmf import Pmf
from pyident.base.sequential import Sequential
from pyident.base.showing import Chances, Rows, chain_diagram, chain_picture
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context, Counts, Sample, suffix, trace_cells, transitions
from pyident.drawing.diagram import Diagram
from pyident.drawing.pictures import Picture
from pyident.support.arrays import Floats, Rng
from pyident.support.information import entropy_bits

_STATES, _DRAWN = 256, 12  # how many are listed, and drawn, where the states have no end


class Markovian(Sequential):
    """A measure whose next symbol depends only on the last ``order`` symbols."""

    @property
    @abstractmethod
    def order(self) -> int:
        """How many symbols the chain remembers."""

    @abstractmethod
    def _row(self, context: Context) -> Pmf | None:
        """The row after a state, or after the shorter beginning of a run, if there is one."""

    @property
    def _memory(self) -> int:
        return self.order

    def _start(self) -> Context:
        return ()

    def _row_in(self, state: Context) -> Pmf | None:
        return self._row(state)

    def _move(self, state: Context, symbol: Outcome) -> Context:
        return suffix((*state, symbol), self.order)

    def _factors(self, prefix: Context) -> Iterator[tuple[Pmf | None, Outcome, int]]:
        row = cache(self._row)
        return ((row(context), x, times) for (context, x), times in self._moves_of(prefix).items())

    def next(self, prefix: Iterable[Any]) -> Pmf:
        prefix = as_prefix(prefix)
        table: dict[Context, Counts] = {}
        for (context, symbol), times in self._moves_of(prefix).items():
            table.setdefault(context, {})[symbol] = times
        possible = self._log2_table(table) > -math.inf
        if not possible or (row := self._row(suffix(prefix, self.order))) is None:
            raise impossible(prefix)
        return row

    def log2prob(self, data: Any) -> float:
        return self._log2_table(transitions(as_run(data), self.order).table)

    def surprisal(self, data: Any) -> Floats:
        """The bits that each symbol takes, given the state before it."""
        cells, trace = trace_cells(as_run(data), self.order)
        rows = {context: self._row(context) for context, _ in cells}
        bits = [0 - row._log2([x])[0] if (row := rows[c]) else math.inf for c, x in cells]
        return np.asarray(np.array(bits)[trace])

    def _shown_rows(self) -> Rows:
        """The rows of the states that a run reaches first."""
        rows: dict[Context, Chances] = {}
        queue: list[Context] = [()]
        for context in queue:
            if len(rows) == _STATES:
                break
            if context not in rows and (row := self._row(context)) is not None:
                rows[context] = row._chances()
                queue += [self._move(context, x) for x in rows[context]]
        return rows

    def _picture(self) -> Picture:
        rows = self._shown_rows()
        if all(self._move(context, x) in rows for context, row in rows.items() for x in row):
            return chain_picture(rows, self.order)
        first = chain_diagram(dict(itertools.islice(rows.items(), _DRAWN)), self.order)
        return first._replace(note="the states that a run reaches first")

    @property
    def _drawn_as_graph(self) -> bool:
        return isinstance(self, Canonical) and isinstance(self._picture(), Diagram)

    def _moves_of(self, prefix: Context) -> Counter[tuple[Context, Outcome]]:
        order = self.order
        return Counter((prefix[max(i - order, 0) : i], symbol) for i, symbol in enumerate(prefix))

    def _log2_table(self, table: Mapping[Context, Counts]) -> float:
        total = 0.0
        for context, counts in table.items():
            if (row := self._row(context)) is None:
                return -math.inf
            total += float(np.dot(row._log2(list(counts)), list(counts.values())))
        return total

    def _kl_bits(self, sample: Sample) -> float:
        table = transitions(sample, self.order).table
        return -self._log2_table(table) - entropy_bits(sample.counts.values())

    def _sample(self, n: int, random: Rng) -> list[Any]:
        streams: dict[Context, Iterator[Outcome]] = {}
        sequence, order = [], self.order
        context: Context = ()
        for _ in range(n):
            if context not in streams:
                if (row := self._row(context)) is None:
                    raise impossible(context)
                streams[context] = row._stream(random)
            sequence.append(symbol := next(streams[context]))
            context = suffix((*context, symbol), order)
        return sequence


class Chain(Markovian):
    """Your own first-order chain, which may have countably many states.

    Define ``start`` and ``row``. Each gives a ``Pmf`` or a mapping of weights.

    >>> class Queue(Chain):
    ...     def start(self):
    ...         return {0: 1}
    ...     def row(self, state):
    ...         return {state + 1: 1, max(state - 1, 0): 2}
    >>> Queue().prob([0, 1, 0])
    Fraction(2, 9)
    """

    @abstractmethod
    def start(self) -> Pmf | Mapping[Any, Any]:
        """The distribution of the first state."""

    @abstractmethod
    def row(self, state: Any) -> Pmf | Mapping[Any, Any] | None:
        """The distribution of the state after this one, or None if the chain lacks it."""

    @property
    def order(self) -> int:
        return 1

    def _row(self, context: Context) -> Pmf | None:
        row = self.row(context[0]) if context else self.start()
        return row if isinstance(row, Pmf | None) else Categorical._unwarned(row)
