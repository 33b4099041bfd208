"""The best products of rows for a table, and bounds on all the others.

The rows of one structure are coded apart and see counts of their own. So its best member takes the
best of each row, and its evidence is at most the product of theirs.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from pyident import _core
from pyident.base.categorical import Categorical
from pyident.base.search import Budget, Candidate, SearchResult, ranked
from pyident.coding import rows
from pyident.families.tables.counts import Table
from pyident.families.tables.model import Cell, Factor, Factored, reached, split
from pyident.families.tables.structure import Clique, Structure
from pyident.support import limits
from pyident.support.information import logdiffexp, logsumexp

_FAR = 40  # bits behind the best, past which a structure is only bounded
_ROWS, _CELLS = 1500, 200_000  # that a search fits beyond its first structure, at effort 1
_MANY_ROWS = 8
_LARGE = 4096  # cells, past which a rival takes long to write out


class _Row(NamedTuple):
    """What is known of one visited row. The last two are lower bounds on pooled costs."""

    choices: list[tuple[Categorical, float]]
    floor: float
    evidence: float  # of all rows on the table's levels
    wider: float  # of the rows that add an unseen outcome, on any one set of further levels


class _Description(NamedTuple):
    cost: float
    structure: Structure
    swaps: dict[tuple[Clique, Cell], Categorical]  # the rows that are not the best


class Search:
    """One search of a table. If it is ``open``, members may have levels that were not seen."""

    def __init__(self, table: Table, budget: Budget, *, open: bool) -> None:
        keep = budget.keep if len(table.counts) <= _LARGE else min(budget.keep, 2)
        self._table, self._budget, self._open = table, replace(budget, keep=keep), open
        self._fits: dict[Clique, dict[Cell, _Row]] = {}
        self._known: dict[object, tuple[rows.Best, float, float]] = {}
        self._alphabet = cache(lambda new: list(itertools.product(*(table.levels[v] for v in new))))

    def run(
        self, structures: Sequence[Structure], code: Callable[[Structure], float]
    ) -> SearchResult:
        table, best = self._table, math.inf
        found: list[_Description] = []
        floors: list[float] = []
        examined: list[float] = []
        rest = []
        # All further levels together have e - 1 times the prior of none, for one variable.
        further = math.log2(math.expm1(table.width)) if self._open else -math.inf
        for structure in sorted(structures, key=table.score):
            least = code(structure) + table.kl_bits(structure)
            if least - max(further, 0) > best + _FAR or not self._affords(structure):
                rest.append(logsumexp([least, least - further]))
                continue
            fit = {(c, given): row for c in structure for given, row in self._fit(c).items()}
            own, floor = self._descriptions(structure, fit, least)
            found += own
            best = min(best, own[0].cost)
            evidence = math.fsum(row.evidence for row in fit.values())
            # A member with a further level adds an unseen outcome to some visited row.
            either = math.fsum(logsumexp([row.evidence, row.wider]) for row in fit.values())
            wider = least - further + logdiffexp(either, evidence)
            floors += floor, wider
            examined += least + evidence, wider
        if not found:
            raise limits.past(limits.OUTCOMES, "too many cells in a margin")
        candidates, floor = self._candidates(found)
        return SearchResult(
            candidates,
            min([floor, *floors, *rest]),
            logsumexp(examined),
            logsumexp(rest),
            min(map(table.kl_bits, structures)),
        )

    def _affords(self, structure: Structure) -> bool:
        table, effort = self._table, self._budget.effort
        if any(table.size(clique.new) > limits.OUTCOMES for clique in structure):
            return False
        cliques = {*self._fits, *structure}
        return not self._fits or (
            sum(table.margin(clique.given)[0] for clique in cliques) <= _ROWS * effort
            and len(cliques) * len(table.counts) <= _CELLS * effort
        )

    def _fit(self, clique: Clique) -> dict[Cell, _Row]:
        if clique not in self._fits:
            visited, alphabet = split(self._table.counts, clique), self._alphabet(clique.new)
            share = max(min(1, _MANY_ROWS / len(visited)), 1 / 64)
            budget = replace(self._budget, effort=self._budget.effort * share)
            self._fits[clique] = {}
            for given, counts in visited.items():
                if (key := (tuple(counts.values()), len(alphabet))) not in self._known:
                    self._known[key] = self._weighed(*key, budget)
                best, evidence, wider = self._known[key]
                choices, floor = rows.fit_row(counts, alphabet, best)
                self._fits[clique][given] = _Row(choices, floor, evidence, wider)
        return self._fits[clique]

    def _weighed(
        self, counts: Sequence[int], size: int, budget: Budget
    ) -> tuple[rows.Best, float, float]:
        supports = rows.subsets(size, len(counts))
        best = rows.best_rows(counts, supports, budget)
        cost, evidence, wider = best.rows[0][1], 0.0, math.inf
        if budget.weigh or self._open:
            evidence = rows.evidence(counts, supports, cost, budget.effort).least
        if self._open:
            # On any levels, the supports of one size have at most half the prior.
            halves = [-math.inf] + [-1.0] * (min(2 * len(counts), 2048) + 4)
            work = rows.evidence_work(len(counts), budget.effort)
            wider = -_core.row_evidence(counts, _core.Supports(halves, halves, 0, 0), cost, work)[1]
        return best, evidence, wider

    def _descriptions(
        self, structure: Structure, fit: dict[tuple[Clique, Cell], _Row], least: float
    ) -> tuple[list[_Description], float]:
        """The cheapest choices of the visited rows, and a floor for all other choices."""
        keep = self._budget.keep
        base = least + math.fsum(row.choices[0][1] for row in fit.values())
        steps = {at: r.choices[1][1] - r.choices[0][1] for at, r in fit.items() if r.choices[1:]}
        beam = [_Description(base, structure, {})]
        for at in heapq.nsmallest(keep, steps, steps.__getitem__):
            (_, first), *others = fit[at].choices
            beam += [
                _Description(cost + dearer - first, structure, {**swaps, at: row})
                for cost, _, swaps in beam
                for row, dearer in others
            ]
            beam = sorted(beam, key=lambda description: description.cost)[: keep + 1]
        gaps = [row.floor - row.choices[0][1] for row in fit.values()]
        doubt = sum(gap for gap in gaps if gap < 0)
        return beam[:keep], min([base + (doubt or min(gaps)), *(d.cost for d in beam[keep:])])

    def _candidates(self, found: list[_Description]) -> tuple[list[Candidate], float]:
        """The cheapest models, and a floor for the descriptions that are not among them."""
        keep, floor = self._budget.keep, math.inf
        candidates: list[Candidate] = []
        costs: dict[Factored, float] = {}
        for description in sorted(found, key=lambda description: description.cost):
            if len(costs) >= keep and description.cost >= sorted(costs.values())[keep - 1]:
                floor = min(floor, description.cost)
                break
            model, cost = self._model(description)
            if cost > description.cost:  # its unvisited rows could be filled in other ways
                floor = min(floor, description.cost)
            candidates.append(Candidate(model, cost, cost, "Tables"))
            costs[model] = min(cost, costs.get(model, math.inf))
        candidates = ranked(candidates)
        return candidates[:keep], min([floor, *(c.cost for c in candidates[keep:])])

    def _model(self, description: _Description) -> tuple[Factored, float]:
        """The model and its cost. A row that no observation used is the cheapest of all rows."""
        cost, structure, swaps = description
        factors: list[Factor] = []
        for clique in structure:
            fit, alphabet, factor = self._fits[clique], self._alphabet(clique.new), {}
            for given in reached(structure, factors):
                if given in fit:
                    factor[given] = swaps.get((clique, given), fit[given].choices[0][0])
                else:
                    size = min(1, len(alphabet), key=lambda k: rows.row_bits(len(alphabet), k, k))
                    factor[given] = Categorical._even(alphabet[:size])
                    cost += rows.row_bits(len(alphabet), size, size)
            factors.append(factor)
        return Factored(structure, factors, self._table.names), cost
