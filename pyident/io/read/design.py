"""Columns that only say which row this is: row numbers, individuals, the factors of a design."""

import numpy as np

from pyident.data import names
from pyident.io.read.cells import is_digits
from pyident.io.read.columns import Column
from pyident.io.read.lines import joint_codes
from pyident.io.read.request import Request, listing
from pyident.io.read.table import Table


def without_row_numbers(table: Table, request: Request) -> list[Column]:
    """The columns, less a first one that the header leaves unnamed or calls an index."""
    first, *rest = table.columns
    if not (table.header and rest and first.never_repeats):
        return table.columns
    if not (names.means_row_name(first.name) or all(map(is_digits, first.sample))):
        return table.columns
    if first.name and not (names.means_row_number(first.name) or _numbers_values(first, rest)):
        return table.columns
    if len(rest) == 1 and (request.has_counts or names.means_count(rest[0].name)):
        return table.columns  # the index of value_counts() holds the values
    request.note(f"Skipped {first} as row numbers. --column {first.position} reads it.")
    return rest


def _numbers_values(first: Column, rest: list[Column]) -> bool:
    """Whether the first column only numbers the values in a table of counts, as R's "X" does."""
    *values, counts = rest
    values = [column for column in values if not names.means_derived(column.name)]
    numbering = first.counts_up and first.sample[0] == "1" and names.means_count(counts.name)
    return numbering and bool(values) and tell_rows_apart(values)


def only_observed(columns: list[Column], request: Request) -> Column | None:
    """The one column that is left once those that only say which row this is are set aside."""
    left = _beside_design(columns)
    if len(left) != 1 and columns[0].never_repeats:
        left = [column for column in columns if not names.means_individual(column.name)]
        if len(left) == len(columns) == 2:
            left = [column for column in columns[1:] if names.means_measurement(column.name)]
    if len(left) != 1:
        return None
    others = listing(column for column in columns if column is not left[0])
    request.note(
        f"Took {left[0]}, since the rest ({others}) only label the rows. --column picks another."
    )
    return left[0]


def _beside_design(columns: list[Column]) -> list[Column]:
    """The columns that neither label the rows, nor follow from those that do.

    Such columns are balanced, each value as frequent as any other, and together tell the rows
    apart: a serial number, a date, or the factors of a full design.
    """
    design = [c for c in columns if _is_balanced(c) and not c.has_fractions]
    if not design or not tell_rows_apart(design):
        return []
    factors = [column for column in design if not column.never_repeats]
    left = [c for c in columns if c not in design and not any(_fixes(f, c) for f in factors)]
    if not left and len(design) == 2 and design[0].never_repeats and factors:
        return factors  # a serial number, and outcomes that came out even
    return left


def _is_balanced(column: Column) -> bool:
    return column.never_repeats or not np.ptp(np.bincount(column.cells.codes))


def _fixes(factor: Column, column: Column) -> bool:
    return _combinations([factor, column]) == factor.cells.n_distinct


def tell_rows_apart(columns: list[Column]) -> bool:
    if any(column.never_repeats for column in columns):
        return True
    return _combinations(columns) == len(columns[0].cells)


def _combinations(columns: list[Column]) -> int:
    return int(joint_codes([column.cells.codes for column in columns]).max()) + 1
