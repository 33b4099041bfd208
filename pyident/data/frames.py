"""What the containers of other libraries hold: observations, or outcomes and their counts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyident.data import names
from pyident.data.outcomes import Outcome, as_outcome, is_natural
from pyident.support.errors import InputError

_FEW = 100  # rows; a longer column that is sorted and called "count" is likely observations


def is_pandas(values: Any) -> bool:
    return hasattr(values, "value_counts") and hasattr(values, "iloc")


def is_series(values: Any) -> bool:
    return is_pandas(values) and values.ndim == 1


def is_tensor(values: Any) -> bool:
    return hasattr(values, "detach") and hasattr(values, "numpy")


def as_array(values: Any) -> Any:
    """A tensor, a series or a data frame as a NumPy array; anything else unchanged."""
    if is_tensor(values):
        return values.numpy(force=True)
    if type(values).__module__.startswith("pyarrow"):
        return np.asarray(values)
    return values.to_numpy() if hasattr(values, "to_numpy") else values


def variables(values: Any) -> tuple[str, ...]:
    """The names of the parts of a joint outcome, where a frame or a series gives them."""
    if is_crosstab(values):
        found = [*values.index.names, *values.columns.names]
    elif is_series(values):
        found = values.index.names
    else:
        found = getattr(values, "column_names", getattr(values, "columns", ()))
    return tuple(name if isinstance(name, str) else "" for name in found)


def as_counts(values: Any) -> Any:
    """The counts from ``value_counts``, ``crosstab`` or ``unique``; anything else unchanged."""
    if is_crosstab(values):
        return _counts_in_crosstab(values)
    if is_tally(values):
        outcomes, counts = (as_array(part).tolist() for part in values)
        return dict(zip(map(as_outcome, outcomes), counts, strict=True))
    return _counts_in_series(values) if is_series(values) else values


def is_tally(values: Any) -> bool:
    """Whether this is what ``unique(..., return_counts=True)`` gives: sorted values, and counts."""
    if not isinstance(values, tuple) or len(values) != 2:
        return False
    if not all(isinstance(part, np.ndarray) or is_tensor(part) for part in values):
        return False
    outcomes, counts = map(as_array, values)
    if counts.ndim != 1 or counts.dtype.kind not in "iu" or outcomes.shape[:1] != counts.shape:
        return False
    if outcomes.dtype.kind == "O":
        outcomes = outcomes.astype(str)
    return bool((counts > 0).all() and np.array_equal(np.unique(outcomes, axis=0), outcomes))


def is_crosstab(values: Any) -> bool:
    """Whether a pandas frame has whole numbers and a variable on each side.

    A pivot with a row for each individual, or a column for each trial, holds observations.
    """
    if not is_pandas(values) or values.ndim != 2:
        return False
    sides = [*values.index.names, *values.columns.names]
    if None in sides or any(kind.kind not in "iu" for kind in values.dtypes):
        return False
    return not any(names.means_person(x) or names.means_step(x) for x in map(str, sides))


def _counts_in_crosstab(frame: Any) -> dict[Outcome, int]:
    def parts(label: Any) -> tuple[Any, ...]:
        return label if isinstance(label, tuple) else (label,)

    for _ in "rows", "columns":
        margin = len(frame) > 1 and names.may_mean_total(str(parts(frame.index[-1])[0]))
        if margin and (frame.iloc[:-1].sum() == frame.iloc[-1]).all():
            frame = frame.iloc[:-1]
        frame = frame.T
    return {
        (*parts(row), *parts(column)): count
        for row, counts in zip(frame.index, frame.to_numpy().tolist(), strict=True)
        for column, count in zip(frame.columns, counts, strict=True)
    }


def _counts_in_series(values: Any) -> Any:
    """A Series that could hold counts or observations, as one indexed by names, is refused."""
    if values.dtype.kind not in "iuf":
        return values
    index = values.index
    # Unnamed whole numbers in the index may be the row numbers of a column called "count".
    if values.name == "count" and (any(index.names) or index.dtype.kind not in "iu"):
        single = hasattr(index, "levels") and index.nlevels == 1
        return {key[0] if single else key: n for key, n in values.to_dict().items()}
    ranked = values.is_monotonic_decreasing and len(values) <= _FEW and values.min() > 0
    if values.name == "count" and type(index).__name__ != "RangeIndex" and ranked:
        return values.to_dict()
    grouped = values.name is None and values.index.name is not None  # as by groupby(...).size()
    if values.name == "count" or values.index.dtype.kind == "O" or grouped:
        raise InputError(
            "this Series could hold counts or observations:"
            " pass series.to_dict() for counts, or series.to_numpy() for observations"
        )
    return values


def refuse_table_of_counts(rows: Any, counts: Mapping[Outcome, int]) -> None:
    """Refuses rows such as ("round", 5474), which would pass for joint outcomes seen once each."""
    tuples = [row for row in counts if isinstance(row, tuple) and row and is_natural(row[-1])]
    if len({row[:-1] for row in tuples}) == sum(counts.values()) > 1:
        name = "".join(variables(rows)[-1:])
        if names.means_count(name) or isinstance(tuples[0][0], str):
            raise InputError(
                "these rows look like outcomes and their counts: pass a mapping, as in dict(rows),"
                " or give a data frame to pyident.read"
            )
