"""A unifilar machine: a measure whose state is hidden, but follows from the symbols."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.deterministic import Graph, blocks, reached, renumbered, source
from pyident.base.measure import Measure, as_prefix, as_run
from pyident.base.model import Model
from pyident.base.saving import Document
from pyident.base.views import Step
from pyident.data.encoding import encode
from pyident.data.kinds import Data, Run
from pyident.data.outcomes import Outcome
from pyident.data.tokens import Coded, recoded
from pyident.data.transitions import Context
from pyident.families.automata.model import GraphModel, Path, read_graph, stored_rows
from pyident.families.automata.smoothing import with_escape
from pyident.families.chains import MarkovChain
from pyident.support import limits
from pyident.support.arrays import Codes, Floats, Rng
from pyident.support.errors import InputError
from pyident.support.information import logsumexp
from pyident.support.rationals import added_up, as_tolerance, log2, product
from pyident.support.steps import Steps
from pyident.support.words import quote

if TYPE_CHECKING:
    from automata.fa.dfa import DFA

_CHAIN_STATES = 4096  # a machine is not compared with chains that have more
_HELD = 5_000_000


class UnifilarMachine(GraphModel, Measure):
    """A unifilar hidden Markov model. In its minimal form, which is kept, it is an ε-machine.

    It is given as a mapping from each state to its row, which maps each symbol to its weight and
    next state. ``initial`` weighs the first state, and is uniform by default. In the even process,
    the 1s between two 0s come in pairs:

    >>> even = UnifilarMachine({"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "A")}})
    >>> even.prob([0, 1, 1, 0]), even.prob([0, 1, 0])
    (Fraction(1, 16), Fraction(0, 1))
    >>> print(even.next([0, 1]))
    always 1
    """

    _kind, _title = "unifilar_machine", "unifilar machine"

    def __init__(
        self, rows: Mapping[Any, Mapping[Any, Any]], *, initial: Mapping[Any, Any] | None = None
    ) -> None:
        graph, numbers = read_graph(rows)
        if any(state.stop for state in graph):
            raise InputError(
                "a machine's sequences never end, so None has no weight: see Automaton"
            )
        if not isinstance(initial, Mapping | None):
            raise InputError(f"initial is a mapping from states to weights, not {quote(initial)}")
        for name in initial or ():
            if name not in numbers:
                raise InputError(f"the machine may start in {quote(name)}, which has no row")
        given = dict.fromkeys(numbers, 1) if initial is None else initial
        self._settle(graph, Categorical({numbers[name]: w for name, w in given.items()}))

    def _settle(self, graph: Graph, initial: Categorical) -> None:
        starts = initial._weights

        def rename(numbers: Mapping[int, int]) -> None:
            nonlocal graph, starts
            graph = renumbered(graph, numbers)
            starts = added_up((numbers[state], weight) for state, weight in starts.items())

        rename({state: i for i, state in enumerate(reached(graph, *starts))})
        size = len(graph)
        rename(dict(enumerate(blocks(graph, canonical=True))))
        if len(graph) < size:  # the order of the blocks depends on their sizes
            rename(dict(enumerate(blocks(graph, canonical=True))))
        self._graph, self._initial = graph, Categorical(starts)

    @classmethod
    def _of(cls, graph: Graph, initial: Categorical | None = None) -> Self:
        """The machine of a graph. By default it starts uniformly in states that reach all."""
        machine = cls.__new__(cls)
        machine._settle(graph, initial or Categorical._even(range(len(graph))))
        if initial is None:
            machine._initial = Categorical._even(sorted(source(machine._graph)))
        return machine

    @property
    def initial(self) -> Categorical:
        """The distribution of the first state."""
        return self._initial

    def outcomes(self) -> Iterator[Outcome]:
        return iter(self.tokens)

    def prob(self, x: Any) -> Fraction:
        masses, factors = self._walks(as_prefix(x))
        return sum((product([(mass, 1), *factors]) for mass in masses.values()), Fraction(0))

    def approx(self, x: Any, eps: Fraction) -> Fraction:
        prefix = as_prefix(x)
        tiny = len(prefix) > 256 and self._log2_prefix(prefix) < log2(as_tolerance(eps)) - 2
        return Fraction(0) if tiny else self.prob(prefix)

    def log2prob(self, data: Any) -> float:
        return -float(self.surprisal(data).sum())

    def surprisal(self, data: Any) -> Floats:
        """The bits that each symbol takes. From an impossible symbol on, they are infinite."""
        return self._forward(as_run(data))[1]

    def to_dfa(self) -> "DFA":
        """The prefixes that are possible, as a minimal automaton of automata-lib.

        Its words are tuples unless every symbol is one character.
        """
        from pyident.families.automata.dfa import as_dfa

        # The subset construction. That of automata-lib takes the symbol 0 for an empty move.
        sets = [frozenset(self._initial._weights)]
        numbers, moves, held = {sets[0]: 0}, [], 0
        for states in sets:
            spread = self._spread(states)
            for after in spread.values():
                if numbers.setdefault(after, len(sets)) == len(sets):
                    sets.append(after)
                    held += len(after)
            limits.require(len(sets), limits.STATES, "states in the DFA of a machine")
            limits.require(held, _HELD, "machine states in all the states of its DFA")
            moves.append({symbol: numbers[after] for symbol, after in spread.items()})
        return as_dfa(moves, range(len(sets))).minify()

    def _walks(self, prefix: Context) -> tuple[dict[int, Fraction], list[tuple[Fraction, int]]]:
        """The masses of the states that the prefix can lead to, and factors that they all lack."""
        masses = {state: self._initial.prob(state) for state in self._initial._weights}
        common = Counter[tuple[int, Outcome]]()
        for symbol in prefix:
            following: dict[int, Fraction] = {}
            for state, mass in masses.items():
                if (target := self._moves[state].get(symbol)) is None:
                    continue
                if len(masses) == 1:
                    common[state, symbol] += 1
                    following[target] = mass
                else:
                    share = mass * self._rows[state].prob(symbol)
                    following[target] = following.get(target, 0) + share
                    limits.require(
                        share.denominator.bit_length(), limits.EXACT_BITS, "bits in a probability"
                    )
            masses = following
        return masses, [(self._rows[s].prob(x), times) for (s, x), times in common.items()]

    def _after(self, prefix: Context) -> Steps[Categorical | None]:
        yield from ()
        masses, _ = self._walks(prefix)
        if len(masses) < 2:
            return self._rows[min(masses)] if masses else None
        edges = (edge for state in masses for edge in self._edges_from(state))
        mixed = added_up((e.token, masses[e.state] * e.probability) for e in edges)
        return Categorical._scaled({x: mixed[x] for x in self.tokens if x in mixed})

    def _log2_prefix(self, prefix: Context) -> float:
        return self.log2prob(Run._of([encode(prefix)])) if prefix else 0.0

    def _coded(self, run: Run) -> Coded:
        return recoded(Coded(run._codes, run._ends), run._symbols, self.tokens)

    def _forward(self, run: Run) -> tuple[Coded, Floats, Codes]:
        coded = self._coded(run)
        return coded, *self._kernel.forward(*coded, self._initial._log2(self.states).tolist())

    def _from_each(self, run: Run, starts: Sequence[int]) -> Floats:
        """Each run's probability from each start, over that from its best, by [start, run]."""
        coded, kernel = self._coded(run), self._kernel
        walks = (kernel.trace(*coded, np.full(len(run._ends), start)) for start in starts)
        firsts = np.append(0, run._ends[:-1])
        log2 = np.array([np.add.reduceat(self._log2_edges[edges], firsts) for edges in walks])
        return np.asarray(np.exp2(log2 - log2.max(axis=0)))

    def _path(self, data: Data) -> Path:
        """The way of each run from its likeliest start."""
        coded, _, starts = self._forward(as_run(data))
        starts = np.where(starts < 0, min(self._initial._weights), starts)
        begun = float(self._initial._log2(self.states)[starts].sum())
        return Path(coded, np.ones(data.n), self._kernel.trace(*coded, starts), begun)

    def _start(self) -> Any:
        """A state's number or, until the symbols fix that, log2 of each state's probability."""
        starts = list(self._initial._weights)
        belief = dict(zip(starts, self._initial._log2(starts).tolist(), strict=True))
        return belief if starts[1:] else starts[0]

    def _advance(self, state: Any, token: Outcome) -> Step:
        if not isinstance(state, dict):
            return super()._advance(state, token)
        costs: dict[int, float] = {}
        for own, weight in state.items():
            row, log2, target = super()._advance(own, token)
            if row:
                costs[target] = logsumexp([costs.get(target, math.inf), -weight - log2])
        total = logsumexp(costs.values())
        return None, -total, min(costs) if len(costs) == 1 else {s: total - costs[s] for s in costs}

    def _smoothed(self, data: Data, tokens: Sequence[Outcome]) -> Model | None:
        graph = with_escape(self, data, tokens)
        return UnifilarMachine._of(graph, Categorical._even(self.states)) if graph else None

    def _sample(self, n: int, random: Rng) -> list[Any]:
        (state,) = self._initial._sample(1, random)
        streams, sequence = [row._stream(random) for row in self._rows], []
        for _ in range(n):
            sequence.append(symbol := next(streams[state]))
            state = self._moves[state][symbol]
        return sequence

    @property
    def _key(self) -> Hashable:
        return self._kind, self._graph, self._initial

    def _identity(self) -> Hashable:
        return self._moves_key

    @cached_property
    def _moves_key(self) -> Hashable:
        """The key of the equal chain, if the last few symbols always fix the state."""
        order, open_sets = 0, {frozenset(self.states)}
        while open_sets := {states for states in open_sets if len(states) > 1}:
            following = {after for s in open_sets for after in self._spread(s).values()}
            if open_sets <= following or len(following) > _CHAIN_STATES or order == limits.ORDER:
                return self._graph
            order, open_sets = order + 1, following
        table: dict[Context, frozenset[int]] = {(): frozenset(self.states)}
        for _ in range(order):
            table = {(*c, x): to for c, s in table.items() for x, to in self._spread(s).items()}
            if len(table) > _CHAIN_STATES:
                return self._graph
        rows = {context: self._rows[state] for context, (state,) in table.items()}
        return MarkovChain._of(rows, Categorical._even(rows))._identity()

    def _spread(self, states: Iterable[int]) -> dict[Outcome, frozenset[int]]:
        """Where each symbol can lead from these states."""
        targets: dict[Outcome, set[int]] = {}
        for state in states:
            for symbol, target in self._moves[state].items():
                targets.setdefault(symbol, set()).add(target)
        return {symbol: frozenset(found) for symbol, found in targets.items()}

    def _arguments(self) -> str:
        uniform = self._initial._denominator == len(self._initial._weights) == len(self._graph)
        return super()._arguments() + ("" if uniform else f", initial={self._initial._weights}")

    def _fields(self) -> Document:
        return {"initial": self._initial._pairs(), **super()._fields()}

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        initial = Categorical._from_pairs(fields["initial"])
        return cls(stored_rows(fields["states"]), initial=initial._weights)
