"""A model's expected counts beside the observed ones, for reports and plots."""

from typing import NamedTuple

import numpy as np

from pyident.base.model import Model
from pyident.base.pmf import Pmf
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome, in_order, sort_key
from pyident.data.transitions import Context
from pyident.verdict.distances import visited
from pyident.verdict.eprocess import likely_outcomes


class Cell(NamedTuple):
    context: Context
    outcome: Outcome
    row: Pmf | None
    probability: float
    observed: int
    expected: float


def compare(model: Model, data: Data) -> list[Cell]:
    """In sorted order: all that was seen, and what should have been."""
    cells = []
    for context, row, observed in sorted(visited(model, data), key=lambda v: sort_key(v.context)):
        likely = likely_outcomes(row, list(observed)) if row else []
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
