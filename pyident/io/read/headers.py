"""Headers that are not words above numbers: numbered ones, and those that R and pandas write."""

import re
from collections.abc import Sequence

import numpy as np

from pyident.data import names
from pyident.io.read.cells import is_digits, is_number, is_word, numbered
from pyident.io.read.lines import MARGIN, SAMPLE, Lines, Row, Rows
from pyident.io.read.request import Request
from pyident.io.read.separators import find_separator
from pyident.io.read.sheet import Sheet

# One row among this many is first by chance too seldom to matter.
_MANY = 50


def series(header: Row) -> list[list[int]]:
    """Each set of three or more names such as t1, t2, t3: their places, in the numbers' order."""
    stems: dict[str, list[tuple[int, int]]] = {}
    for place, name in enumerate(header):
        if label := numbered(name):
            stems.setdefault(label[0], []).append((label[1], place))
    return [
        [place for _, place in sorted(found)]
        for found in stems.values()
        if len(dict(found)) == len(found) > 2
    ]


def numbered_header(rows: Sequence[Row], request: Request) -> int | None:
    """The index of a row near the top that numbers the columns below it, if there is one."""
    for index, row in enumerate(rows[: min(MARGIN, len(rows) - 1)]):
        below = rows[index + 1 : index + SAMPLE // 10]
        if request.header is False or 2 * sum(len(other) > len(row) for other in below) > len(
            below
        ):
            continue
        for places in series(row):
            steps = [row[place] for place in places]
            used = set(steps).intersection(cell for other in rows[:index] for cell in other)
            used.update(set(steps).intersection(cell for other in below for cell in other))
            if _is_numbering(row, places, used, len(below)) if is_digits(steps[0]) else not used:
                return index if _is_title(rows[:index], row) else None
    return None


def _is_title(above: Sequence[Row], header: Row) -> bool:
    return all(any(map(is_word, row)) and row[-1:] != header[-1:] for row in above) and not any(
        len(list(filter(None, row))) == len(header) and is_number(row[-1]) for row in above
    )


def _is_numbering(row: Row, places: list[int], used: set[str], n_below: int) -> bool:
    """Whether bare numbers name the columns, and are not a first row of data."""
    first = int(row[places[0]])
    if [row[place] for place in places] != [str(first + i) for i in range(len(places))]:
        return False
    if places != list(range(places[0], len(row))) or n_below < 2:
        return False
    if places[0]:
        return (places[0] == 1 and not row[0]) or names.means_individual(row[0])
    return first < 2 and (not used or len(used) + 2 < len(places) > 4) and len(places) > 3


def head_a_table(lines: Lines, request: Request) -> bool:
    """Whether the lines start with a numbered header or R's, whatever the rows below look like."""
    head = lines[: SAMPLE // 10]
    head = Lines.of(head.numbers, [line[: 10 * SAMPLE] for line in head.sample])
    sheet = Sheet(head, find_separator(head, request))
    if numbered_header(sheet.sample.items, request) is not None:
        return True
    return with_corner(sheet, request) is not sheet


def has_corner(rows: Rows, request: Request) -> bool:
    """Whether the first row names columns beside row names, as ",0" and "sex/vote,0,1" do."""
    (corner, *rest), labels = rows.items[0], [row[0] for row in rows.items[1:SAMPLE]]
    if not labels or not all(rest) or len(set(rest)) < len(rest) or corner in labels:
        return False
    counted = rest == list(map(str, range(len(rest))))
    unnamed = not corner or (rest == ["0"] and is_word(corner) and len(labels) > 1)
    if unnamed and rest and counted and all(map(is_digits, labels)):
        return True
    if len(rest) < 2 or len(set(labels)) < len(labels) or len(labels) < 2:
        return False
    counted |= rest == list(map(str, range(1, len(rest) + 1)))
    named = is_word(corner) and not numbered(corner)
    parted = bool(re.search(r"[/\\]", corner)) and not re.search(r"[/\\]", "".join(labels))
    return (
        not corner or parted or (counted and named and (len(rest) > 2 or request.kind == "counts"))
    )


def has_known_names(rows: Rows) -> bool:
    """Whether the first row is that of an event log, or has a name such as "date" above dates."""
    first, below = rows.items[0], rows.items[1:MARGIN]
    if not below or len(first) < 2 or not all(map(is_word, first)):
        return False
    dated = any(
        names.means_time(name)
        and all(re.search(r"\d[-/:.]\d", "".join(row[i : i + 1])) for row in below)
        for i, name in enumerate(first)
    )
    return dated or (any(map(names.means_case, first)) and any(map(names.means_activity, first)))


def is_default_header(rows: Rows, lines: Lines, request: Request) -> bool:
    """Whether the first row is the 0, 1, ... that pandas writes for columns without names."""
    first, below = rows.items[0], rows.items[1:SAMPLE]
    if first != tuple(map(str, range(len(first)))) or lines.count(lines.text(0)) > 1:
        return False
    if len({row[0] for row in below}) == len(below):  # as in a table of counts
        return False
    words = not any(is_number(row[0]) for row in below) and any(is_word(row[0]) for row in below)
    starts = [float(row[0]) for row in below if is_digits(row[0])]
    lone = len(lines) > _MANY and np.bincount(lines.codes)[1:].min() > 1
    if words or (lone and not request.ordered and sorted(starts) != starts):
        request.warn(
            f"Line {rows.line(0)} is read as the header that pandas writes, since no other line is"
            f" {lines.text(0)}. --no-header reads it as data."
        )
        return True
    request.warn(
        f"Line {rows.line(0)} is read as data, though no other line is {lines.text(0)}."
        " If it is the header that pandas writes, pass --header."
    )
    return False


def with_corner(sheet: Sheet, request: Request) -> Sheet:
    """The sheet with an empty cell above the row names, for which R's ``write.table`` has none."""
    rows, mark = sheet.sample.items[:SAMPLE], sheet.separator
    if mark is None or sheet.own_split or request.header is False:
        return sheet
    for index, row in enumerate(rows[: min(MARGIN, len(rows) - 2)]):
        below = [other for other in rows[index + 1 :] if len(other) == len(row) + 1]
        labels, line = [other[0] for other in below], sheet.lines.text(index)
        if rows[index + 1] not in below[:1] or 3 * len(below) < 2 * (len(rows) - index - 1):
            continue
        counted = any(labels == [str(i + k) for i in range(len(labels))] for k in (0, 1))
        quoted = line.count('"') == 2 * len(row) and sheet.lines.text(index + 1).startswith('"')
        if len(row) == 1:
            likely = quoted and counted and mark.isspace() and not sheet.lines.gap_before(index + 1)
        else:
            named = all(map(is_word, row)) and not any(set(row) & set(other) for other in below)
            aligned = (quoted or mark == "\t") and any(map(is_number, below[0]))
            likely = (quoted or named) and (counted or aligned)
        if likely and all(row) and len(set(labels)) == len(labels):
            return Sheet(sheet.lines.changed({index: f'""{mark}{line.strip()}'}), mark)
    return sheet
