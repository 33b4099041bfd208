"""A column of cells, read as outcomes or as counts."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain

from pyident.data.encoding import refuse_measurements
from pyident.data.outcomes import Outcome
from pyident.io.read.cells import (
    is_bin,
    is_digits,
    is_missing_number,
    is_number,
    is_padded,
    is_placeholder,
    is_void,
    mostly_numbers,
    to_number,
)
from pyident.io.read.lines import SAMPLE, Lines, Numbered, Rows
from pyident.io.read.request import Request, at_line
from pyident.io.read.spelling import in_one_spelling
from pyident.support import limits
from pyident.support.errors import InputError, LimitError
from pyident.support.words import printable, quote

_THREE_DECIMALS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_THOUSANDS_COMMA = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_SHORTENED = re.compile(r"[0-9][.,][0-9]{1,5}E\+[0-9]+")
# Words among numbers are slips up to this share of the cells. Past it they are labels, as on cards.
_STRAY_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Column:
    cells: Lines
    position: int = 1
    name: str = ""

    def __str__(self) -> str:
        return f'"{printable(self.name[:40])}"' if self.name else f"column {self.position}"

    @property
    def sample(self) -> list[str]:
        return self.cells.items[:SAMPLE]

    @cached_property
    def is_numeric(self) -> bool:
        return mostly_numbers(self.sample)

    @property
    def has_fractions(self) -> bool:
        numbers = filter(is_number, self.sample)
        return any(isinstance(self.number(cell), Decimal) for cell in numbers)

    @cached_property
    def never_repeats(self) -> bool:
        """Whether the cells all differ, judged on one more than a table of counts can have."""
        cells = self.cells.items[: limits.OUTCOMES + 1]
        return len(set(cells)) == len(cells)

    @property
    def has_naturals(self) -> bool:
        return all(is_digits(cell) and not is_padded(cell) for cell in self.sample)

    @property
    def is_sorted(self) -> bool:
        """Whether the numbers among the cells rise or fall."""
        numbers = [self.number(cell) for cell in self.sample if is_number(cell)]
        return sorted(numbers) in (numbers, numbers[::-1])

    @property
    def counts_up(self) -> bool:
        """Whether the cells are consecutive whole numbers."""
        first = self.sample[0]
        if not (is_digits(first) and len(first) < 20):
            return False
        return self.sample == [str(int(first) + i) for i in range(len(self.sample))]

    def refuse(self, cell: str, cause: str) -> InputError:
        return at_line(self.cells.line_of(cell), cause)

    def number(self, cell: str) -> int | Decimal:
        try:
            return to_number(cell)
        except LimitError as error:
            raise LimitError(f"line {self.cells.line_of(cell)}: {error}") from None


def as_column(rows: Rows) -> Column:
    """The cells of the rows, one after another."""
    cells = list(chain.from_iterable(rows.items))
    return Column(Numbered(cells, rows.numbers.repeat(list(map(len, rows.items)))))


def read_outcomes(column: Column, request: Request) -> list[Outcome]:
    """The cells as numbers if all of them are numbers, else as text."""
    # The first cells usually settle it, which makes the refusal quick.
    for cells in column.cells[: 2 * limits.OUTCOMES], column.cells:
        if len(cells.distinct) > limits.OUTCOMES:
            _refuse_measurements(Column(cells[:SAMPLE]))
            limits.require(len(cells.distinct), limits.OUTCOMES, "distinct outcomes")
    distinct = column.cells.distinct
    if others := [cell for cell in distinct if not is_number(cell)]:
        _check_labels(column, others, request)
        return list(in_one_spelling(column.cells, request))
    padded = next(filter(is_padded, distinct), None)
    if padded and all(map(is_digits, distinct)):
        request.note(f"Values such as {quote(padded)} start with a zero, so all are kept as text.")
        return list(column.cells.items)
    if not all("." in cell for cell in distinct):
        _check_thousands(column, request)
    if not all(map(is_digits, distinct)):
        _refuse_measurements(column)
    return column.cells.apply(lambda cell: _as_outcome(column, cell)).items


def _refuse_measurements(column: Column) -> None:
    """Applies ``refuse_measurements`` early, so that its error can name a line."""
    counts: Counter[Outcome] = Counter()
    decimal = ""
    for cell, count in Counter(column.cells.items).items():
        outcome = _as_outcome(column, cell) if is_number(cell) else cell
        counts[outcome] += count
        if isinstance(outcome, float):
            decimal = decimal or cell
    try:
        refuse_measurements(counts)
    except InputError as error:
        raise column.refuse(decimal, str(error)) from None


def read_joint(columns: list[Column], request: Request) -> list[Outcome]:
    """The outcomes of one column, or tuples of those of several."""
    outcomes = [read_outcomes(column, request) for column in columns]
    return outcomes[0] if len(columns) == 1 else list(zip(*outcomes, strict=True))


def read_counts(column: Column, request: Request) -> list[int]:
    _check_thousands(column, request)
    if cell := next(filter(_SHORTENED.fullmatch, column.cells.distinct), None):
        request.note(f"The count {quote(cell)} is taken as exact, but may have been rounded.")
    return column.cells.apply(lambda cell: _as_count(column, cell)).items


def _as_outcome(column: Column, cell: str) -> Outcome:
    number = column.number(cell)
    if isinstance(number, int):
        return number
    if float(number).is_integer():  # as a float it would pass for a whole number
        raise column.refuse(cell, f"{quote(cell)} looks like a continuous measurement")
    return float(number)


def _as_count(column: Column, cell: str) -> int:
    if not cell:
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
        what = f"{quote(cell)} is not an outcome" if cell else "the cell is empty"
        if column.name:
            what += "; remove the row, or give it a label such as 'none'"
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
        request.note(
            f"{quote(cell)} on line {column.cells.line_of(cell)} is read as an outcome."
            " If it marks a missing value, remove it."
        )


def _refuse_strays(column: Column, others: list[str]) -> None:
    strays = [cell for cell in others if not is_bin(cell)]
    if not strays:
        return
    n = len(column.cells)
    amount = sum(map(set(strays).__contains__, column.cells.items))
    if all(map(is_missing_number, strays)) or amount <= max(1, _STRAY_SHARE * n):
        raise column.refuse(
            strays[0],
            f"{quote(strays[0])} is not a number, as the other values are:"
            " correct or remove it, or pass --tokens words to read all values as labels",
        )
