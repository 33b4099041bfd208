"""A model's expected counts beside the observed ones, for reports and plots."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pyident.base.views import Row, Visited
from pyident.data.kinds import Data, Draws
from pyident.data.outcomes import Outcome, in_order, show, sort_key
from pyident.data.transitions import Context
from pyident.support.words import printable, shorten


class Cell(NamedTuple):
    context: Context
    outcome: Outcome
    row: Row | None
    probability: float
    observed: int
    expected: float

    @property
    def residual(self) -> float:
        """Pearson's, which is infinite for a count that is impossible."""
        gap = self.observed - self.expected
        return gap / math.sqrt(self.expected) if self.expected else math.inf

    @property
    def label(self) -> str:
        before, outcome = " ".join(map(show, self.context)), show(self.outcome)
        return shorten(f"{before} → {outcome}" if before else outcome, 24)


def cells_of(visited: Iterable[Visited]) -> list[Cell]:
    """The cells that were seen or should have been, in sorted order."""
    cells = []
    for context, row, observed, _ in sorted(visited, key=lambda v: sort_key(v.context)):
        likely = row._likely(list(observed)) if row else []
        outcomes = in_order({*observed, *likely})
        masses = np.exp2(row._log2(outcomes)).tolist() if row else [0.0] * len(outcomes)
        visits = sum(observed.values())
        cells += [
            Cell(context, outcome, row, p, observed.get(outcome, 0), p * visits)
            for outcome, p in zip(outcomes, masses, strict=True)
            if outcome in observed or p * visits >= 0.5
        ]
    return cells


def variables_of(cells: list[Cell], data: Data) -> tuple[str, ...]:
    """The names of the variables, if the cells are those of a contingency table."""
    joint = [c.outcome for c in cells if isinstance(c.outcome, tuple) and not c.context]
    if type(data) is not Draws or len(joint) < len(cells) or len(set(map(len, joint))) != 1:
        return ()
    if (width := len(joint[0])) < 2 or any(isinstance(part, tuple) for part in joint[0]):
        return ()
    if len(set(filter(None, data._variables))) == len(data._variables) == width:
        return tuple(map(printable, data._variables))
    return tuple(f"variable {v + 1}" for v in range(width))


def largest(cells: list[Cell], most: int) -> list[Cell]:
    """The cells with the largest counts, still in order."""
    places = sorted(range(len(cells)), key=lambda i: -max(cells[i].observed, cells[i].expected))
    return [cells[i] for i in sorted(places[:most])]
