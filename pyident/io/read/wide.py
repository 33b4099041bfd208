"""Wide tables: a run or a string in each row, with a column for each step."""

import numpy as np
import pyarrow as pa

from pyident.data import names
from pyident.io.read import headers
from pyident.io.read.cells import is_void
from pyident.io.read.columns import Column
from pyident.io.read.design import tell_rows_apart
from pyident.io.read.lines import Lines
from pyident.io.read.missing import present
from pyident.io.read.request import Found, Request, listing, no_data
from pyident.io.read.sequences import as_sequences
from pyident.io.read.table import Table
from pyident.io.read.values import read_outcomes
from pyident.support.errors import InputError


def find_steps(table: Table, request: Request) -> list[Column]:
    """The columns that hold a row's symbols in order, or none if the table is not wide."""
    if request.time or request.has_counts or not (request.ordered or request.wants_corpus):
        return []
    by, chosen = table.select(request.by, "--by"), table.select(request.columns)
    if len(chosen) == 1 or (not tell_rows_apart(by) if by else chosen):
        return []
    rest = [column for column in table.columns if column not in by]
    if chosen or any(names.means_count(column.name) for column in rest):
        return chosen
    found = headers.series(tuple(column.name for column in rest))
    if len(found) > 1:
        raise InputError(
            f"{rest[found[0][0]]} and {rest[found[1][0]]} each start a series of columns:"
            " name the rows with --by, and the steps with a --column each"
        )
    if by:
        return [rest[place] for place in found[0]] if found else rest * (len(rest) > 1)
    timed = any(names.means_time(c.name) or names.means_trial(c.name) for c in rest)
    named = any(names.means_individual(column.name) for column in rest)
    return [rest[place] for place in found[0]] if found and (named or not timed) else []


def read_wide(table: Table, steps: list[Column], request: Request) -> Found:
    height, width = len(table), len(steps)
    cells = Lines(
        np.tile(steps[0].cells.numbers, width), pa.concat_arrays([c.cells.texts for c in steps])
    )[np.arange(height * width).reshape(width, height).T.ravel()]
    # Spreadsheets pad short rows with empty cells, and R pads them with NA.
    padding = cells.among([x for x in cells.distinct if is_void(x) or x.upper() == "NA"])
    filled = np.maximum.accumulate(~padding.reshape(height, width)[:, ::-1], axis=1)[:, ::-1]
    if not filled.any():
        raise no_data()
    if not filled.all():
        request.note("A row ends at its last value: empty cells or NA after that are no symbols.")
    if empty := int((~filled[:, 0]).sum()):
        request.warn(f"Skipped {empty:,} of the rows, in which there is no value.")
    column = Column(cells[filled.ravel()], is_truth=all(step.is_truth for step in steps))
    kept = present([column], request, "value")
    symbols = read_outcomes(column.part(kept), request)
    by = table.select(request.by, "--by")
    if unused := [column for column in table.columns if column not in (*steps, *by)]:
        request.note(f"Left out {listing(unused)}.")
    data = as_sequences(symbols, np.nonzero(filled)[0], kept, request)
    unit = "string" if request.wants_corpus else "run"
    return Found(data, f"one {unit} a row, from {steps[0]} to {steps[-1]}")
