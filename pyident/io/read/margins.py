"""Telling a table's rows from the title, header and footnotes around them."""

from collections import Counter
from collections.abc import Sequence

from pyident.data import names
from pyident.io.read.cells import is_number, is_word, mostly_numbers
from pyident.io.read.lines import MARGIN, SAMPLE, Row, Rows
from pyident.io.read.request import Request
from pyident.io.read.spelling import fold


def usual_width(rows: Sequence[Row]) -> int:
    """The number of cells in most rows. Rows without numbers may be prose, and count less."""
    votes: Counter[int] = Counter()
    for row in rows:
        if len(row) > 1:
            votes[len(row)] += 3 if any(map(is_number, row)) else 1
    return max(votes, key=votes.__getitem__, default=1)


def _columns_below(rows: Rows, index: int) -> list[Row]:
    """The columns under one row, from the rows that are as wide."""
    width = len(rows.items[index])
    below = [row for row in rows.items[index + 1 : index + SAMPLE] if len(row) == width]
    return list(zip(*below, strict=True))


def names_over_numbers(rows: Rows, index: int) -> int:
    """How many words the row has where the rows below have numbers, less its own numbers."""
    row = rows.items[index]
    words = sum(
        is_word(cell)
        and (cell not in column or names.is_usual_name(cell))
        and mostly_numbers(column)
        for cell, column in zip(row, _columns_below(rows, index), strict=False)
    )
    return max(0, words - sum(map(is_number, row)))


def heads_labels(rows: Rows, index: int) -> bool:
    """Whether the row is new to columns whose labels otherwise repeat, so unlikely to be data."""
    row, columns = rows.items[index], _columns_below(rows, index)
    if not columns or any(map(is_number, row)) or any(map(mostly_numbers, columns)):
        return False
    filled = [(cell, column) for cell, column in zip(row, columns, strict=True) if any(column)]
    if any(fold(cell) in map(fold, set(column)) for cell, column in filled):
        return False
    if any(map(names.is_usual_name, row)) and any(len(set(c)) < len(c) for _, c in filled):
        return True
    chance = 1.0
    for cell, column in filled:
        # A rare "N" above A, C, G and T has the shape of a value.
        if {len(label) for label in column} != {len(cell)}:
            chance *= _chance_of_new(column)
    return chance <= 0.1


def _chance_of_new(column: Row) -> float:
    """The Good-Turing estimate that another cell would be unlike all of these."""
    once = sum(count == 1 for count in Counter(column).values())
    return (once + 1) / (len(column) + 1)


def title_length(rows: Rows, width: int, request: Request) -> int:
    """How many rows stand above the header, or above the data if there is no header."""
    head = range(min(MARGIN, len(rows) - 1))
    if request.header is not False:
        for index in reversed(head):
            if len(rows.items[index]) == width and _ends_title(rows, index, request):
                return index
    length = 0
    for index in head:
        empty_next = not any(rows.items[index + 1])  # the "" of a file with one column
        if _is_remark(rows, index, width, apart=empty_next or rows.gap_before(index + 1), top=True):
            length = index + 1 + (empty_next and index + 2 < len(rows))
        elif _looks_like_data(rows, index, width):
            break
    return length


def _ends_title(rows: Rows, index: int, request: Request) -> bool:
    """Whether the row is a header, and nothing above it is data."""
    row, above = rows.items[index], rows.items[:index]
    if any(is_number(other[0]) or other == row for other in above):
        return False
    if len(row) > 1 and sum(map(bool, row)) == 1 and row[0]:
        return False
    no_data_above = not any(_looks_like_data(rows, i, len(row)) for i in range(index))
    if request.asks_for(row) and not any(map(request.asks_for, above)):
        return no_data_above
    if not names_over_numbers(rows, index):
        # Labels say less than numbers do, so the rows above must also leave cells empty.
        partly_filled = all(sum(map(bool, other)) < len(row) for other in above)
        return bool(above) and partly_filled and no_data_above and heads_labels(rows, index)
    if rows.gap_before(index) or any(map(names.means_count, row)):
        return True
    # Under a full row of names, this is the first row of data, with a mistyped number.
    under_names = bool(above) and len(above[-1]) == len(row) > 1 and all(above[-1][1:])
    return no_data_above and not under_names


def _looks_like_data(rows: Rows, index: int, width: int) -> bool:
    row = rows.items[index]
    if len(row) != width:
        return is_number(row[0])
    columns = _columns_below(rows, index)
    return any(
        cell and (is_number(cell) or cell in column)
        for cell, column in zip(row, columns, strict=False)
    )


def footnote_length(rows: Rows, width: int) -> int:
    """How many rows stand below the data."""
    length = 0
    for index in reversed(range(max(1, len(rows) - MARGIN), len(rows))):
        if not _is_remark(rows, index, width, apart=rows.gap_before(index), top=False):
            break
        length += 1
    return length


def prose_length(rows: Rows, separator: str | None) -> int:
    """How many of the last rows are footnotes, where a short row may be data."""
    length = 0
    for index in reversed(range(max(1, len(rows) - MARGIN), len(rows))):
        first, *rest = [*filter(None, rows.items[index]), ""]
        new = not set(rest[:-1]) & {cell for row in rows.items[:index] for cell in row[1:]}
        wordy = len(rest) > 2 if separator == " " else " " in first
        if not (new and (":" in first or (wordy and (len(rest) == 1 or rows.gap_before(index))))):
            break
        length += 1
    return length


def _is_remark(rows: Rows, index: int, width: int, *, apart: bool, top: bool) -> bool:
    """Whether the row reads as prose. One word alone may be a value that lacks its count."""
    row = rows.items[index]
    filled = list(filter(None, row))
    if not filled or not is_word(filled[0]):
        return False
    if len(row) == width and len(filled) > 1:
        # "Source: Mendel, 1866" happens to have the shape of a row.
        return (apart or ": " in filled[0]) and _is_wordiest(rows, index)
    text = " ".join(filled)
    words = len(text.split())
    if width == 1:
        return _stands_out(rows, row, words + (apart or ":" in text))
    if len(filled) > 1 and is_number(filled[-1]) and not apart:
        return words > len(filled) + 1 or ":" in text
    return words > 2 or ":" in text or (top and (apart or (words > 1 and len(row) == 1)))


def _is_wordiest(rows: Rows, index: int) -> bool:
    """Whether the row starts with more words than any other row with a number does."""
    row = rows.items[index]
    others = [other for other in rows.items[:SAMPLE] if other != row and any(map(is_number, other))]
    longest = max((len(other[0].split()) for other in others), default=SAMPLE)
    return len(others) > 1 and len(row[0].split()) > longest


def _stands_out(rows: Rows, row: Row, words: int) -> bool:
    """Whether a line of a list occurs once and is much longer than the values that are certain."""
    counts = Counter(rows.items[:SAMPLE])
    values = [cell for (cell,), n in counts.items() if n > 1 or is_number(cell)]
    longest = max((len(value.split()) for value in values), default=words)
    return words > longest + 1 and rows.items.count(row) == 1
