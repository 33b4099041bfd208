"""Splitting lines into cells."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow.compute as pc

from pyident.io.read import arrow
from pyident.io.read.body import parse_body
from pyident.io.read.cells import as_text, is_number, unquote
from pyident.io.read.lines import MARGIN, SAMPLE, Lines, Row, Rows
from pyident.io.read.request import Request, at_line, no_data
from pyident.io.read.separators import PUNCTUATION, find_separator
from pyident.support.words import plural

_OPENING_QUOTE = re.compile(rf'(^|[{PUNCTUATION}]) *"')
_ENDS_IN_COUNT = re.compile(r"\t[0-9]+$")
_LABEL_AND_COUNT = re.compile(r"\s*([^\W\d][^:=]*?|\d+(?=: | ?=)) ?[:=]\s*(\S*)\s*")


@dataclass(frozen=True)
class Sheet:
    """Lines, and the way to split each into a row of cells."""

    lines: Lines
    separator: str | None
    own_split: Callable[[str], Row] | None = None  # where the separator does not say it all

    def split(self, line: str) -> Row:
        return self.own_split(line) if self.own_split else _split_at(self.separator, line)

    @cached_property
    def sample(self) -> Rows:
        """The first and the last rows, on which the layout is judged."""
        return self.lines.ends().split(self.split)

    @property
    def rows(self) -> Rows:
        return self.sample if len(self.sample) == len(self.lines) else self.lines.split(self.split)

    def columns(self, body: Lines, width: int, *, pad: bool = False) -> list[Lines]:
        """The cells of some of the lines. Rows may differ only in empty cells at their ends.

        With ``pad``, a row may also leave those cells out.
        """
        if not self.own_split and (cells := parse_body(body, self.separator, width)):
            return cells
        rows = body.split(self.split)
        if pad:
            rows = rows.apply(lambda row: row + ("",) * (width - len(row)))
        usual = [row for row in rows.items[:SAMPLE] if len(row) == width] or rows.items[:1]
        if set(map(len, rows.items)) != {width}:
            while width > 1 and not any(any(row[width - 1 :]) for row in usual):
                width -= 1
            for row in rows.items:
                if len(row) < width or any(row[width:]):
                    raise at_line(
                        rows.line_of(row),
                        f"the rows are ragged: this one has {plural(len(row), 'column')},"
                        f" and line {rows.line_of(usual[0])} has {width}",
                    )
        return [Lines.of(rows.numbers, [row[i] for row in rows.items]) for i in range(width)]


def to_sheet(lines: Lines, request: Request) -> Sheet:
    if request.tokens != "words":
        lines = _join_quoted_lines(lines)
    separator: str | None
    if declared := re.fullmatch(r'"?sep=([,;\t|])"?', lines.text(0)):  # Excel's own hint
        lines, separator = lines[1:], declared[1]
    else:
        separator = find_separator(lines, request)
    if separator not in (None, " "):
        # Rows of empty cells, and rules such as |---|---|.
        filler = f' \t\xa0"{separator}'
        lines = lines[~lines.matching(f"[{filler}]*(:?[-=]{{3}}[-=:{filler}]*)?", f"{filler}-=:")]
    if not lines:
        raise no_data()
    if separator in (None, " ") and _are_labels_with_counts(lines):
        return Sheet(lines, None, _split_label)
    sheet = Sheet(lines, separator)
    return _with_aligning_tabs(sheet) if separator == "\t" else sheet


def _join_quoted_lines(lines: Lines) -> Lines:
    """The lines, with each quoted cell that has line breaks put on one line."""
    if not lines.hold('"'):
        return lines
    unpaired = iter(
        np.flatnonzero(arrow.to_numpy(pc.count_substring(lines.stored, '"')) % 2).tolist()
    )
    joined, keep = {}, np.ones(len(lines), bool)
    for start in unpaired:
        if _OPENING_QUOTE.search(first := lines.text(start)) and not _ENDS_IN_COUNT.search(first):
            if (end := next(unpaired, None)) is None:
                raise at_line(lines.line(start), "a quotation mark is not closed")
            joined[start] = " ".join(lines[start : end + 1].items)
            keep[start + 1 : end + 1] = False
    return lines.changed(joined)[keep]


def _split_at(separator: str | None, line: str) -> Row:
    if separator is None:
        return (unquote(line),)
    if '"' not in line:
        return tuple(line.split() if separator == " " else map(str.strip, line.split(separator)))
    if separator == " ":
        return tuple(map(unquote, re.findall(r'"[^"]*"(?!\S)|\S+', line)))
    if separator == "\t" and line.count("\t") == 1 and _ENDS_IN_COUNT.search(line):
        # A sentence before its count may have quotation marks of its own.
        return tuple(as_text(cell).strip() for cell in line.split("\t"))
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return tuple(map(str.strip, cells))


def _are_labels_with_counts(lines: Lines) -> bool:
    """Whether most lines are like "round=5474" or "round: 5474", each with a label of its own."""
    matches = [_LABEL_AND_COUNT.fullmatch(line[:SAMPLE]) for line in lines.sample]
    labels = {match[1] for match in matches if match and is_number(match[2])}
    return 2 * len(labels) > len(matches) and len(set(lines.sample)) == len(matches)


def _split_label(line: str) -> Row:
    match = _LABEL_AND_COUNT.fullmatch(line)
    return match.groups() if match else (line.strip(),)


def _with_aligning_tabs(sheet: Sheet) -> Sheet:
    """The sheet with repeated tabs read as one, if they were typed to line the columns up."""
    packed = {_pack_tabs(line).count("\t") for line in sheet.lines.sample}
    if len(packed) == 1 and len(set(map(len, sheet.sample.items))) > 1:
        return Sheet(sheet.lines.apply(_pack_tabs), "\t")
    return sheet


def _pack_tabs(line: str) -> str:
    return re.sub(r"\t\s+", "\t", line.strip())


def settle_spaces(sheet: Sheet, request: Request) -> Sheet:
    """Decides whether spaces part columns, lie inside labels with a count, or lie inside values."""
    sample = sheet.sample.items[:SAMPLE]
    counted = [row for row in sample if len(row) > 1 and any(map(is_number, row))]
    title = min(sample.index(counted[0]), MARGIN) if len(counted) > 1 else 0
    if not (request.needs_table or request.wants_corpus) and (
        2 * len(counted) < len(sample) - title or _are_numbered_labels(counted)
    ):
        if 2 * sum(len(row) > 1 for row in sample) > len(sample):
            request.note(
                "Each line is one value, spaces included. --column picks one of its words,"
                " and --tokens words reads it as a run of words."
            )
        return Sheet(sheet.lines, None)
    if len({len(row) for row in counted}) > 1:
        end = max(-1, 0, key=lambda end: sum(is_number(row[end]) for row in counted))
        labels = [row[:-1] if end else row[1:] for row in counted]
        if all(len(label) == 1 or not all(map(is_number, label)) for label in labels):
            return Sheet(sheet.lines, " ", partial(_split_count, end))
    return sheet


def _split_count(end: int, line: str) -> Row:
    """Splits a line into a count at one end, and a label of any number of words."""
    row = _split_at(" ", line)
    if len(row) < 3 or not is_number(row[end]):
        return row
    return (" ".join(row[:-1]), row[-1]) if end else (row[0], " ".join(row[1:]))


def _are_numbered_labels(rows: list[Row]) -> bool:
    """Whether the rows are like "Type 1", and repeat whole as those of a table of counts do not."""
    return 4 * len(set(rows)) <= 3 * len(rows) and all(
        sum(map(is_number, row)) == 1 for row in rows
    )
