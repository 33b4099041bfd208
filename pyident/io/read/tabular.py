"""Reading a table, as counts or as one observation a row. A list is a table of one column."""

from pyident.data.kinds import Corpus, Draws
from pyident.io.read import names, roles
from pyident.io.read.cells import is_number
from pyident.io.read.columns import Column, as_column, read_joint
from pyident.io.read.counts import (
    only_column,
    read_bare_counts,
    read_count_table,
    read_counts_across,
)
from pyident.io.read.lines import note_gaps, note_skipped
from pyident.io.read.request import Found, Request, listing
from pyident.io.read.strings import read_strings, settled
from pyident.io.read.table import Table
from pyident.io.read.totals import above_total
from pyident.io.read.trials import read_trials
from pyident.support.errors import InputError


def read_table(table: Table, request: Request) -> Found:
    if _lies_on_its_side(table, request):
        return read_counts_across(table, request)
    if request.kind == "counts" and _is_one_row_of_numbers(table):
        return read_bare_counts(as_column(table.row(0)), request)
    whole, table = table, above_total(table)
    chosen = table.select(request.columns)
    columns = table.columns if chosen else roles.without_row_numbers(table, request)
    if len(chosen) == 1 or (not chosen and len(columns) == 2 and columns[1].is_numeric):
        request = settled((chosen or columns)[0].cells, request)
    if counts := roles.find_counts(columns, chosen, request):
        values = [column for column in chosen if column is not counts]
        if values:
            request.offer(f"Each row is counted as often as {counts} says. --as draws ignores it.")
        values = values or roles.values_beside(counts, columns, request)
        # The counts are checked against their total, so that row is put back.
        by_position = {column.position: column for column in whole.columns}
        values = [by_position[column.position] for column in values]
        return read_count_table(values, by_position[counts.position], request)
    if table is not whole:
        note_skipped(request, "the total", whole.row(-1))
    if request.kind == "counts":
        return read_bare_counts(columns[0], request)
    return _read_observations(table, chosen or _observed(table, columns, request), request)


def _lies_on_its_side(table: Table, request: Request) -> bool:
    if request.wants_corpus and not table.header:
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


def _observed(table: Table, columns: list[Column], request: Request) -> list[Column]:
    if len(columns) == 1:
        return columns
    if request.wants_corpus:
        strings = only_column([column for column in columns if not column.is_numeric] or columns)
        request.note(f"Took {strings}, since the rest are numbers. --column picks another.")
        return [strings]
    if column := roles.only_observed(columns, request):
        return [column]
    if request.kind == "draws" and not table.header:
        return columns
    runs = "" if table.header else "; --header names them, and --as run reads lines as runs"
    raise InputError(
        f"there are several columns ({listing(table.columns)}):"
        f" pick one with --column, or several for joint outcomes{runs}"
    )


def _read_observations(table: Table, columns: list[Column], request: Request) -> Found:
    if len(columns) == 1:
        request = settled(columns[0].cells, request)
    if request.wants_corpus:
        note_gaps(request, columns[0].cells)
        strings, tokens = read_strings(only_column(columns).cells, request)
        return Found(Corpus(strings), f"one string of {tokens} a row, from {columns[0]}")
    outcomes = read_joint(columns, request)
    if len(table.columns) == 1:
        layout = "one value a line"
        _note_list(columns[0], request)
    else:
        layout = f"one value a row, from {listing(columns)}"
    if request.prefer == "sequences":
        request.offer("The values are read as one run. --as corpus reads each as a string.")
    if request.ordered:
        return read_trials(outcomes, layout, table, columns, request)
    request.offer("The values are read as independent draws. --as run uses their order.")
    return Found(Draws(outcomes)._named(column.name for column in columns), layout)


def _note_list(column: Column, request: Request) -> None:
    note_gaps(request, column.cells)
    could_count = column.never_repeats or names.means_count(column.name)
    if could_count and column.has_naturals and not request.ordered:
        request.offer("Each number is one observation. --as counts reads the numbers as counts.")
