"""Whether the rows that a guess tells apart stay the same along a run, and between runs."""

import math

import numpy as np

from pyident import _core
from pyident.base.model import Model
from pyident.data.kinds import Run
from pyident.data.transitions import trace_cells
from pyident.forms import no_change
from pyident.forms.homogeneity import Homogeneity
from pyident.forms.series import Rows, Wholes, indices


def doubts(model: Model, run: Run, alpha: float) -> list[str]:
    """A sentence for each of stationarity and agreement between runs that the data refutes.

    Each symbol is tested given the model's context or state, whatever the probabilities there. If
    those fix its law, any sentence ever comes with probability at most ``alpha``. Steps in a hidden
    state, and a model that shows neither contexts nor states, are not tested.
    """
    if (strata := _strata(model, run)) is None:
        return []
    times, width, runs = indices(run), len(run.counts), len(run._ends)
    owners = np.repeat(np.arange(runs), np.diff(run._ends, prepend=0))
    keys, length = strata * np.int64(width) + run._codes, int(times.max()) + 1
    if not (tested := strata >= 0).all():
        keys, times, owners = keys[tested], times[tested], owners[tested]
    if not len(keys):
        return []
    cells, places = _distinct(keys)
    bar, found = -math.log2(alpha / min(runs, 2)), []
    series = Rows(places, times, cells // width, length, width)
    if no_change.evidence(series).low >= bar:
        near = no_change.best_split(series)
        found.append(f"The probabilities change along the run, near symbol {near:,}: try Segments.")
    if runs > 1:
        pairs, places = _distinct(owners * len(cells) + places)
        own = cells[pairs % len(cells)]
        columns = own // width, pairs // len(cells), own % width, np.bincount(places)
        table = Homogeneity(zip(*(column.tolist() for column in columns), strict=True))
        if table.evidence().low >= bar:
            found.append("The runs differ from each other: try compare.")
    return found


def _strata(model: Model, run: Run) -> Wholes | None:
    """The number of the row in which the model reads each symbol, or -1 if it shows none."""
    if model._memory == 0:
        return np.zeros(run.n, np.int32)
    if (order := model._memory) is not None:
        cells, trace = trace_cells(run, order)
        # Contexts that lead to one leaf of a tree share their row, as an object.
        rows = [model._row(context) if len(context) == order else None for context, _ in cells]
        numbers = {id(row): i for i, row in enumerate(rows) if row is not None}
        return np.array([numbers.get(id(row), -1) for row in rows])[trace]
    if (steps := model._trace(run)) is None or steps.states is None:
        return None
    return np.where(steps.states < len(steps.rows), steps.states, -1)


def _distinct(keys: Wholes) -> tuple[Wholes, Wholes]:
    """The distinct keys in rising order, and each key's place among them."""
    distinct, places = _core.encode_integers(keys, len(keys))
    cells, ranks = np.unique(distinct, return_inverse=True)
    return cells, ranks[places]
