"""Runs of values parted by spaces or punctuation, one a line."""

from itertools import chain

from pyident.data import names
from pyident.data.kinds import Draws
from pyident.io.read import margins
from pyident.io.read.cells import is_number, is_word, mostly_numbers, numbered
from pyident.io.read.columns import Column, as_column
from pyident.io.read.lines import MARGIN, SAMPLE, Lines, Row, Rows, note_skipped
from pyident.io.read.missing import present
from pyident.io.read.request import Found, Request
from pyident.io.read.runs import LIKELY, POSSIBLE, offer_corpus, offer_draws, refuse_lone_header
from pyident.io.read.sequences import as_sequences
from pyident.io.read.sheet import Sheet
from pyident.io.read.values import read_outcomes
from pyident.support.words import quote


def are_word_runs(sheet: Sheet, request: Request) -> bool:
    """Whether each row is a sequence of symbols rather than the cells of a table."""
    if request.needs_table or sheet.separator is None:
        return False
    rows, separator = sheet.sample, sheet.separator
    sample = [row[:SAMPLE] for row in rows.items[_title_length(rows, request) :][:SAMPLE]]
    sample = [row for row in (tuple(filter(None, row)) for row in sample) if row]
    if not sample:
        return False
    if len(sample) == 1:
        return _is_list(sample[0]) and not margins.names_over_numbers(rows, 0)
    words = list(chain.from_iterable(sample))
    length = len(words) / len(sample)
    if request.tokens == "words" and separator == " " and not any(map(is_number, words)):
        return length > 1
    if _is_table(rows, sample):
        return False
    if request.tokens == "words" or request.ordered:
        # "light rain" is one value, but no value says a word twice.
        could_be_values = separator == " " and not request.tokens and length < POSSIBLE
        return not could_be_values or any(len(set(row)) < len(row) for row in sample)
    return length >= LIKELY and 2 * len(set(words)) <= len(words)


def _is_list(row: Row) -> bool:
    """Whether the row is a list of values, and not one value with its count or a header alone."""
    if len(row) == 2 and any(map(is_number, row)) and not all(map(is_number, row)):
        return False
    return len(row) > 1 and (len(set(row)) < len(row) or not any(map(names.is_usual_name, row)))


def _is_table(rows: Rows, sample: list[Row]) -> bool:
    """Whether the rows have a header, or columns that differ in kind."""
    width = margins.usual_width(sample)
    usual = [row for row in sample if len(row) == width]
    if width == 1 or 2 * len(usual) <= len(sample):
        return False
    columns = list(zip(*usual, strict=True))
    numeric = {mostly_numbers(column) for column in columns}
    if len(numeric) > 1 or (width == 2 and True in numeric):
        return True
    serial = len(usual) > 3 and len(set(columns[0])) == len(usual) > len(set(columns[1]))
    head = range(min(MARGIN, len(rows)))
    return serial or any(_is_foreign(rows, i) and len(rows.items[i]) == width for i in head)


def _is_foreign(rows: Rows, index: int) -> bool:
    """Whether the row is words that the rows below do not use."""
    row = set(rows.items[index][:SAMPLE]) - {""}
    below = {word for other in rows.items[index + 1 : index + SAMPLE] for word in other[:SAMPLE]}
    once = len(row) == sum(map(bool, rows.items[index][:SAMPLE]))
    return bool(below) and once and any(map(is_word, row)) and row.isdisjoint(below)


def _title_length(rows: Rows, request: Request) -> int:
    """How many first rows are foreign to the much longer rows below them."""
    if request.header is False:
        return 0
    first, *rest = rows.items[0]
    if first.count(" ") > 1 and not any(rest) and _is_foreign(rows, 0) and len(rows) > 2:
        return 1 + _title_length(rows[1:], request) if rows.line(0) < MARGIN else 0
    longest = max(map(len, rows.items[:SAMPLE]))
    length = 0
    while length < MARGIN and _is_foreign(rows, length) and 2 * len(rows.items[length]) < longest:
        length += 1
    return length if longest >= LIKELY else 0


def read_word_runs(rows: Rows, request: Request) -> Found:
    top = _title_length(rows, request) or int(bool(request.header))
    note_skipped(request, "a title", rows[:top])
    rows = rows[top:].apply(trimmed)
    if len(rows) == 1 and all(map(is_word, rows.items[0][:SAMPLE])):
        refuse_lone_header(len(set(rows.items[0])) == len(rows.items[0]), request)
    rows = _without_names(rows, request)
    column = as_column(rows)
    kept = present([column], request, "value")
    symbols = read_outcomes(column.part(kept), request)
    if len(rows) == 1 and column.has_naturals and column.never_repeats:
        request.offer("Each number is one observation. --as counts reads the numbers as counts.")
    if len(rows) > 1 and request.tokens is None:
        request.note("Each line is a run of values. --column reads the lines as rows of a table.")
    if len(rows) > 1:
        offer_corpus(request)
    layout = "one line of values" if len(rows) == 1 else "one run of values a line"
    if request.kind == "draws":
        return Found(Draws(symbols), layout)
    offer_draws(request)
    return Found(as_sequences(symbols, column.cells.numbers, kept, request), layout)


def _without_names(rows: Rows, request: Request) -> Rows:
    """The rows without their first cells, if those are codes that occur nowhere else."""
    first = Column(Lines.of(rows.numbers[:SAMPLE], [row[0] for row in rows.items[:SAMPLE]]))
    rest = {cell for row in rows.items[:SAMPLE] for cell in row[1:SAMPLE]}
    named = (
        len(rows) > 2 and first.are_codes and first.never_repeats and rest.isdisjoint(first.sample)
    )
    if request.tokens or not named or any(map(numbered, rest)):
        return rows
    request.warn(
        f"The first cell of each line, such as {quote(first.sample[0])}, is read as the name of"
        " its run. --tokens words reads it as a symbol."
    )
    return rows.apply(lambda row: row[1:])


def trimmed(row: Row) -> Row:
    """The row without the empty cells at its end, with which a spreadsheet pads short rows."""
    end = len(row)
    while end > 1 and not row[end - 1]:
        end -= 1
    return row[:end]
