"""The counts of a stream at one moment, as the tests of the theorems read them."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from pyident import _core
from pyident.base.measure import Measure
from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.data.encoding import Symbols
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context, Counts, suffix
from pyident.support.steps import Steps, finish


def can_walk(row: Pmf, seen: Iterable[Outcome]) -> bool:
    """Whether unseen outcomes are tested. The first one seen decides, so the answer stays."""
    return row._lists(itertools.islice(seen, 1))


@dataclass(frozen=True)
class Snapshot:
    """The counts after n observations, by context."""

    n: int
    rows: dict[Context, Counts]  # for every state seen, even if nothing has followed it yet
    origins: dict[Context, tuple[Context, Outcome]]  # how each context was first reached

    def row(self, model: Model, state: Context) -> Steps[Pmf | None]:
        """What the model says follows the state; None if it lacks the state."""
        if (order := model._memory) is not None:
            return cast(Pmf, model._row(suffix(state, order))) if order <= len(state) else None
        assert isinstance(model, Measure)
        # A chain given as a bare measure need not be able to start here, so follow the data's way.
        return (yield from model._after(state)) or (yield from model._after(self._path(state)))

    def _path(self, context: Context) -> Context:
        backward = []
        while context:
            context, symbol = self.origins[context]
            backward.append(symbol)
        return tuple(reversed(backward))


class Layout:
    """What the numbers of a tally's states and cells stand for. It grows with the tally."""

    def __init__(self, tally: _core.Tally, symbols: Symbols) -> None:
        self.tally, self._symbols = tally, symbols
        self.contexts: list[Context] = [()]
        self.successors: list[dict[Outcome, int]] = [{}]  # by state, each with its cell
        self.cells: list[tuple[int, Outcome]] = []
        self._latest = Snapshot(0, {}, {})

    def catch_up(self) -> None:
        for cell in range(len(self.cells), self.tally.size[1]):
            state, code, target = self.tally.cell(cell)
            context, outcome = self.contexts[state], self._symbols.outcomes[code]
            self.cells.append((state, outcome))
            self.successors[state][outcome] = cell
            if target == len(self.contexts):
                self.contexts.append(suffix((*context, outcome), self.tally.order))
                self.successors.append({})
                self._latest.origins[self.contexts[target]] = context, outcome

    def is_full(self, state: int) -> bool:
        """Whether the state's context has the full length, which it lacks early in a run."""
        return len(self.contexts[state]) == self.tally.order

    def row(self, model: Model, state: int) -> Pmf | None:
        return finish(self._latest.row(model, self.contexts[state]))

    def snapshot(self) -> Snapshot:
        if self._latest.n != self.tally.n:
            self.catch_up()
            counts = self.tally.counts.tolist()
            rows = {
                self.contexts[state]: {outcome: counts[cell] for outcome, cell in cells.items()}
                for state, cells in enumerate(self.successors)
                if self.is_full(state)
            }
            # An origin never changes, so the snapshots can share them.
            self._latest = Snapshot(self.tally.n, rows, self._latest.origins)
        return self._latest
