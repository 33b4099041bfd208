"""Cross-tabulations: a row for each value of one variable, and a column for each of another."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from pyident.data import names
from pyident.io.read.cells import is_number, is_void
from pyident.io.read.columns import Column, read_counts
from pyident.io.read.lines import Lines
from pyident.io.read.request import Request, at_line
from pyident.io.read.table import Table
from pyident.support import limits

# With more rows than this, the row names are likely individuals, and the cells measurements.
_FEW = 20


def has_the_shape(table: Table) -> bool:
    """Whether the table is labelled on two sides, with whole numbers in its cells."""
    labels, *cells = table.columns
    if not table.header or len(cells) < 2 or len(table) < 2 or not labels.never_repeats:
        return False
    *inner, last = (column.name for column in cells)
    named = any(map(_is_no_level, [*inner, "" if names.means_total(last) else last]))
    return not named and all(
        all(is_number(cell) or is_void(cell) for cell in column.sample) and not column.has_fractions
        for column in cells
    )


def _is_no_level(name: str) -> bool:
    return names.means_count(name) or names.means_derived(name) or name in ("n", "N")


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
    margins = [
        request.totals is not False and names.may_mean_total(label)
        for label in (labels.cells.text(-1), cells[-1].name)
    ]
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
    request.offer(
        "The cells are read as counts of the rows' and the columns' values together."
        " --column reads one column as observations."
    )
    rows = labels.cells[np.tile(np.arange(len(labels.cells)), len(cells))]
    levels = Lines.of(rows.numbers, [c.name for c in cells for _ in range(len(labels.cells))])
    amounts = Lines(rows.numbers, pa.concat_arrays([column.cells.texts for column in cells]))
    titles = variables[0], "".join(variables[1:]), "count"
    columns = zip((rows, levels, amounts), (1, 2, 3), titles, strict=True)
    return Table([Column(*column) for column in columns], table.header)


def _corner_says_so(table: Table, variables: list[str]) -> bool:
    """Whether the corner names two variables, or is empty above a few words."""
    labels, *cells = table.columns
    if len(variables) == 2:
        return all(variables)
    measured = any(names.means_measurement(column.name) for column in cells)
    named = not (labels.is_numeric or labels.are_codes)
    return not labels.name and named and len(table) <= _FEW and not measured


def _is_margin(counts: np.ndarray, label: str, line: int, request: Request) -> bool:
    """Whether the last row of ``counts``, which has this label, adds up the others."""
    if adds_up := bool((counts[:-1].sum(axis=0) == counts[-1]).all()):
        request.note(f'Skipped "{label}" as the totals. --no-totals reads it as a value.')
    elif names.means_total(label):
        raise at_line(line, f'the counts do not add up to those under "{label}"')
    return adds_up
