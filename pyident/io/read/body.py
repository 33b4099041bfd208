"""The body of a table, parsed by Arrow."""

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pyident.io.read import arrow
from pyident.io.read.arrow import Texts
from pyident.io.read.lines import Lines


def parse_body(lines: Lines, separator: str | None, width: int) -> list[Lines] | None:
    """The columns, or None if a line is ragged or has quotation marks that CSV does not allow."""
    quoted = lines.hold('"')
    if separator is None and not quoted:
        return [Lines(lines.numbers, lines.stored, "spaces")] if width == 1 else None
    if quoted and not _are_quoted_plainly(lines, separator):
        return None
    if separator == " " and not quoted:
        words = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines.stored))
        lines = Lines(lines.numbers, pc.binary_join(words, arrow.of_text(" ")))
    try:
        columns = _parse(lines.ended, separator or "\x01", width)
    except pa.ArrowInvalid:
        return None
    if len(columns[0]) != len(lines):
        return None
    return [Lines(lines.numbers, cells, "spaces") for cells in columns]


def _are_quoted_plainly(lines: Lines, separator: str | None) -> bool:
    """Whether quotation marks only ever enclose a whole cell, and one space parts spaced cells."""
    mark = f"[{separator}]" if separator else r"\x01"
    bare = r'[^"\pZ\s]+' if separator == " " else f'[^"{separator or ""}]*'
    cell = '"[^"]*"' if separator == " " else '"(?:[^"]|"")*"'
    pattern = f"^(?:{cell}|{bare})(?:{mark}(?:{cell}|{bare}))*\n$"
    return bool(pc.all(pc.match_substring_regex(lines.ended, pattern)).as_py())


def _parse(lines: Texts, separator: str, width: int) -> list[Texts]:
    names = list(map(str, range(width)))
    table = csv.read_csv(
        arrow.owned(arrow.to_bytes(lines)),
        csv.ReadOptions(column_names=names),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    return list(table.columns)
