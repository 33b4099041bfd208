"""A column of cells, and what they look like."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain

from pyident.io.read.cells import (
    NULL,
    is_digits,
    is_number,
    is_padded,
    mostly_numbers,
    numbered,
    to_number,
)
from pyident.io.read.lines import SAMPLE, Index, Lines, Rows
from pyident.io.read.request import at_line
from pyident.support import limits
from pyident.support.errors import InputError, LimitError
from pyident.support.words import printable


@dataclass(frozen=True, eq=False)
class Column:
    cells: Lines
    position: int = 1
    name: str = ""
    is_truth: bool = False  # the cells are a data frame's True and False

    def __str__(self) -> str:
        return f'"{printable(self.name[:40])}"' if self.name else f"column {self.position}"

    @property
    def sample(self) -> list[str]:
        return self.cells.sample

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
        parts = self.cells[:SAMPLE], self.cells[: limits.OUTCOMES + 1]
        return all(part.n_distinct == len(part) for part in parts)

    @property
    def is_filled(self) -> bool:
        return any(self.sample) or self.cells.count("") < len(self.cells)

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

    @property
    def is_constant(self) -> bool:
        return self.cells.n_distinct == 1

    @property
    def are_codes(self) -> bool:
        """Whether the cells are like 17, or like p1, p2 and p3."""
        labels = list(map(numbered, self.sample))
        return all(labels) and len({label[0] for label in labels if label}) == 1

    def part(self, rows: Index) -> "Column":
        cells = self.cells[rows]
        return self if cells is self.cells else replace(self, cells=cells)

    def require_labels(self, what: str) -> None:
        """Refuses a column that leaves a row without its run or group."""
        for cell in ("", NULL):
            if cell in self.cells.distinct:
                raise self.refuse(
                    cell,
                    f"the cell in {self} is empty: each row must name its {what},"
                    " or --drop-missing drops it",
                )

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
    return Column(Lines.of(rows.numbers.repeat(list(map(len, rows.items))), cells))
