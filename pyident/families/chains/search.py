"""The search over orders, and the marginal likelihood of the chains of every order."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.base.search import Budget, SearchResult, Structure, combine
from pyident.coding import rows
from pyident.coding.codes import bits
from pyident.coding.labels import alphabet_bits
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Transitions, suffix, transitions
from pyident.families.chains import graph
from pyident.families.chains.fit import Fit, start_bits
from pyident.families.chains.model import MarkovChain
from pyident.families.rational_pmfs import RationalPmfs
from pyident.support import limits
from pyident.support.errors import LimitError
from pyident.support.information import entropy_bits, logdiffexp, logsumexp
from pyident.support.progress import report
from pyident.support.words import plural

_ENOUGH = 12  # bits by which an order must trail to be left alone
_NEGLIGIBLE = 40  # bits
_QUICK, _CAREFUL = 30_000, 100_000  # work for all rows of an order; for each row of a close one
_SCANNED = 200_000_000  # positions, over all orders
_LOOSE = 2  # bits
_CELLS = 16_384
_FITTED_STATES, _LIFTED_STATES = 4096, 512


class ChainSearch:
    def __init__(
        self,
        sample: Run | Transitions,
        declared: Sequence[Outcome] | None,
        order: int | None,
        ergodic: bool,
        budget: Budget,
    ) -> None:
        self._sample, self._declared, self._budget = sample, declared, budget
        self._pinned, self._ergodic = order, ergodic
        self._alphabet = tuple(sample.counts) if declared is None else declared
        self._entropy = entropy_bits(sample.counts.values())
        self._named = alphabet_bits(self._alphabet) if declared is None else 0
        self._parts: dict[int, SearchResult] = {}  # the orders that have been fitted
        self._fit = cache(lambda order: Fit(transitions(sample, order), self._alphabet, budget))
        # By order: lower bounds on the marginal cost of chains on the alphabet, and on larger ones.
        self._own: dict[int, float] = {}
        self._larger: dict[int, tuple[float, float]] = {}
        self._states: dict[int, int] = {}

    def _header(self, order: int) -> float:
        return (order + 1) * (self._pinned is None) + self._named - self._entropy

    @property
    def _cost(self) -> float:
        return min((part.cost for part in self._parts.values()), default=math.inf)

    def run(self) -> SearchResult:
        best_fit = -self._entropy + (0 if self._pinned is None else self._fit(self._pinned).fitted)
        if not self._pinned:
            self._fit_independent()
        if isinstance(self._sample, Run) and self._pinned != 0:
            return replace(self._weigh(self._scan(self._sample)), best_fit=best_fit)
        parts = list(self._parts.values())
        orders = [self._pinned] if self._pinned else []
        if isinstance(self._sample, Transitions) and self._pinned is None:
            orders = list(range(1, self._sample.order + 1))
        for order in orders:
            least = self._header(order) + self._fit(order).least
            near = least < self._cost + _ENOUGH
            parts.append(self._fit_order(order) if near else SearchResult(floor=least))
        return replace(combine(parts, self._budget.keep), best_fit=best_fit)

    def _fit_independent(self) -> None:
        """Fits order 0, which is one row. An open alphabet is part of that row's own code."""
        found = RationalPmfs(self._declared)._search(self._sample, self._budget)
        candidates = [
            candidate._replace(model=MarkovChain._of({(): candidate.model}), family="MarkovChains")
            for candidate in found.candidates
            if isinstance(candidate.model, Categorical)
        ]
        self._parts[0] = replace(found, candidates=candidates).plus(self._pinned is None)
        self._own[0] = self._parts[0].examined

    def _fit_order(self, order: int) -> SearchResult:
        found = self._fit(order).result(ergodic=self._ergodic, lifts=self._pinned is not None)
        self._parts[order] = found.plus(self._header(order))
        return self._parts[order]

    def _scan(self, run: Run) -> float:
        """Bounds each order in turn and fits the promising ones. Returns a bound for all later."""
        effort, size = self._budget.effort, len(self._alphabet)
        scan = _core.OrderScan(run._codes, run._ends, size)
        allowed, tail = effort * max(_SCANNED, 8 * run.n), -math.inf
        for order in range(1, (self._pinned or limits.ORDER) + 1):
            report(f"chains of order {order}")
            allowed -= scan.active
            scan.deepen()
            if self._pinned and order < self._pinned:
                continue
            lead = min(self._own.values(), default=math.inf)
            self._bound(order, scan, _QUICK * effort)
            if self._evidence(order) < min(self._cost, lead + 64) + _ENOUGH:
                self._bound(order, scan, _CAREFUL * effort * min(scan.contexts, 16))
            if self._pinned or (self._own[order] < lead and self._is_small(order)):
                self._fit_order(order)
            if self._pinned:
                return math.inf
            # At any later order, the first symbol after each of these contexts is still a guess.
            begun = self._header(order) - scan.log2_starts
            tail = begun + scan.contexts * math.log2(size)
            if self._declared is None:
                tail = logsumexp([tail, begun - 1 + scan.contexts * math.log2(size + 1)])
            if tail > self._cost + _ENOUGH or allowed < 0:
                break
        return tail

    def _bound(self, order: int, scan: _core.OrderScan, work: float) -> None:
        begun = self._header(order) - scan.log2_starts
        self._states[order] = scan.contexts
        self._own[order] = begun - scan.log2_rows(math.ceil(work))
        if self._declared is None:
            every, plain = scan.log2_larger(math.ceil(work))
            self._larger[order] = begun - 1 - every, begun - 1 - plain

    def _is_small(self, order: int) -> bool:
        return self._states[order] <= min(_FITTED_STATES * self._budget.effort, limits.STATES / 4)

    def _is_wide(self, order: int) -> bool:
        """Whether the order's table has too many cells for the work that bounds its rows."""
        return self._states.get(order, 0) * len(self._alphabet) > _CELLS * self._budget.effort

    def _larger_cost(self, order: int, *, closely: bool = False) -> float:
        """A lower bound on the marginal cost of this order's chains on larger alphabets.

        A chain uses all its alphabet. So on a larger one, some row adds a symbol not seen there, or
        belongs to a state that nothing has followed yet.
        """
        every, plain = self._larger.get(order, (math.inf, math.inf))
        if closely and every < math.inf:
            counts = transitions(self._sample, order)
            reached = (suffix((*c, x), order) for c, row in counts.table.items() for x in row)
            if all(context in counts.table for context in reached):
                return logdiffexp(every, plain)
        return every

    def _evidence(self, order: int) -> float:
        return logsumexp([self._own[order], self._larger_cost(order)])

    def _weigh(self, tail: float) -> SearchResult:
        for order in sorted(self._states, key=self._own.__getitem__)[:3]:
            near = self._own[order] < self._cost + _ENOUGH
            if order not in self._parts and near and self._is_small(order):
                self._fit_order(order)
        best = min(self._parts, key=lambda order: (self._parts[order].cost, order))
        if not self._parts[best].candidates:
            return SearchResult(
                floor=-math.inf, rest=logsumexp([tail, *map(self._evidence, self._own)])
            )
        own = self._parts[best].cost
        if best and self._budget.weigh:
            least, most = self._fit(best).evidence()
            self._own[best] = max(self._own[best], self._header(best) + least)
            own = min(own, self._header(best) + most)
        lifts = self._lifts(best)

        parts = {}
        for order, cost in self._own.items():
            larger = self._larger_cost(order, closely=order == best or order in lifts)
            part = self._parts.get(order, SearchResult(floor=cost))
            if order in lifts:
                part = replace(part, floor=max(part.floor, logdiffexp(cost, lifts[order])))
            # A loose bound stands for chains that are not examined. Symbols that never show are of
            # no help, so a bound that puts the larger alphabets well ahead is loose.
            examined, rest = [cost], [part.rest]
            if order != best and self._is_wide(order):
                examined = [lifts.get(order, math.inf), *(c.marginal for c in part.candidates)]
                rest.append(cost)
            (examined if larger > logsumexp(examined) - _LOOSE else rest).append(larger)
            parts[order] = replace(
                part,
                floor=min(part.floor, larger),
                examined=logsumexp(examined),
                rest=logsumexp(rest),
            )
        first, *rivals = parts[best].candidates
        lifted = logsumexp(lifts.values())
        others = logdiffexp(
            logsumexp(p.examined for order, p in parts.items() if order != best), lifted
        )
        memory = f"the last {plural(best, 'symbol')}" if best > 1 else "the last symbol"
        description = f"the next symbol depends on {memory}" if best else "symbols are independent"
        first = first._replace(marginal=logsumexp([first.marginal, lifted]))
        parts[best] = replace(parts[best], candidates=[first, *rivals])
        whole = combine([*parts.values(), SearchResult(floor=tail, rest=tail)], self._budget.keep)
        structure = Structure(description, logsumexp([own, lifted]), others)
        return whole if self._pinned else replace(whole, structure=structure)

    def _lifts(self, best: int) -> dict[int, float]:
        """The cost of the best chain as a table of each higher order."""
        first, size = self._parts[best].candidates[0], len(self._alphabet)
        assert isinstance(first.model, MarkovChain)
        table, lifts = first.model._rows, {}
        if not set(first.model.outcomes()).issubset(self._alphabet):
            return {}
        row_bits = {state: bits(rows.row_prior(row, size)) for state, row in table.items()}
        for order in range(best + 1, max(self._own) + 1):
            if self._states[order] > _LIFTED_STATES or self._own[order] > first.cost + _ENOUGH:
                break
            counts = transitions(self._sample, order)
            try:
                states = graph.depths(table, counts.starts, best)
            except LimitError:
                break
            if not states:
                break
            moves = Transitions(order, counts.rows).at(best).table
            lifts[order] = (
                self._header(order)
                + start_bits(counts, size)
                + math.fsum(row_bits[suffix(state, best)] for state in states)
                - first.model._log2_table(moves)
            )
            if lifts[order] > first.cost + _NEGLIGIBLE:
                break  # the tables grow exponentially, and their mass shrinks faster still
        return lifts
