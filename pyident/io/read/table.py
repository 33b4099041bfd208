"""Turning rows into named columns."""

from dataclasses import dataclass, replace

import numpy as np

from pyident.io.read import margins, names
from pyident.io.read.cells import is_digits, is_word
from pyident.io.read.columns import Column
from pyident.io.read.lines import SAMPLE, Lines, Numbered, Rows, note_skipped
from pyident.io.read.request import Request, listing, no_data
from pyident.io.read.sheet import Sheet
from pyident.support.errors import InputError
from pyident.support.words import quote


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    header: Rows | None = None

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def row(self, index: int) -> Rows:
        cells = tuple(column.cells.items[index] for column in self.columns)
        return Numbered([cells], self.columns[0].cells.numbers[[index]])

    def part(self, rows: slice) -> "Table":
        return replace(self, columns=[replace(c, cells=c.cells[rows]) for c in self.columns])

    def select(self, wanted: tuple[str, ...], flag: str = "--column") -> list[Column]:
        """The columns that the flag names."""
        chosen = [self._find(name, flag) for name in wanted]
        for column in chosen:
            if chosen.count(column) > 1:
                raise InputError(f"{flag} names {column} twice")
        return chosen

    def _find(self, name: str, flag: str) -> Column:
        for matches in (
            [c for c in self.columns if c.name == name],
            [c for c in self.columns if names.key(c.name) == names.key(name)],
            [c for c in self.columns if str(c.position) == name.strip()],
        ):
            if len(matches) == 1:
                return matches[0]
            if matches:
                positions = listing(column.position for column in matches)
                raise InputError(f"{quote(name)} names columns {positions}: give {flag} a number")
        raise InputError(f"there is no column {quote(name)}: the file has {listing(self.columns)}")


def to_table(sheet: Sheet, request: Request) -> Table:
    """The columns that hold anything, without the title and the footnotes around them."""
    rows = sheet.sample
    width = margins.usual_width(rows.items)
    top = margins.title_length(rows, width, request)
    foot = margins.footnote_length(rows[top:], width)
    note_skipped(request, "a title", rows[:top])
    note_skipped(request, "a footnote", rows[len(rows) - foot :])
    rows, lines = rows[top : len(rows) - foot], sheet.lines[top : len(sheet.lines) - foot]
    start = int(_has_header(rows, lines, request))
    if start:
        lines = _without_repeated_header(lines, width, request)
    numbers = lines.numbers[start:]
    columns = [
        Column(Numbered(cells[start:], numbers), position, cells[0] if start else "")
        for position, cells in enumerate(sheet.columns(lines, width), 1)
    ]
    # An empty column of counts, or one that was asked for, is an error to report later.
    columns = [
        c
        for c in columns
        if any(c.cells.items) or names.means_count(c.name) or request.asks_for([c.name])
    ] or columns[:1]
    header = Numbered([tuple(column.name for column in columns)], lines.numbers[:1])
    return Table(columns, header if start else None)


def _has_header(rows: Rows, lines: Lines, request: Request) -> bool:
    if request.header is not None:
        return request.header
    first = rows.items[0]
    if request.asks_for(first) or _has_empty_corner(rows):
        return True
    if len(rows) == 1:
        return all(map(is_word, first)) and any(map(names.is_usual_name, first))
    text = quote(" ".join(first).strip())
    if (named := margins.names_over_numbers(rows, 0)) or margins.heads_labels(rows, 0):
        # One word above numbers could be a mistyped number.
        known = any(names.is_usual_name(cell) or names.may_mean_count(cell) for cell in first)
        if named < 2 and not known:
            request.note(f"Line {rows.line(0)}, {text}, is a header. --no-header reads it as data.")
        return True
    if all(map(is_word, first)) and lines.items.count(lines.items[0]) == 1:
        request.note(
            f"Line {rows.line(0)}, {text}, is read as data, though it occurs only once."
            " --header reads it as a header."
        )
    return False


def _has_empty_corner(rows: Rows) -> bool:
    """Whether the first row is a pandas header such as ",0": no index name, numbered columns."""
    first = rows.items[0]
    return (
        len(rows) > 1
        and first == ("", *map(str, range(len(first) - 1)))
        and all(is_digits(row[0]) for row in rows.items[1:SAMPLE])
    )


def _without_repeated_header(lines: Lines, width: int, request: Request) -> Lines:
    """The lines without later copies of the header, as in files joined end to end.

    A header that was forced on a list may be a value too, so there the copies stay.
    """
    header = lines.items[0]
    if lines.items.count(header) > 1 and (width > 1 or request.header is None):
        again = lines.line(lines.items.index(header, 1))
        request.note(f"Skipped the header where it comes again, from line {again}.")
        lines = lines.where(np.array([True, *map(header.__ne__, lines.items[1:])]))
    if len(lines) == 1:
        raise no_data("there is a header and nothing below it")
    return lines
