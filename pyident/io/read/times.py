"""Columns that say when each row happened: numbers, dates and times, or labels such as "day 3"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pyident.data import names
from pyident.io.read import arrow
from pyident.io.read.cells import is_missing_number, is_number, numbered
from pyident.io.read.columns import Column
from pyident.io.read.lines import SAMPLE
from pyident.io.read.request import Request
from pyident.io.read.table import Table
from pyident.support.arrays import Codes
from pyident.support.errors import InputError
from pyident.support.words import plural, quote

_ARROW_TYPES = pa.int64(), pa.float64(), pa.timestamp("ns"), pa.timestamp("ns", "UTC")
_DATES = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%Y %m", "%m %Y", ""),
    *("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y", "%b", "%B"),
)
_CLOCKS = ("%H:%M:%S", "%H:%M", "", "%H:%M:%S %f", "%I:%M %p", "%I:%M:%S %p")
_HALF_A_CENTURY = 50 * 365 * 24 * 3600
_PUNCTUATION = re.compile(r"[-/.,\s]+|(?<=\d)T(?=\d)")


def in_time_order(runs: Codes, times: list[Column], request: Request) -> NDArray[np.intp]:
    """The rows by run, and within a run by time. Rows of one time keep their order."""
    candidates = list(product(*map(_readings, times)))
    order, *others = (np.lexsort([*reversed(keys), runs]) for keys in candidates)
    if any(not np.array_equal(order, other) for other in others):
        column = max(times, key=lambda column: len(_readings(column)))
        raise column.refuse(
            column.sample[0],
            f"dates such as {quote(column.sample[0])} could start with the day or the month or"
            " the year, and the order depends on it: write them as in 2024-01-31",
        )
    tied = np.logical_and.reduce([np.diff(key[order]) == 0 for key in (runs, *candidates[0])])
    if times and tied.any():
        request.warn(
            f"The time of the row before comes again in {plural(int(tied.sum()), 'row')}, as on"
            f" line {times[0].cells.line(order[tied.argmax() + 1])}. There the order is as given."
        )
    return order


def note_disorder(table: Table, runs: Codes, unused: list[Column], request: Request) -> None:
    """Notes a column of times that goes back within a run, unless another one keeps its order."""
    head = table.part(slice(10 * SAMPLE))
    order = np.argsort(runs[: len(head)], kind="stable")
    within = np.diff(runs[order]) == 0
    positions = [column.position for column in unused]
    for means in names.means_trial, names.means_time:
        faults = []
        for column in (c for c in head.columns if c.position in positions and means(c.name)):
            with suppress(InputError):
                backs = [within & (np.diff(key[order]) < 0) for key in _readings(column)]
                faults.append((column, min(backs, key=np.count_nonzero)))
        if faults and all(back.any() for _, back in faults):
            column, back = faults[0]
            request.warn(
                f"{column} goes back on line {column.cells.line(order[back.argmax() + 1])}, within"
                f" a run, and the rows are read in the order given. --time {column} sorts them,"
                " and --by parts them into runs."
            )
        if faults:
            return


def _readings(column: Column) -> list[NDArray[Any]]:
    """A number for each row that rises with time, for each way to read the cells."""
    for kind in _ARROW_TYPES:
        with suppress(pa.ArrowInvalid):
            column.cells[:SAMPLE].texts.cast(kind)  # a failure is slow on many cells
            values = column.cells.texts.cast(kind)
            keys = arrow.to_numpy(values if kind == pa.float64() else values.cast(pa.int64()))
            if np.isfinite(keys).all():
                return [keys]
    cells = column.cells.distinct
    for cell in filter(is_missing_number, cells):
        raise column.refuse(cell, f"a time is missing in {column}: --drop-missing drops the row")
    if found := [np.array(keys)[column.cells.codes] for keys in _parsed(column)]:
        return found
    odd = (c for c in cells if not (numbered(c) or any(_time(c, date) for date in _DATES)))
    cell = next(odd, cells[-1])
    raise column.refuse(
        cell,
        f"{quote(cell)} in {column} cannot be put in order with the rest:"
        " give all times as numbers, or as in 2024-01-31 09:30",
    )


def _parsed(column: Column) -> Iterator[Sequence[Any]]:
    cells = column.cells.distinct
    labels = [label for cell in cells if (label := numbered(cell))]
    if all(map(is_number, cells)):
        yield [float(column.number(cell)) for cell in cells]
    elif len(labels) == len(cells) and len({stem for stem, _ in labels}) == 1:
        yield [number for _, number in labels]
    else:
        yield from filter(None, (_times(cells, date) for date in _DATES))


def _times(cells: list[str], date: str) -> list[float]:
    """The cells as seconds, or nothing unless all have this form of date, with any time of day."""
    if date == "%y %m %d" and "-" not in cells[0]:
        return []
    seconds = []
    for cell in cells:
        if (time := _time(cell, date)) is None:
            return []
        seconds.append(time.replace(tzinfo=time.tzinfo or UTC).timestamp())
    # Two digits of a year stand for 1969 to 2068, which may be wrong at either end.
    return [] if "%y" in date and max(seconds) - min(seconds) > _HALF_A_CENTURY else seconds


def _time(cell: str, date: str) -> datetime | None:
    if date == _DATES[0]:
        with suppress(ValueError):
            return datetime.fromisoformat(cell.upper().removesuffix(" UTC"))
    text = _PUNCTUATION.sub(" ", cell)
    for clock in _CLOCKS if ":" in cell else [""]:
        with suppress(ValueError):
            return datetime.strptime(text, f"{date} {clock}".strip())
    return None
