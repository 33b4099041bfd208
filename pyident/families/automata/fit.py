"""The best automata on a graph with counts, from the best rational row for each state."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.base.deterministic import Graph, State, minimal, source
from pyident.base.search import Budget
from pyident.coding import rows
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome
from pyident.families.automata.automaton import Automaton
from pyident.families.automata.code import graph_bits, shape_bits
from pyident.families.automata.listing import state_of
from pyident.families.automata.machine import UnifilarMachine
from pyident.families.automata.model import GraphModel
from pyident.support.information import logdiffexp

Counts = tuple[int, ...]
_ROUNDS = 100


class Choice(NamedTuple):
    """A row for some counts: the weights of what was seen, then of anything that it adds."""

    weights: rows.Weights
    cost: float  # with the code of the row, but not of its edges
    kl_bits: float


class Rows:
    """A cache of the best rows and the marginal cost for each row of counts, over one alphabet."""

    def __init__(self, alphabet: Sequence[Outcome], budget: Budget) -> None:
        self.alphabet, self.budget = alphabet, budget
        self._choices: dict[tuple[Counts, float, bool], list[Choice]] = {}
        self._evidence: dict[Counts, rows.Evidence] = {}

    def choices(self, counts: Counts, states: int, may_stop: bool) -> list[Choice]:
        """The best rows, in order. ``may_stop`` says the first unseen outcome needs no edge."""
        width = len(self.alphabet)
        # Rounded, so that graphs of nearly the same size share their rows.
        price = math.log2(states) if states < 4 else states.bit_length() - 1
        if (key := (counts, price, may_stop)) not in self._choices:
            found = rows.best_rows(counts, _supports(width, len(counts), *key[1:]), self.budget)
            self._choices[key] = []
            for weights, cost in found.rows:
                cost -= price * max(len(weights) - len(counts) - may_stop, 0)
                kl_bits = cost - rows.row_bits(width, len(weights), sum(weights))
                self._choices[key].append(Choice(weights, cost, kl_bits))
        return self._choices[key]

    def evidence(self, counts: Counts, best: float) -> rows.Evidence:
        if counts not in self._evidence:
            supports = rows.subsets(len(self.alphabet), len(counts))
            self._evidence[counts] = rows.evidence(counts, supports, best, self.budget.effort)
        return self._evidence[counts]


@lru_cache(maxsize=256)
def _supports(width: int, seen: int, price: float, may_stop: bool) -> _core.Supports:
    """The prior on subsets of the alphabet, where each added edge costs ``price`` bits."""
    sizes = np.arange(seen, width + 1)
    orders = np.append(0, np.cumsum(np.log2(np.arange(1, width + 1))))
    priors = (
        orders[sizes] + orders[width - sizes] - orders[width] - math.log2(max(2 * width - 2, 1))
    )
    priors[-1] = -min(width - 1, 1)
    priors -= price * np.maximum(sizes - seen - may_stop, 0)
    return _core.Supports(priors, priors, -math.inf, width - seen)


class Member(NamedTuple):
    model: GraphModel
    cost: float


class Saving(NamedTuple):
    """The bits by which the marginal cost of some of a state's rows is below its best row's."""

    most: float  # an upper bound, for all rows
    own: float  # a lower bound, for those that add no edge
    wider: float  # an upper bound, for those that do


class Fit:
    """The automata on one graph.

    Costs here are the bits of the graph and of the data, with no entropy subtracted.
    """

    def __init__(self, found: _core.FoundGraph, fitted: Rows, run: Run | None) -> None:
        self.found, self._fitted, self._run = found, fitted, run
        targets, counts, self._starts = found.tables
        states, symbols = cells = np.nonzero(counts)
        spans = list(itertools.pairwise([0, *np.cumsum(np.bincount(states)).tolist()]))

        def by_state(values: NDArray[Any]) -> list[tuple[int, ...]]:
            listed = values.astype(np.int64).tolist()
            return [tuple(listed[first:last]) for first, last in spans]

        self._seen, self._targets = by_state(symbols), by_state(targets[cells])
        self.counts: list[Counts] = by_state(counts[cells])
        self._entropy = float(counts[cells] @ np.log2(counts.sum(axis=1)[states] / counts[cells]))
        self._shape = shape_bits(len(counts), int((targets >= 0).sum()))
        self._choices = list(map(self._ranked, range(len(counts))))

    @cached_property
    def cost(self) -> float:
        """The cost with the best rows, even if they make states equal and the graph not minimal."""
        if self._run is None:
            return self._shape + self._entropy + math.fsum(row[0][0] for row in self._choices)
        if self.best is None:
            return math.inf
        sizes = self._graph, self.best.model._graph
        found, least = (graph_bits(g, len(self._fitted.alphabet), endless=True) for g in sizes)
        return self.best.cost + found - least

    @cached_property
    def best(self) -> Member | None:
        """The member with the best rows, or None if it is no machine that can give the runs."""
        return self._member({})

    def leads_into(self, model: GraphModel) -> bool:
        """Whether the best member is this machine, but for first states that one run sees once."""
        if self._run is None or len(self._starts) > 1:
            return False
        state = int(self._starts[0])
        for _ in self.counts:
            if self.counts[state] == (1,):
                (state,) = self._targets[state]
        rest = UnifilarMachine._of(self._graph, Categorical._even([state]))
        return state != self._starts[0] and rest._graph == model._graph

    def others(self, most: int) -> list[Member]:
        """The best members that differ from the first in one row."""
        swaps = sorted(
            (cost - choices[0][0], state, choice)
            for state, choices in enumerate(self._choices)
            for cost, choice in choices[1:]
        )
        members = (self._member({state: choice}) for _, state, choice in swaps[:most])
        return [member for member in members if member]

    def savings(self) -> list[Saving]:
        found = []
        for counts, ((cost, best), *_) in zip(self.counts, self._choices, strict=True):
            least, most, seen = self._fitted.evidence(counts, best.cost)
            wider = logdiffexp(least, seen)
            own = logdiffexp(most, wider) if most < wider - 1 else math.inf
            own = min(own, cost) if len(best.weights) == len(counts) else cost
            found.append(Saving(cost - least, cost - own, cost - wider))
        return found

    def widened(self, wider: Rows) -> float:
        """A lower bound on this graph's marginal cost with more edges, on a larger alphabet."""
        every = own = self.cost
        for counts, ((cost, _), *_) in zip(self.counts, self._choices, strict=True):
            best = wider.choices(counts, len(self.counts), False)[0]
            least, _, seen = wider.evidence(counts, best.cost)
            every, own = every + least - cost, own + seen - cost
        return logdiffexp(every, own)

    def _may_stop(self, state: int) -> bool:
        return self._run is None and self._seen[state][-1] < len(self._fitted.alphabet) - 1

    def _ranked(self, state: int) -> list[tuple[float, Choice]]:
        """The state's rows, sorted by a cost that includes the edges that each adds."""
        counts, free, size = self.counts[state], self._may_stop(state), len(self.counts)
        return sorted(
            (c.cost + math.log2(size) * max(len(c.weights) - len(counts) - free, 0), c)
            for c in self._fitted.choices(counts, size, free)
        )

    def _state(self, state: int, weights: rows.Weights) -> State:
        alphabet, seen = self._fitted.alphabet, self._seen[state]
        targets = dict(zip(seen, self._targets[state], strict=True))
        stop = [len(alphabet) - 1] * self._may_stop(state)
        unseen = itertools.chain(stop, (i for i in range(len(alphabet)) if i not in targets))
        cells = sorted(zip(itertools.chain(seen, unseen), weights, strict=False))
        edges = (targets.get(i, int(self._starts[0])) for i, _ in cells if alphabet[i] is not None)
        return state_of(Categorical._of({alphabet[i]: w for i, w in cells}), list(edges))

    @cached_property
    def _graph(self) -> Graph:
        return tuple(self._state(i, found[0][1].weights) for i, found in enumerate(self._choices))

    def _member(self, swapped: dict[int, Choice]) -> Member | None:
        graph = tuple(
            self._state(i, swapped[i].weights) if i in swapped else state
            for i, state in enumerate(self._graph)
        )
        endless = self._run is not None
        tokens = len(self._fitted.alphabet) - (not endless)
        model: GraphModel
        if self._run is None:
            model = Automaton._of(minimal(graph))
            picks = (swapped.get(i, found[0][1]) for i, found in enumerate(self._choices))
            data = self._entropy + math.fsum(choice.kl_bits for choice in picks)
        elif source(graph):
            model, data = self._started(graph, self._run)
        else:
            return None
        cost = graph_bits(model._graph, tokens, endless=endless) + data
        return Member(model, cost) if cost < math.inf else None

    @cached_property
    def _initial(self) -> Categorical:
        """The distribution of first states, fitted by EM.

        A run's likeliest start need not be its true one, so each run is shared among the states.
        """
        assert self._run is not None
        machine = UnifilarMachine.__new__(UnifilarMachine)
        machine._graph = self._graph
        used, shares = np.unique(self._starts, return_counts=True)
        chances = machine._from_each(self._run, used.tolist())
        for _ in range(_ROUNDS):
            shares = shares * (chances / (shares @ chances)).sum(axis=1)
        weights = rows.best_weights(np.floor(shares + 0.6).astype(int).tolist())
        return Categorical._of({s: w for s, w in zip(used.tolist(), weights, strict=True) if w})

    def _started(self, graph: Graph, run: Run) -> tuple[UnifilarMachine, float]:
        """The machine and the data's bits. Its start is the default, unless a fitted one pays."""
        machine = UnifilarMachine._of(graph)
        options = [(machine, -machine.log2prob(run))]
        if len(self._starts) > 1 and len(graph) > 1:
            machine = UnifilarMachine._of(graph, initial := self._initial)
            named = rows.row_bits(len(graph), len(initial._weights), initial._denominator)
            if source(machine._graph):  # the fitted start may leave out the states that reach all
                options.append((machine, named - machine.log2prob(run)))
        return min(options, key=lambda option: option[1])
