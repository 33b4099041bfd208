"""The form of a Markov chain of one order, with free transition probabilities."""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from pyident.base.categorical import Categorical
from pyident.base.form import Estimate, Evidence, Form
from pyident.base.views import Visited
from pyident.data.kinds import Data, Run
from pyident.data.outcomes import show
from pyident.data.transitions import needs_order, suffix, transitions
from pyident.families.chains import graph
from pyident.families.chains.model import MarkovChain
from pyident.forms.beginnings import beginning
from pyident.forms.free import row_estimates
from pyident.forms.homogeneity import Homogeneity
from pyident.support.errors import LimitError
from pyident.support.information import logsumexp

# How much longer the contexts are that could show a longer memory, and each length's weight.
_LONGER = {1: 7 / 8, 2: 1 / 16, 4: 1 / 16}
_CONTEXTS = 20_000  # past so many, longer ones are left out, which only lowers the ratio
_ESTIMATED = 16  # states, the commonest first


class Order(Form):
    """The contexts that end in the same ``order`` symbols must all have one row.

    Only transitions are tested, and not how a run starts. So many short runs count as one long one.
    """

    def __init__(self, data: Run, order: int) -> None:
        super().__init__(data)
        self._order, symbols = order, len(data.counts)
        self.name = f"A Markov chain of order {order}" if order else "Independence of the symbols"
        self.size = float(symbols) ** min(order, 32) * (symbols - 1)

    @cached_property
    def _tests(self) -> dict[int, tuple[Homogeneity, Evidence]]:
        tests = {}
        with suppress(LimitError):
            for longer in _LONGER:
                table = transitions(self.data, self._order + longer).table
                test = Homogeneity(
                    (suffix(context, self._order), context, symbol, count)
                    for context, row in table.items()
                    if len(context) >= self._order
                    for symbol, count in row.items()
                )
                tests[longer] = test, test.evidence()
                if len(table) * len(self.data.counts) ** longer > _CONTEXTS:
                    break
        return tests

    def evidence(self, bar: float) -> Evidence:
        parts = [(math.log2(_LONGER[longer]), own) for longer, (_, own) in self._tests.items()]
        return Evidence(*(-logsumexp(-weight - own[i] for weight, own in parts) for i in (0, 1)))

    @cached_property
    def model(self) -> MarkovChain:
        """The chain of the frequencies. A state that nothing has followed repeats its symbol."""
        counts = transitions(self.data, self._order)
        table = {state: Categorical(row) for state, row in counts.rows.items()}
        waiting = [
            *counts.starts,
            *(t for s, row in table.items() for t in graph.successors(s, row)),
        ]
        for state in waiting:
            if state not in table:
                table[state] = Categorical({state[-1]: 1})
                waiting += graph.successors(state, table[state])
        return MarkovChain._of(table, Categorical(counts.starts))

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        rows, found = transitions(self.data, self._order).rows, dict[str, Estimate]()
        for state in sorted(rows, key=lambda state: -sum(rows[state].values()))[:_ESTIMATED]:
            found |= row_estimates(rows[state], alpha, " ".join(map(show, state)))
        return found

    def p_value(self) -> float | None:
        """Against the next order. It holds each context's count fixed, which is not quite exact."""
        return self._tests[1][0].p_value() if self._tests else None

    @property
    def has_history(self) -> bool:
        return True

    def earlier(self, share: float) -> Form | None:
        return next(iter(orders(beginning(self.data, share), self._order)), None)

    def visits(self) -> list[Visited]:
        if not self._tests:
            return super().visits()
        test, _ = max(self._tests.values(), key=lambda test: test[1].high)
        rows: Iterable[tuple[Any, Any]] = (
            row for own in test.strata.values() for row in own.items()
        )
        return [
            Visited(context, self.model._row_after(context), counts) for context, counts in rows
        ]


def orders(data: Data, order: int | None) -> list[Form]:
    """The pinned order, or else order 0, order 1, and those with at most sqrt(n) contexts.

    With more, too few symbols would follow each context for a test to mean anything.
    """
    if not isinstance(data, Run):
        raise needs_order()
    longest, symbols = int(np.diff(data._ends, prepend=0).max()), max(len(data.counts), 2)
    if order is not None:
        return [Order(data, order)] * (order < longest)
    most = max(int(math.log(min(data.n**0.5, _CONTEXTS) + 0.5, symbols)), 1)
    return [Order(data, k) for k in range(min(most + 1, max(longest - 1, 1)))]
