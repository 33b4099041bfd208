"""A table with one trial or event a row, as one run, or a run or string for each case."""

from dataclasses import replace

import numpy as np

from pyident.data import names
from pyident.io.read.columns import Column
from pyident.io.read.lines import joint_codes
from pyident.io.read.missing import present
from pyident.io.read.request import Found, Request, listing, no_data
from pyident.io.read.sequences import as_sequences
from pyident.io.read.spelling import label_codes
from pyident.io.read.table import Table
from pyident.io.read.times import in_time_order, note_disorder
from pyident.io.read.values import read_joint
from pyident.support.arrays import Codes
from pyident.support.errors import InputError


def as_event_log(table: Table, request: Request) -> Request:
    """The request with the flags for an event log, if the header names a case and an activity."""
    cases, activities, times = (
        [column.name for column in table.columns if means(column.name)]
        for means in (names.means_case, names.means_activity, names.means_time)
    )
    if request.columns or request.has_counts or request.kind == "draws" or len(activities) != 1:
        return request
    if request.by:
        return replace(request, columns=tuple(activities))
    if len(cases) != 1 or table.select(tuple(cases))[0].never_repeats:
        return request
    if any(names.means_count(c.name) or names.may_mean_count(c.name) for c in table.columns):
        return request
    if len(times) > 1 and not request.time:
        named = listing(table.select(tuple(times)))
        raise InputError(f"{named} could each give the order of the events: pick one with --time")
    kind = request.kind or ("run" if request.prefer == "run" else "corpus")
    if kind == "corpus":
        request.offer("Each case is read as complete. --as run reads it as cut off at any point.")
    time = request.time or tuple(times)
    return replace(request, kind=kind, columns=tuple(activities), by=tuple(cases), time=time)


def read_trials(table: Table, observed: list[Column], layout: str, request: Request) -> Found:
    """The rows in the order of ``--time``, parted by the columns that ``--by`` names."""
    by, times = table.select(request.by, "--by"), table.select(request.time, "--time")
    for flag, columns in ("--by", by), ("--time", times):
        if both := next(filter(observed.__contains__, columns), None):
            raise InputError(f"both --column and {flag} name {both}")
    if by or times:
        table = _placed(table, by, times, request)
        observed, by, times = map(table.same, (observed, by, times))
    for column in by:
        column.require_labels("run")
    runs = np.zeros(len(table), np.int32)
    if by:
        runs = _cases(by, request)
        layout += f"; a {'string' if request.wants_corpus else 'run'} for each {listing(by)}"
    unused = [column for column in table.columns if column not in (*observed, *by, *times)]
    _note_unused(unused, bool(by), request)
    if times:
        layout += f"; in the order of {listing(times)}"
    else:
        note_disorder(table, runs, unused, request)
    kept = present(observed, request)
    symbols = read_joint(Table(observed).part(kept).columns, request)
    if by or times:
        order = in_time_order(runs, times, request)
        symbols = symbols[(np.cumsum(kept) - 1)[order[kept[order]]]]
        runs, kept = runs[order], kept[order]
    return Found(as_sequences(symbols, runs, kept, request), layout)


def _cases(by: list[Column], request: Request) -> Codes:
    """For each row, the number of the run or string that it belongs to."""
    return joint_codes([label_codes(column.cells, request)[1] for column in by])


def _placed(table: Table, by: list[Column], times: list[Column], request: Request) -> Table:
    """With ``--drop-missing``, the rows whose place in a sequence is known."""
    kept = present([*by, *times], request)
    if kept.all():
        return table
    if by:
        cases = _cases(by, request)
        whole = ~np.isin(cases, cases[~kept])
        if not whole.any():
            raise no_data("every case has a row without a time")
        if (whole != kept).any():
            request.warn(
                "A case with a missing time is left out whole, since its order is unknown."
            )
            kept = whole
    request.note("Where a dropped row belongs is unknown, so a step may pass over it.")
    return table.part(kept)


def _note_unused(columns: list[Column], parted: bool, request: Request) -> None:
    for column in columns:
        if names.means_count(column.name):
            request.warn(f"Each row is one symbol, whatever its {column}.")
    for column in () if parted else columns:
        if names.means_source(column.name) and not column.never_repeats and not column.is_constant:
            request.warn(
                f"All rows are one run, whatever their {column}."
                f" --by {column} gives each a run of its own."
            )
            return
