"""A decomposable structure as a form: the test of its independences, and its estimates."""

import itertools
from functools import cached_property
from typing import Any

import numpy as np

from pyident.base.form import Estimate, Evidence, Form
from pyident.data.kinds import Data
from pyident.data.outcomes import show
from pyident.families.tables.counts import Table
from pyident.families.tables.model import Cell, Factored, projected, split
from pyident.families.tables.structure import Structure, Variables, title
from pyident.forms import intervals
from pyident.forms.beginnings import beginning, has_order
from pyident.forms.distance import distance
from pyident.forms.homogeneity import Homogeneity

_FEW = 12  # proportions; a form with more gives none


class TableForm(Form):
    """Given its separator, what a clique adds is independent of all the earlier variables."""

    def __init__(self, data: Data, table: Table, structure: Structure) -> None:
        super().__init__(data)
        self._table, self._structure = table, structure
        self.name, self.size = title(structure, table.names), table.parameters(structure)
        remarks = ["It allows any dependence, so no data can refute it."] * (len(structure) == 1)
        if self._is_two_by_two:
            self.estimates_hold = True
            first, second = (self._event((0,), (level,)) for level in table.levels[0])
            hit = self._event((1,), table.levels[1][:1])
            remarks.append(
                f"The odds ratio and the difference are of {hit}, for {first} against {second}."
            )
        self.remark = " ".join(remarks)

    @property
    def _is_two_by_two(self) -> bool:
        return list(map(len, self._table.levels)) == [2, 2]

    def _event(self, variables: Variables, values: Cell) -> str:
        pairs = zip(variables, values, strict=True)
        return ", ".join(f"{self._table.names[v]}={show(value)}" for v, value in pairs)

    @cached_property
    def _test(self) -> Homogeneity:
        cells: list[Any] = []
        counts, earlier = self._table.counts, self._structure[0].new
        for new, given in self._structure[1:]:
            strata = zip(itertools.repeat(new), projected(counts, given))
            rows, outcomes = projected(counts, earlier), projected(counts, new)
            cells += zip(strata, rows, outcomes, counts.values(), strict=True)
            earlier += new
        return Homogeneity(cells)

    def evidence(self, bar: float) -> Evidence:
        return self._test.evidence() if self._structure[1:] else Evidence(0, 0)

    def p_value(self) -> float | None:
        return self._test.p_value() if self._structure[1:] else None

    @cached_property
    def model(self) -> Factored:
        return Factored._fitted(self._structure, self._table.counts, self._table.names)

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        table, found = self._table, {}
        if self._is_two_by_two:
            groups = [
                [table.counts.get((a, b), 0) for b in table.levels[1]] for a in table.levels[0]
            ]
            first, second = ((group[0], sum(group)) for group in groups)
            if first[1] and second[1]:
                found["odds_ratio"] = intervals.odds_ratio(first, second, alpha)
                found["difference"] = intervals.difference(first, second, alpha)
        if self.size > _FEW:
            return found
        for clique in self._structure:
            for given, counts in split(table.counts, clique).items():
                condition = f" | {self._event(clique.given, given)}" * bool(given)
                values: list[Any] = list(counts)
                # Of two values, the second says no more than the first.
                for x in values[:1] if table.size(clique.new) == 2 else values:
                    share = intervals.proportion(counts[x], sum(counts.values()), alpha)
                    found[f"P({self._event(clique.new, x)}{condition})"] = share
        return found

    @property
    def has_history(self) -> bool:
        return has_order(self.data)

    def earlier(self, share: float) -> Form:
        data = beginning(self.data, share)
        table = Table(data.counts, self._table.levels, self._table.names)
        return TableForm(data, table, self._structure)

    def distance(self, alpha: float) -> float:
        table = self._table
        probabilities = np.exp2(self.model._log2(list(table.counts)))
        cells = min(table.size(tuple(range(table.width))), 8 * table.n)  # past that, it is 1 anyway
        return distance(list(table.counts.values()), probabilities, alpha, cells=cells)
