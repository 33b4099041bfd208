"""Reading a table, as counts or as one observation a row. A list is a table of one column."""

from pyident.data import names
from pyident.data.kinds import Corpus, Draws
from pyident.io.read import crosstabs, design, roles
from pyident.io.read.cells import is_number
from pyident.io.read.columns import Column, as_column
from pyident.io.read.counts import (
    only_column,
    read_bare_counts,
    read_count_table,
    read_counts_across,
)
from pyident.io.read.headers import series
from pyident.io.read.lines import note_gaps, note_skipped
from pyident.io.read.missing import complete, present
from pyident.io.read.request import Found, Request, listing
from pyident.io.read.strings import read_strings, settled
from pyident.io.read.table import Table
from pyident.io.read.totals import above_total
from pyident.io.read.trials import as_event_log, read_trials
from pyident.io.read.values import read_joint
from pyident.io.read.wide import find_steps, read_wide
from pyident.support.errors import InputError


def read_table(table: Table, request: Request) -> Found:
    if _lies_on_its_side(table, request):
        return read_counts_across(table, request)
    if request.kind == "counts" and _is_one_row_of_numbers(table):
        return read_bare_counts(as_column(table.row(0)), request)
    if long := crosstabs.in_long_form(table, request):
        *values, counts = long.columns
        data, _ = read_count_table(long.select(request.columns) or values, counts, request)
        return Found(data, "a cross-tabulation")
    request = as_event_log(table, request)
    if steps := find_steps(table, request):
        return read_wide(table, steps, request)
    whole, table = table, above_total(table, request)
    chosen = table.select(request.columns)
    if found := _read_counts(whole, table, chosen, request):
        return found
    if table is not whole:
        note_skipped(request, "the total", whole.row(-1))
    if request.kind == "counts":
        column = design.without_row_numbers(table, request)[0]
        return read_bare_counts(column.part(present([column], request)), request)
    return _read_observations(table, chosen or _observed(table, request), request)


def _read_counts(
    whole: Table, table: Table, chosen: list[Column], request: Request
) -> Found | None:
    """The table as values and their counts, if it is one. ``table`` lacks the row of totals."""
    if request.by or request.time or (chosen and request.kind == "run"):
        roles.refuse_counts_in_order(table, request)
        return None
    columns = table.columns if chosen else design.without_row_numbers(table, request)
    if request.count is not None:
        (counts,) = table.select((request.count,), "--count")
        if counts in chosen:
            raise InputError(f"both --column and --count name {counts}")
        if columns == [counts]:
            return read_bare_counts(counts.part(present([counts], request)), request)
    else:
        if len(chosen) == 1 or (not chosen and len(columns) == 2 and columns[1].is_numeric):
            request = settled((chosen or columns)[0].cells, request)
        if (found := roles.find_counts(columns, chosen, request)) is None:
            return None
        counts = found
    values = [column for column in chosen if column is not counts]
    if values and request.count is None:
        request.offer(f"Each row is counted as often as {counts} says. --as draws ignores it.")
    values = values or roles.values_beside(counts, columns, request)
    # The counts are checked against their total, so that row is put back.
    return read_count_table(whole.same(values), whole.same([counts])[0], request)


def _lies_on_its_side(table: Table, request: Request) -> bool:
    if request.wants_corpus and not table.header:
        return False
    if request.by or request.time or request.count is not None:
        return False
    if request.columns or len(table.columns) < 2 or len(table) != (1 if table.header else 2):
        return False
    last = table.row(-1).items[0]
    if not all(map(is_number, last[1:])):
        return False
    if table.header:
        return is_number(last[0]) and not any(names.means_count(c.name) for c in table.columns)
    first = table.row(0).items[0]
    said = request.kind == "counts" or names.means_count(last[0])
    return said and len(first) > 2 and len(set(first)) == len(first) and is_number(first[1])


def _is_one_row_of_numbers(table: Table) -> bool:
    return len(table) == 1 and not table.header and all(map(is_number, table.row(0).items[0]))


def _observed(table: Table, request: Request) -> list[Column]:
    keys = [*table.select(request.by, "--by"), *table.select(request.time, "--time")]
    columns = table.columns if keys else design.without_row_numbers(table, request)
    columns = [column for column in columns if column not in keys]
    if keys and len(columns) != 1:
        flag = "--by" if request.by else "--time"
        raise InputError(f"{flag} needs --column, to name the column of symbols")
    if len(columns) == 1:
        return columns
    if request.wants_corpus:
        strings = only_column([column for column in columns if not column.is_numeric] or columns)
        request.note(f"Took {strings}, since the rest are numbers. --column picks another.")
        return [strings]
    wide = bool(series(tuple(column.name for column in columns)))
    if not wide and (column := design.only_observed(columns, request)):
        return [column]
    if request.kind == "draws" and not table.header:
        return columns
    other = ""
    if not table.header:
        other = "; --header names them, and --as run reads lines as runs"
    elif wide and not request.ordered:
        other = "; --as run reads each row as a run"
    if crosstabs.has_the_shape(table):
        other += "; --as counts reads a cross-tabulation"
    if request.ordered and table.columns[0].never_repeats:
        other += "; --by 1 reads each row as a run with that name"
    raise InputError(
        f"there are several columns ({listing(table.columns)}):"
        f" pick one with --column, or several for joint outcomes{other}"
    )


def _read_observations(table: Table, columns: list[Column], request: Request) -> Found:
    if len(columns) == 1:
        request = settled(columns[0].cells, request)
    if len(table.columns) == 1:
        layout = "one value a line"
    else:
        layout = f"one value a row, from {listing(columns)}"
    if request.wants_corpus and not request.by:
        if request.time:
            raise InputError("--time needs --by, to say which rows make one string")
        note_gaps(request, columns[0].cells)
        column = only_column(columns)
        strings, tokens = read_strings(column.cells[present([column], request)], request)
        return Found(Corpus(strings), f"one string of {tokens} a row, from {column}")
    if len(table.columns) == 1:
        _note_list(columns[0], request)
    if request.prefer == "sequences":
        request.offer("The values are read as one run. --as corpus reads each as a string.")
    if request.ordered or request.by:
        return read_trials(table, columns, layout, request)
    outcomes = read_joint(complete(Table(columns), columns, request).columns, request)
    request.offer("The values are read as independent draws. --as run uses their order.")
    return Found(Draws(outcomes)._named(column.name for column in columns), layout)


def _note_list(column: Column, request: Request) -> None:
    note_gaps(request, column.cells)
    could_count = column.never_repeats or names.means_count(column.name)
    if could_count and column.has_naturals and not request.ordered:
        request.offer("Each number is one observation. --as counts reads the numbers as counts.")
