"""Turning rows into named columns."""

from dataclasses import dataclass, replace

import numpy as np

from pyident.data import names
from pyident.io.read import headers, margins
from pyident.io.read.cells import is_word
from pyident.io.read.columns import Column
from pyident.io.read.lines import Index, Lines, Rows, note_skipped
from pyident.io.read.request import Request, listing, no_data
from pyident.io.read.sheet import Sheet, settle_spaces, to_sheet
from pyident.support.errors import InputError
from pyident.support.words import quote


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    header: Rows | None = None

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def row(self, index: int) -> Rows:
        cells = tuple(column.cells.text(index) for column in self.columns)
        return Rows(self.columns[0].cells.numbers[[index]], [cells])

    def part(self, rows: Index) -> "Table":
        return replace(self, columns=[column.part(rows) for column in self.columns])

    def only(self, columns: list[Column]) -> "Table":
        titles = tuple(column.name for column in columns)
        return Table(columns, self.header and Rows(self.header.numbers, [titles]))

    def same(self, columns: list[Column]) -> list[Column]:
        """This table's parts of columns that were taken from another part of it."""
        by_position = {column.position: column for column in self.columns}
        return [by_position[column.position] for column in columns]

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


def as_table(lines: Lines, request: Request) -> Table:
    """Lines that are known to be a table."""
    if not lines:
        raise no_data()
    sheet = headers.with_corner(to_sheet(lines, request), request)
    if sheet.separator == " " and headers.numbered_header(sheet.sample.items, request) is None:
        sheet = settle_spaces(sheet, request)
    return to_table(sheet, request)


def to_table(sheet: Sheet, request: Request) -> Table:
    """The columns that hold anything, without the title and the footnotes around them."""
    rows = sheet.sample
    numbering = headers.numbered_header(rows.items, request)
    if numbering is None:
        width = margins.usual_width(rows.items)
        top = margins.title_length(rows, width, request)
        if _is_title_of_series(rows[top:], sheet.lines[top:], request):
            top += 1
        foot = margins.footnote_length(rows[top:], width)
    else:  # the rows of a wide table may stop short
        top, width = numbering, len(rows.items[numbering])
        foot = margins.prose_length(rows[top + 1 :], sheet.separator)
    note_skipped(request, "a title", rows[:top])
    note_skipped(request, "a footnote", rows[len(rows) - foot :])
    rows, lines = rows[top : len(rows) - foot], sheet.lines[top : len(sheet.lines) - foot]
    start = int(numbering is not None or _has_header(rows, lines, request))
    if start:
        lines = _without_repeated_header(_without_descriptions(lines, request), width, request)
    columns = [
        Column(cells[start:], position, cells.text(0) if start else "")
        for position, cells in enumerate(sheet.columns(lines, width, pad=numbering is not None), 1)
    ]
    # An empty column of counts, or one that was asked for, is an error to report later.
    columns = [
        c for c in columns if c.is_filled or names.means_count(c.name) or request.asks_for([c.name])
    ] or columns[:1]
    header = Rows(lines.numbers[:1], [tuple(column.name for column in columns)])
    return Table(columns, header if start else None)


def _is_title_of_series(rows: Rows, lines: Lines, request: Request) -> bool:
    """Whether a line that could name the only column is a title above pandas' own header."""
    first = rows.items[0]
    is_title = len(first) == 1 and (rows.gap_before(1) or first[0].count(" ") > 1)
    if request.header is not None or not is_title or len(rows) < 3 or not is_word(first[0]):
        return False
    return headers.is_default_header(rows[1:], lines[1:], replace(request, notes=[]))


def _has_header(rows: Rows, lines: Lines, request: Request) -> bool:
    if request.header is not None:
        return request.header
    first = rows.items[0]
    if request.asks_for(first) or headers.has_corner(rows, request):
        return True
    if headers.has_known_names(rows) or headers.is_default_header(rows, lines, request):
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
    if all(map(is_word, first)) and lines.count(lines.text(0)) == 1:
        request.note(
            f"Line {rows.line(0)}, {text}, is read as data, though it occurs only once."
            " --header reads it as a header."
        )
    return False


def _without_descriptions(lines: Lines, request: Request) -> Lines:
    """The lines without the two below the header in which Qualtrics describes each column."""
    if len(lines) < 3 or '"ImportId"' not in lines.text(2):
        return lines
    note_skipped(request, "descriptions of the columns", lines[1:3])
    return lines[np.r_[0, 3 : len(lines)]]


def _without_repeated_header(lines: Lines, width: int, request: Request) -> Lines:
    """The lines without later copies of the header, as in files joined end to end.

    A header that was forced on a list may be a value too, so there the copies stay.
    """
    again = np.append(False, lines[1:].equal(lines.text(0)))
    if again.any() and (width > 1 or request.header is None):
        request.note(f"Skipped the header where it comes again, from line {lines[again].line(0)}.")
        lines = lines[~again]
    if len(lines) == 1:
        raise no_data("there is a header and nothing below it")
    return lines
