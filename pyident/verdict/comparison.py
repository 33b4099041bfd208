"""A model's expected counts beside the observed ones, for reports and plots."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pyident.base.views import Row, Visited
from pyident.data.outcomes import Outcome, in_order, sort_key
from pyident.data.transitions import Context


class Cell(NamedTuple):
    context: Context
    outcome: Outcome
    row: Row | None
    probability: float
    observed: int
    expected: float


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


def largest(cells: list[Cell], most: int) -> list[Cell]:
    """The cells with the largest counts, still in order."""
    places = sorted(range(len(cells)), key=lambda i: -max(cells[i].observed, cells[i].expected))
    return [cells[i] for i in sorted(places[:most])]
