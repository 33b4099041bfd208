"""Cross-tabulations: a row for each value of one variable, and a column for each of another."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pyident.data import names
from pyident.io.read.cells import is_digits, is_number, is_void
from pyident.io.read.columns import Column
from pyident.io.read.lines import Lines
from pyident.io.read.request import Request, at_line
from pyident.io.read.table import Table
from pyident.io.read.values import read_counts
from pyident.support import limits

# With more rows than this, the row names are likely individuals, and the cells measurements.
_FEW = 20


def has_the_shape(table: Table) -> bool:
    """Whether the table is labelled on two sides, with whole numbers in its cells."""
    labels, *cells = table.columns
    if not table.header or len(cells) < 2 or len(table) < 2 or not labels.never_repeats:
        return False
    return all(
        all(is_number(cell) or is_void(cell) for cell in column.sample) and not column.has_fractions
        for column in cells
    ) and _are_levels([column.name for column in cells])


def _are_levels(titles: list[str]) -> bool:
    """Whether the names can be values of one variable, and not names of counts or measurements."""
    if names.means_total(titles[-1]):
        titles = titles[:-1]
    if "y" in map(names.key, titles) or all(len(title) == 1 for title in titles):
        return True
    others = names.means_count, names.may_mean_count, names.means_derived, names.means_measurement
    return not any(means(title) for title in titles for means in others)


def in_long_form(table: Table, request: Request) -> Table | None:
    """A cross-tabulation as two columns of values and one of counts; None for any other table."""
    if request.count or request.time or request.kind not in (None, "counts", "draws"):
        return None
    if not has_the_shape(table) or len(table) * len(table.columns) > 2 * limits.OUTCOMES:
        return None
    labels, *cells = table.columns
    variables = [name.strip() for name in re.split(r"[/\\]", labels.name, maxsplit=1)]
    if not set(map(names.key, request.columns)) <= set(map(names.key, variables)):
        return None
    if request.columns and len(variables) < 2:
        return None
    margins = _may_be_margins(labels, cells, request)
    if request.kind != "counts" and not (all(margins) or _corner_says_so(table, variables)):
        return None
    if any(margins):  # a pivot table leaves its zeros out, and its totals check that
        cells = [replace(c, cells=c.cells.apply(lambda x: "0" if is_void(x) else x)) for c in cells]
    counts = np.array([read_counts(column, request) for column in cells], object)
    if margins[0] and _is_margin(counts.T, labels.cells.text(-1), labels.cells.line(-1), request):
        labels, *cells = Table([labels, *cells]).part(slice(-1)).columns
        counts = counts[:, :-1]
    assert table.header is not None
    if margins[1] and _is_margin(counts, cells[-1].name, table.header.line(0), request):
        cells.pop()
    if request.kind is None and not all(margins):
        (request.note if labels.name else request.warn)(
            "The cells are read as counts of the rows' and the columns' values together."
            " If they are measurements, pick one column with --column."
        )
    rows = labels.cells[np.tile(np.arange(len(labels.cells)), len(cells))]
    levels = Lines.of(rows.numbers, [c.name for c in cells for _ in range(len(labels.cells))])
    amounts = Lines(rows.numbers, pa.concat_arrays([column.cells.texts for column in cells]))
    titles = variables[0] or "row", "".join(variables[1:]) or "column", "count"
    columns = zip((rows, levels, amounts), (1, 2, 3), titles, strict=True)
    return table.only([Column(*column) for column in columns])


def _may_be_margins(labels: Column, cells: list[Column], request: Request) -> list[bool]:
    """Whether the last row and the last column may be totals, in any language."""
    sides = labels.cells.items, [column.name for column in cells]
    if request.totals is not None:
        return [request.totals] * 2
    if sides[0][-1] == sides[1][-1] and min(map(len, sides)) > 2:
        counts = np.array([[x if is_digits(x) else 0 for x in c.cells.items] for c in cells], float)
        if _adds_up(counts) and _adds_up(counts.T):
            return [True, True]
    return [
        names.means_total(side[-1])
        or (names.may_mean_total(side[-1]) and not any(map(names.means_quantity, side)))
        for side in sides
    ]


def _adds_up(counts: np.ndarray) -> bool:
    return bool((counts[:-1].sum(axis=0) == counts[-1]).all())


def _corner_says_so(table: Table, variables: list[str]) -> bool:
    """Whether the corner names two variables, or is empty above a few words."""
    labels = table.columns[0]
    if len(variables) == 2:
        return all(variables)
    named = not (labels.is_numeric or labels.are_codes)
    return not labels.name and named and len(table) <= _FEW


def _is_margin(counts: np.ndarray, label: str, line: int, request: Request) -> bool:
    """Whether the last row of ``counts``, which has this label, adds up the others."""
    if adds_up := _adds_up(counts):
        request.note(f'Skipped "{label}" as the totals. --no-totals reads it as a value.')
    elif names.means_total(label):
        raise at_line(line, f'the counts do not add up to those under "{label}"')
    return adds_up
