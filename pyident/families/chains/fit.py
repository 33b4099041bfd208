"""The best chains of one order: the best row for each state, and the rows that those lead to."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.base.search import Budget, Candidate, SearchResult, ranked
from pyident.coding import rows
from pyident.coding.codes import bits
from pyident.data.outcomes import Outcome, sort_key
from pyident.data.transitions import Context, Counts, Transitions
from pyident.families.chains import graph
from pyident.families.chains.model import MarkovChain
from pyident.support import limits
from pyident.support.information import entropy_bits

_Choices = tuple[list[tuple[Categorical, float]], float]
_MANY_ROWS = 32


def start_bits(counts: Transitions, alphabet: int) -> float:
    """The code length of the runs' first symbols, which have no full context.

    Each is coded by the Krichevsky-Trofimov estimator, over the runs that began alike.
    """
    heads = list(counts.heads.values())
    if not heads:
        return 0
    flat = [count for head in heads for count in head.values()]
    base, ends = np.full(len(flat), -math.log2(alphabet)), np.cumsum([len(h) for h in heads])
    kl_bits = _core.dirichlet_kl_bits(flat, base, ends, [alphabet / 2])[0]
    return float(kl_bits) + sum(entropy_bits(head.values()) for head in heads)


class Fit:
    """The chains of one order.

    Costs here are the bits of the rows and of the data, with no entropy subtracted.
    """

    def __init__(self, counts: Transitions, alphabet: Sequence[Outcome], budget: Budget) -> None:
        self._counts, self._alphabet, self._keep = counts, alphabet, budget.keep
        self._uniform = Categorical._even(alphabet)
        self.fitted = sum(entropy_bits(row.values()) for row in counts.rows.values())
        self._starts = start_bits(counts, len(alphabet))
        share = max(min(1, _MANY_ROWS / max(len(counts.rows), 1)), 1 / 64)
        self._budget = replace(budget, effort=budget.effort * share, keep=min(budget.keep, 3))

    @property
    def least(self) -> float:
        """A quick lower bound on any chain's cost: a row takes one bit at least."""
        return self._starts + self.fitted + len(self._counts.rows) * (len(self._alphabet) > 1)

    @cached_property
    def _rows(self) -> dict[Context, Counts]:
        index = {symbol: i for i, symbol in enumerate(self._alphabet)}
        return {
            state: {symbol: row[symbol] for symbol in sorted(row, key=index.__getitem__)}
            for state, row in self._counts.rows.items()
        }

    @cached_property
    def _choices(self) -> dict[Context, _Choices]:
        return self._choose(full=False)

    def _choose(self, *, full: bool) -> dict[Context, _Choices]:
        known: dict[object, _Choices] = {}
        choices = {}
        for state, counts in self._rows.items():
            if (key := tuple(counts.items())) not in known:
                supports = rows.subsets(len(self._alphabet), len(counts))
                if full:
                    prior = [-math.inf] * (len(self._alphabet) - len(counts)) + [-1.0]
                    supports = _core.Supports(prior, prior, -math.inf, len(prior))
                best = rows.best_rows(list(counts.values()), supports, self._budget)
                known[key] = rows.fit_row(counts, self._alphabet, best)
            choices[state] = known[key]
        return choices

    def evidence(self) -> tuple[float, float]:
        """Lower and upper bounds on the marginal cost of all chains of this order."""
        known: dict[object, rows.Evidence] = {}
        least = most = self._starts + self.fitted
        for state, counts in self._rows.items():
            if (key := tuple(sorted(counts.values()))) not in known:
                supports = rows.subsets(len(self._alphabet), len(key))
                best = self._choices[state][0][0][1]
                known[key] = rows.evidence(key, supports, best, self._budget.effort)
            least, most = least + known[key].least, most + known[key].most
        return least, most

    def result(self, *, ergodic: bool, lifts: bool) -> SearchResult:
        """The best chains. ``lifts`` says whether a table that has a lower order is a member."""
        choices = self._choices
        best = {state: found[0] for state, (found, _) in choices.items()}
        base = self._cost(best)
        swaps = sorted(
            (
                (row[1] - best[state][1], state, row)
                for state in best
                for row in choices[state][0][1:]
            ),
            key=lambda swap: swap[0],
        )
        tried = self._keep - 1 if len(best) <= 4096 else 1
        gaps = [floor - best[state][1] for state, (_, floor) in choices.items()]
        steps = [swap[0] for swap in swaps]
        # Any other chain has a row that is not listed, a swap that is not tried, or two swaps.
        others = [*gaps, *steps[tried : tried + 1], *([sum(steps[:2])] if steps[1:] else [])]
        doubt = sum(gap for gap in gaps if gap < 0)
        floor = base + (doubt or min(others, default=math.inf))

        picks = [best, *({**best, state: row} for _, state, row in swaps[:tried])]
        narrow = {
            state: next(
                (r for r in found if len(r[0]._weights) == len(self._rows[state])), found[0]
            )
            for state, (found, _) in choices.items()
        }
        candidates = []
        for pick in picks if narrow in picks else [*picks, narrow]:
            cost = self._cost(pick)
            for table, more in self._completions({s: row for s, (row, _) in pick.items()}):
                if len(table) > len(pick):  # it could be completed in other ways
                    floor = min(floor, cost + self._least_row)
                if (lifts or graph.lowered(table) is None) and (
                    not ergodic or graph.is_ergodic(table)
                ):
                    candidates.append(self._candidate(table, cost + more))
        if ergodic and not candidates:
            wide = {state: found[0] for state, (found, _) in self._choose(full=True).items()}
            full = self._filled({s: row for s, (row, _) in wide.items()}, limits.STATES, True)
            if full and (lifts or graph.lowered(full) is None):
                candidates.append(self._candidate(full, self._cost(wide) + self._unvisited(full)))
        return SearchResult(ranked(candidates), floor)

    def _cost(self, pick: dict[Context, tuple[Categorical, float]]) -> float:
        return self._starts + self.fitted + math.fsum(cost for _, cost in pick.values())

    @cached_property
    def _least_row(self) -> float:
        size = len(self._alphabet)
        return min(bits(rows.shape_prior(size, used, used)) for used in (1, size))

    def _unvisited(self, table: graph.Table) -> float:
        added = (row for state, row in table.items() if state not in self._rows)
        return math.fsum(bits(rows.row_prior(row, len(self._alphabet))) for row in added)

    def _completions(self, table: graph.Table) -> Iterator[tuple[graph.Table, float]]:
        """The table with unvisited states filled by certain moves or uniformly, and their bits."""
        for uniform in False, True:
            filled = self._filled(
                table, 2 * len(table) + 256 if uniform else limits.STATES, uniform
            )
            if filled:
                yield filled, self._unvisited(filled)
                if len(filled) == len(table) or len(self._alphabet) == 1:
                    return
            elif not uniform:
                raise limits.past(limits.STATES, "too many states in a chain")

    def _filled(self, visited: graph.Table, most: int, uniform: bool) -> graph.Table | None:
        table = dict(visited)
        queue = [*self._roots, *(t for s, row in table.items() for t in graph.successors(s, row))]
        for state in queue:
            if state not in table:
                known = (x for x in self._alphabet if (*state, x)[1:] in table)
                row = self._uniform if uniform else Categorical._of({next(known, state[-1]): 1})
                table[state] = row
                queue += graph.successors(state, row)
                if len(table) > most:
                    return None
        return table

    @cached_property
    def _short(self) -> dict[Context, int]:
        """The runs that end before their first state, unless a longer one begins with them."""
        counts = self._counts
        begun = (((*head, x), n) for head, row in counts.heads.items() for x, n in row.items())
        return {run: n for run, n in begun if len(run) < counts.order and run not in counts.table}

    @cached_property
    def _roots(self) -> dict[Context, int]:
        """The first states with their counts. A short run gets a visited state if one suits it."""
        order, roots = self._counts.order, dict(self._counts.starts)
        lengths = set(map(len, self._short))
        visited = {state[:length]: state for state in self._rows for length in lengths}
        for run, count in self._short.items():
            roots[visited.get(run, run + run[-1:] * (order - len(run)))] = count
        return roots

    def _candidate(self, table: graph.Table, cost: float) -> Candidate:
        if self._short and sum(self._roots.values()) == 1:
            # The rest of the first state is no part of the data, so the chain must name it.
            (run,) = self._short
            alike = sum(state[: len(run)] == run for state in graph.source(table))
            unnamed = self._counts.order - len(run)
            cost += unnamed * math.log2(len(self._alphabet)) - math.log2(alike)
        return Candidate(MarkovChain._of(table, self._start(table)), cost, cost, "MarkovChains")

    def _start(self, table: graph.Table) -> Categorical | None:
        """A fitted start if several runs show that it beats the default, and otherwise None."""
        roots = self._roots
        if (runs := sum(roots.values())) == 1:
            return None
        source = graph.source(table)
        if source.issuperset(roots) and runs * math.log2(len(source)) <= self._starts + 1:
            return None
        return self._fitted_start

    @cached_property
    def _fitted_start(self) -> Categorical:
        states = sorted(self._roots, key=sort_key)
        supports = _core.Supports([0.0], [0.0], -math.inf, 0)
        best = rows.best_rows([self._roots[s] for s in states], supports, self._budget)
        return rows.named_row(states, [], best.rows[0][0])
