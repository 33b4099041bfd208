"""A Markov chain with finitely many states and rational probabilities."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from pyident.base.categorical import Categorical, as_row
from pyident.base.chain import Markovian
from pyident.base.model import Canonical
from pyident.base.pmf import Pmf
from pyident.base.saving import Document, outcome_to_json, pairs_from_json
from pyident.base.showing import Rows, chain_diagram, matrix
from pyident.data.outcomes import Outcome, as_outcome, in_order, sort_key
from pyident.data.tokens import are_characters
from pyident.data.transitions import Context
from pyident.families.chains import graph
from pyident.families.chains.showing import latex_rows, show_table
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.words import plural, quote


class MarkovChain(Markovian, Canonical):
    """A mapping from each state to the weights of the next symbol.

    At order 1 a state is a symbol. At order k it is a tuple of the last k symbols, or text of k
    characters. ``initial`` weighs the first state, and is uniform by default.

    >>> weather = MarkovChain({"sun": {"sun": 3, "rain": 1}, "rain": {"sun": 1, "rain": 1}})
    >>> weather.next(["sun"]).prob("rain")
    Fraction(1, 4)
    >>> print(weather.stationary())
    2:1 (sun=2/3, rain=1/3)
    """

    _kind = "markov_chain"

    def __init__(self, rows: Mapping[Any, Any], *, initial: Mapping[Any, Any] | Pmf | None = None):
        if not isinstance(rows, Mapping) or not rows:
            raise InputError(f"expected a mapping from states to rows, not {quote(rows)}")
        limits.require(len(rows), limits.STATES, "states in a chain")
        given = {as_outcome(s): as_row(row, f"the row of {quote(s)}") for s, row in rows.items()}
        contexts = _contexts(given)
        self._rows: graph.Table = {contexts[state]: row for state, row in given.items()}
        weights = (
            dict.fromkeys(given, 1) if initial is None else as_row(initial, "initial")._weights
        )
        starts = {contexts.get(state, state): weight for state, weight in weights.items()}
        if len(self._rows) < len(rows) or len(starts) < len(weights):
            raise InputError("a state is given twice")
        self._first = Categorical._of({state: starts[state] for state in in_order(starts)})
        self._check()

    def _check(self) -> None:
        limits.require(self.order, limits.ORDER, "symbols in a chain's state")
        for context, row in self._rows.items():
            if len(context) != self.order:
                raise InputError("the states differ in length")
            for following in graph.successors(context, row):
                if following not in self._rows:
                    raise InputError(
                        f"state {quote(self._state(context))} leads to"
                        f" {quote(self._state(following))}, which has no row"
                    )
        for start in self._first.outcomes():
            if start not in self._rows:
                raise InputError(f"the chain may start in {quote(start)}, which has no row")

    @classmethod
    def _of(cls, table: graph.Table, start: Categorical | None = None) -> Self:
        """The chain of a valid table. By default it starts uniformly in states that reach all."""
        chain = cls.__new__(cls)
        chain._rows = table
        if start is not None:
            chain._first = start
        return chain

    @cached_property
    def _first(self) -> Categorical:
        return Categorical._even(in_order(graph.source(self._rows)))

    @property
    def order(self) -> int:
        return graph.order_of(self._rows)

    @property
    def states(self) -> tuple[Outcome, ...]:
        """The states, in sorted order."""
        return tuple(map(self._state, self._contexts))

    @property
    def initial(self) -> Categorical:
        """The distribution of the first state."""
        return Categorical._of({self._state(c): w for c, w in self._first._weights.items()})

    def row(self, state: Any) -> Categorical:
        """The distribution of the symbol after this state."""
        key: Any = as_outcome(state)
        context = tuple(key) if self.order != 1 and isinstance(key, str | tuple) else (key,)
        if context not in self._rows:
            raise InputError(f"the chain has no state {quote(state)}")
        return self._rows[context]

    def outcomes(self) -> Iterator[Outcome]:
        given = (row._weights for row in self._rows.values())
        return iter(in_order(set(itertools.chain(*self._rows, *given))))

    def is_ergodic(self) -> bool:
        """Whether the chain is irreducible and aperiodic, decided exactly."""
        return graph.is_ergodic(self._rows)

    def stationary(self) -> Categorical:
        """The one distribution over states that a step leaves as it is, solved exactly."""
        from sympy import QQ
        from sympy.polys.matrices import DomainMatrix

        states = sorted(graph.sink(self._rows), key=sort_key)
        if not states:
            raise InputError("the chain has several closed classes, so no one stationary law")
        limits.require(len(states), limits.SOLVED_STATES, "states to solve for")
        index = {state: i for i, state in enumerate(states)}
        # The unknowns are probabilities over their rows' denominators, so the system is integer.
        flows = {i: Counter({i: -self._rows[state]._denominator}) for state, i in index.items()}
        for state, i in index.items():
            row = self._rows[state]
            for following, weight in zip(
                graph.successors(state, row), row._weights.values(), strict=True
            ):
                flows[index[following]][i] += weight
        entries = {i: {j: QQ(x) for j, x in flow.items() if x} for i, flow in flows.items()}
        system = DomainMatrix({i: e for i, e in entries.items() if e}, (len(states),) * 2, QQ)
        (solution,) = system.nullspace().to_list()
        masses = [
            abs(Fraction(int(x.numerator), int(x.denominator))) * self._rows[state]._denominator
            for x, state in zip(solution, states, strict=True)
        ]
        return Categorical._scaled(dict(zip(map(self._state, states), masses, strict=True)))

    def transition_matrix(self) -> list[dict[str, Any]]:
        """A record for each state: its label under "from", and the probability of each next state.

        >>> MarkovChain({"a": {"a": 1, "b": 3}, "b": {"a": 1}}).transition_matrix()
        [{'from': 'a', 'a': 0.25, 'b': 0.75}, {'from': 'b', 'a': 1.0, 'b': 0.0}]
        """
        moves = (
            (self._state(context), self._state(self._move(context, x)), row.prob(x))
            for context, row in self._rows.items()
            for x in row.outcomes()
        )
        return matrix(self.states, moves)

    def to_dot(self) -> str:
        """The chain as a Graphviz graph."""
        return chain_diagram(self._shown_rows(), self.order).to_dot()

    def _shown_rows(self) -> Rows:
        return {context: self._rows[context]._chances() for context in self._contexts}

    def _state(self, context: Context) -> Outcome:
        return context[0] if self.order == 1 else context

    @cached_property
    def _contexts(self) -> list[Context]:
        return sorted(self._rows, key=sort_key)

    @cached_property
    def _heads(self) -> dict[Context, Categorical]:
        """The rows that give the first state a symbol at a time, by the symbols so far."""
        heads: dict[Context, Counter[Outcome]] = {}
        for state, weight in self._first._weights.items():
            for i, symbol in enumerate(state):
                heads.setdefault(state[:i], Counter())[symbol] += weight
        return {head: Categorical._scaled(row) for head, row in heads.items()}

    def _row(self, context: Context) -> Categorical | None:
        return (self._rows if len(context) == self.order else self._heads).get(context)

    def _finite_rows(self) -> graph.Table:
        return self._rows

    def _reached(self) -> graph.Table:
        return {s: self._rows[s] for s in graph.depths(self._rows, self._first._weights)}

    @cached_property
    def _key(self) -> Hashable:
        order, table = self.order, {**self._heads, **self._reached()}
        while order and (shorter := graph.merged(table, order - 1)) is not None:
            order, table = order - 1, shorter
        return frozenset(table.items())

    def _identity(self) -> Hashable:
        return self._moves_key

    @cached_property
    def _moves_key(self) -> Hashable:
        table = graph.lowest(self._reached())
        return table.get(()) or frozenset(table.items())

    def _fields(self) -> Document:
        rows = [[outcome_to_json(c), self._rows[c]._pairs()] for c in self._contexts]
        return {"initial": self._first._pairs(), "rows": rows}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        stored: dict[Any, Any] = pairs_from_json(fields["rows"])
        limits.require(len(stored), limits.STATES, "states in a chain")
        if not stored or not all(isinstance(context, tuple) for context in stored):
            raise InputError("a chain needs states, each a list of symbols")
        table = {context: Categorical._from_pairs(pairs) for context, pairs in stored.items()}
        chain = cls._of(table, Categorical._from_pairs(fields["initial"]))
        chain._check()
        return chain

    def __str__(self) -> str:
        title = f"Markov chain of order {self.order} with {plural(len(self._rows), 'state')}"
        return show_table(title, self._rows)

    def __repr__(self) -> str:
        rows = {self._state(context): self._rows[context]._weights for context in self._contexts}
        uniform = self._first._denominator == len(self._first._weights) == len(rows)
        return f"MarkovChain({rows}{'' if uniform else f', initial={self.initial._weights}'})"

    def _latex(self) -> str:
        return latex_rows(self._rows)


def _contexts(rows: Mapping[Any, Categorical]) -> dict[Outcome, Context]:
    """Each state as a context.

    States are single symbols, unless they are sequences and none of them is ever a symbol.
    """
    symbols = {symbol for row in rows.values() for symbol in row.outcomes()}
    texts = are_characters(symbols)
    if symbols.isdisjoint(rows) and all(
        isinstance(s, tuple) or (texts and isinstance(s, str)) for s in rows
    ):
        return {state: tuple(state) for state in rows}
    return {state: (state,) for state in rows}
