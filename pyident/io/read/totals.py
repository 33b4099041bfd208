"""The row of a table that adds up the others."""

import math
from dataclasses import replace

from pyident.data import names
from pyident.io.read.cells import is_number, is_word
from pyident.io.read.lines import note_skipped
from pyident.io.read.request import Request, at_line
from pyident.io.read.table import Table
from pyident.io.read.values import read_counts
from pyident.support.words import quote

# From this total on, in units of what the counts share, a row seldom equals it by chance.
_LARGE = 50


def above_total(table: Table, request: Request) -> Table:
    """The table without its last row, if that alone starts with a word such as Total."""
    if request.totals is not None:
        return table.part(slice(-1)) if request.totals and len(table) > 1 else table
    cells = zip(table.columns, table.row(-1).items[0], strict=True)
    column, label = next(((c, cell) for c, cell in cells if cell), (table.columns[0], ""))
    if len(table) > 1 and names.means_total(label) and column.cells.count(label) == 1:
        return table.part(slice(-1))
    return table


def without_total(table: Table, request: Request) -> Table:
    """A table whose last column is counts, less a first or last row that is their total."""
    if request.totals is False:
        return table
    for index, rows in (-1, slice(-1)), (0, slice(1, None)):
        if len(table) > 1 and _is_total(table, index, rest := table.part(rows), request):
            note_skipped(request, "the total", table.row(index))
            table = rest
            break
    for column in table.columns[:-1]:
        if label := next(filter(names.means_total, column.cells.distinct), None):
            request.note(
                f"{quote(label)} on line {column.cells.line_of(label)} is read as an outcome:"
                " its count is not the sum of the others."
            )
    return table


def _is_total(table: Table, index: int, rest: Table, request: Request) -> bool:
    row = table.row(index)
    *labels, count = row.items[0]
    label = next(filter(None, labels), "")
    said = names.means_total(label) or (bool(request.totals) and index == -1)
    if not is_number(count):
        return said
    total = sum(read_counts(rest.columns[-1], replace(request, notes=[])))
    if table.columns[-1].number(count) != total:
        if said and index == -1:
            raise at_line(
                row.line(0),
                f"the total is given as {quote(count)}, but the counts above add up to {total:,}",
            )
        return False
    if said:
        return True
    if request.wants_corpus and not label and index == -1:
        raise at_line(
            row.line(0),
            "this could be the total or the count of the empty string:"
            " label it Total, or pass --totals or --no-totals",
        )
    if request.wants_corpus:
        return False
    if names.key(label) in ("all", "sum", "overall") and not rest.columns[0].is_numeric:
        return _is_margin(label, row.line(0), rest, total, request)
    # A word under a column of numbers is a total in any language.
    is_last_word = index == -1 and len(rest) > 1 and is_word(label)
    if names.may_mean_total(label) or (
        is_last_word and all(map(is_number, rest.columns[0].cells.distinct))
    ):
        return True
    if is_last_word:
        request.warn(
            f"{quote(label)} on line {row.line(0)} is read as an outcome, though its count is the"
            " sum of the others. If it is their total, pass --totals."
        )
    return False


def _is_margin(label: str, line: int, rest: Table, total: int, request: Request) -> bool:
    """Whether a label that could be an outcome, with the sum of the others, is their total."""
    counts = read_counts(rest.columns[-1], replace(request, notes=[]))
    large = total >= _LARGE * max(1, math.gcd(*counts))
    quantifiers = any(map(names.means_quantity, rest.columns[0].cells.distinct))
    if quantifiers and not large:
        request.warn(
            f"{quote(label)} on line {line} is read as an outcome, though its count is the sum of"
            " the others. If it is their total, pass --totals."
        )
        return False
    # pandas and R call their margins so.
    if not quantifiers and (large or label in ("All", "Sum", "SUM", "Overall")):
        return True
    raise at_line(
        line,
        f"{quote(label)} could be an outcome, or the total of the other counts:"
        " pass --no-totals or --totals",
    )
