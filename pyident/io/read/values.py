"""A column's cells, read as outcomes or as counts."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from pyident.data.bins import are_binned
from pyident.data.encoding import Indexed, refuse_measurements
from pyident.data.outcomes import Outcome
from pyident.io.read.cells import (
    NULL,
    is_bin,
    is_digits,
    is_missing_number,
    is_number,
    is_padded,
    is_placeholder,
    is_void,
)
from pyident.io.read.columns import Column
from pyident.io.read.lines import SAMPLE, joint_codes
from pyident.io.read.request import Request
from pyident.io.read.spelling import in_one_spelling
from pyident.support import limits
from pyident.support.errors import InputError, LimitError
from pyident.support.words import quote

_THREE_DECIMALS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_THOUSANDS_COMMA = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_SHORTENED = re.compile(r"[0-9][.,][0-9]{1,5}E\+[0-9]+")
# Words among numbers are slips up to this share of the cells. Past it they are labels, as on cards.
_STRAY_SHARE = 0.05


def read_outcomes(column: Column, request: Request) -> Indexed:
    """The cells as numbers if all of them are numbers or bins, else as text."""
    # The first cells usually settle it, which makes the refusal quick.
    for cells in column.cells[: 2 * limits.OUTCOMES], column.cells:
        if cells.n_distinct > limits.OUTCOMES:
            _refuse_measurements(Column(cells[:SAMPLE]))
            limits.require(cells.n_distinct, limits.OUTCOMES, "distinct outcomes")
    return Indexed(_distinct_outcomes(column, request), column.cells.codes)


def _distinct_outcomes(column: Column, request: Request) -> Sequence[Outcome]:
    distinct = column.cells.distinct
    if column.is_truth and NULL not in distinct:
        return [cell == "true" for cell in distinct]
    if others := [cell for cell in distinct if not is_number(cell)]:
        if request.tokens != "words" and _are_counts_and_bins(distinct):
            if len(others) < len(distinct):
                request.note(f"{quote(others[0])} is read as a bin, which holds several numbers.")
            return [int(cell) if is_digits(cell) else cell for cell in distinct]
        _check_labels(column, others, request)
        return in_one_spelling(column.cells, request)
    padded = next(filter(is_padded, distinct), None)
    if padded and all(map(is_digits, distinct)):
        request.note(f"Values such as {quote(padded)} start with a zero, so all are kept as text.")
        return distinct
    if not all("." in cell for cell in distinct):
        _check_thousands(column, request)
    if not all(map(is_digits, distinct)):
        _refuse_measurements(column)
    return [_as_outcome(column, cell) for cell in distinct]


def _are_counts_and_bins(cells: list[str]) -> bool:
    return not any(map(is_padded, cells)) and are_binned(cells)


def _refuse_measurements(column: Column) -> None:
    """Applies ``refuse_measurements`` early, so that its error can name a line."""
    counts: Counter[Outcome] = Counter()
    decimal = ""
    for cell, count in column.cells.tally().items():
        outcome = _as_outcome(column, cell) if is_number(cell) else cell
        counts[outcome] += count
        if isinstance(outcome, float):
            decimal = decimal or cell
    try:
        refuse_measurements(counts)
    except InputError as error:
        raise column.refuse(decimal, str(error)) from None


def read_joint(columns: list[Column], request: Request) -> Indexed:
    """The outcomes of one column, or tuples of those of several."""
    parts = [read_outcomes(column, request) for column in columns]
    if len(parts) == 1:
        return parts[0]
    codes = joint_codes([part.codes for part in parts])
    rows = np.empty(codes.max() + 1, np.int64)
    limits.require(len(rows), limits.OUTCOMES, "distinct outcomes")
    rows[codes] = np.arange(len(codes))  # a row with each combination
    return Indexed(list(zip(*(part[rows] for part in parts), strict=True)), codes)


def read_counts(column: Column, request: Request) -> list[int]:
    _check_thousands(column, request)
    if cell := next(filter(_SHORTENED.fullmatch, column.cells.distinct), None):
        request.note(f"The count {quote(cell)} is taken as exact, but may have been rounded.")
    counts = [_as_count(column, cell) for cell in column.cells.distinct]
    return list(map(counts.__getitem__, column.cells.codes.tolist()))


def _as_outcome(column: Column, cell: str) -> Outcome:
    number = column.number(cell)
    if isinstance(number, int):
        return number
    if float(number).is_integer():  # as a float it would pass for a whole number
        raise column.refuse(cell, f"{quote(cell)} looks like a continuous measurement")
    return float(number)


def _as_count(column: Column, cell: str) -> int:
    if cell in ("", NULL):
        raise column.refuse(cell, "the count is missing: its cell is empty")
    if not is_number(cell):
        problem = "is not a number"
    elif (count := column.number(cell)) < 0:
        problem = "is negative"
    elif isinstance(count, Decimal):
        problem = "is fractional, and counts are whole numbers"
    elif count > limits.OBSERVATIONS:
        raise LimitError(
            f"line {column.cells.line_of(cell)}: the count {quote(cell)} is too large:"
            f" the limit is {limits.OBSERVATIONS:,} observations"
        )
    else:
        return count
    raise column.refuse(cell, f"the count {quote(cell)} {problem}")


def _check_thousands(column: Column, request: Request) -> None:
    """Refuses or notes a point or comma before three digits: it may mark decimals or thousands."""
    distinct = column.cells.distinct
    pointed = [cell for cell in distinct if "." in cell]
    if pointed and all(map(_THREE_DECIMALS.fullmatch, pointed)):
        raise column.refuse(
            pointed[0],
            f"{quote(pointed[0])} could be fractional or have a thousands separator:"
            " write whole numbers without a point, and decimals with four places",
        )
    if grouped := next(filter(_THOUSANDS_COMMA.fullmatch, distinct), None):
        decimals = (c for c in distinct if re.fullmatch(r"0,\d+|\d+,(\d\d?|\d{4,})", c))
        if decimal := next(decimals, None):
            raise column.refuse(
                grouped,
                f"the comma could mark thousands in {quote(grouped)} but marks decimals in"
                f" {quote(decimal)}: write decimals with a point",
            )
        request.note(f"The comma in {quote(grouped)} is read as a thousands separator.")


def _check_labels(column: Column, others: list[str], request: Request) -> None:
    """Refuses what is missing or mistyped among ``others``, the cells that are not numbers."""
    has_numbers = len(others) < len(column.cells.distinct)
    for cell in filter(is_void, others):
        where = f" in {column}" if column.name else ""
        what = f"{quote(cell)} is not an outcome" if cell not in ("", NULL) else "the cell is empty"
        if column.name:
            what += "; remove the row, or give it a label such as 'none'"
        if not request.wants_images:
            what += "; --drop-missing drops all such values"
        if not (cell or has_numbers or request.kind or request.wants_images):
            what += " (--as corpus reads it as the empty string)"
        raise column.refuse(cell, f"a value is missing{where}: {what}")
    if has_numbers and request.tokens != "words":
        _refuse_strays(column, others)
        example = next(filter(is_bin, others), others[0])
        what = "stands for several numbers" if is_bin(example) else "is not a number"
        request.note(
            f"{quote(example)} on line {column.cells.line_of(example)} {what},"
            " so all values are read as labels, not as numbers."
        )
    if cell := next(filter(is_placeholder, others), ""):
        request.warn(
            f"{quote(cell)} on line {column.cells.line_of(cell)} is read as an outcome."
            " If it marks a missing value, pass --drop-missing."
        )


def _refuse_strays(column: Column, others: list[str]) -> None:
    strays = [cell for cell in others if not is_bin(cell)]
    if not strays:
        return
    n = len(column.cells)
    amount = column.cells.among(strays).sum()
    if all(map(is_missing_number, strays)) or amount <= max(1, _STRAY_SHARE * n):
        mend = "pass --drop-missing" if is_missing_number(strays[0]) else "correct or remove it"
        raise column.refuse(
            strays[0],
            f"{quote(strays[0])} is not a number, as the other values are:"
            f" {mend}, or pass --tokens words to read all values as labels",
        )
