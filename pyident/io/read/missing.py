"""Rows with a missing value, which ``--drop-missing`` leaves out."""

import numpy as np

from pyident.io.read.arrow import Mask
from pyident.io.read.cells import is_missing_number, is_placeholder, is_void
from pyident.io.read.columns import Column
from pyident.io.read.request import Request, listing, no_data
from pyident.io.read.table import Table
from pyident.support.words import plural, quote


def _spellings(column: Column) -> list[str]:
    """The ways in which the column says that a value is missing."""
    cells = column.cells[column.cells.matching(r"(?s)\D{0,8}|#.*")].distinct
    if column.is_numeric:
        return list(filter(is_missing_number, cells))
    return [cell for cell in cells if is_void(cell) or is_placeholder(cell)]


def present(columns: list[Column], request: Request, unit: str = "row") -> Mask:
    """Which rows stay: with ``--drop-missing``, those with a value in each of the columns."""
    kept = np.ones(len(columns[0].cells), bool)
    if not request.drop_missing:
        return kept
    marks: dict[str, None] = {}
    for column in columns:
        spellings = _spellings(column)
        marks |= dict.fromkeys(spellings)
        kept &= ~column.cells.among(spellings)
    if not kept.any():
        raise no_data("every value is missing")
    if not kept.all():
        shown = listing((quote(mark) if mark else "an empty cell" for mark in marks), most=3)
        request.warn(
            f"Dropped {plural(int((~kept).sum()), unit)} of {len(kept):,} as missing ({shown}),"
            f" from line {columns[0].cells.line(int(kept.argmin()))}."
        )
    return kept


def complete(table: Table, columns: list[Column], request: Request) -> Table:
    """The table's rows that ``present`` keeps."""
    return table.part(present(columns, request))
