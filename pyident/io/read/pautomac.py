"""PAutomaC and Abbadingo files.

The header gives the numbers of strings and of symbols. Each line below gives a string's length
and its symbols, and in Abbadingo's format a label before those. FlexFringe extends that format:
a number or a symbol may have attributes after a colon, and a symbol data after a slash.
"""

import re
from collections import Counter

from pyident.data.kinds import Corpus, Run
from pyident.io.read.lines import MARGIN, SAMPLE, Lines, note_skipped
from pyident.io.read.request import Found, Request, at_line, no_data
from pyident.io.read.strings import as_tokens, refuse_too_many
from pyident.support.words import plural, quote

# Some generators add the size of the target machine.
_HEADER = re.compile(r"[0-9]{1,15}( [0-9]{1,15}){1,2}")
_ATTRIBUTES = re.compile(r"(?<=.)[:/].*")
_POSITIVE, _NEGATIVE, _UNKNOWN = "1", "0", "-1"


def _cells(line: str) -> list[str]:
    """The line's cells, parted by spaces or by the separator that a spreadsheet saved it with."""
    cells = line.replace(",", " ").replace(";", " ").split()
    if ":" not in line and "/" not in line:
        return cells
    # Commas also part the attributes of one symbol.
    cells = line.split() if " " in line.strip() else cells
    return [re.sub(r"^(-?[0-9]+):.*", r"\1", cell) for cell in cells[:2]] + cells[2:]


def _fits(row: list[str], start: int) -> bool:
    """Whether the cell before ``start`` is the number of cells from there on."""
    return len(row) >= start and row[start - 1] == str(len(row) - start)


def find_header(lines: Lines) -> tuple[int, int] | None:
    """The header's index and how many cells precede the symbols, if the file is of this kind."""
    head = [_cells(line[:SAMPLE]) for line in lines.sample[:MARGIN]]
    top = next((i for i, row in enumerate(head) if row and "".join(row).isdigit()), None)
    if top is None or not _HEADER.fullmatch(" ".join(head[top])):
        return None
    rows = list(filter(None, map(_cells, lines.sample[top + 1 :][: SAMPLE // 10])))
    start = max(1, 2, key=lambda start: sum(_fits(row, start) for row in rows))
    if start == 1 and len(head[top]) > 2:
        return None
    # "3 or more,12" in a table of counts is no string of three symbols.
    widths = [len(row) for row in rows if _fits(row, start) and row[1:2] != ["or"]]
    # A table of numbers can fit by chance, but its rows are as wide as its first.
    counted = len(widths) == len(rows) > 1 and int(head[top][0]) == len(lines) - top - 1
    unlike = 3 * len(widths) >= 2 * len(rows) and set(widths) - {len(head[top])}
    return (top, start) if counted or unlike else None


def note_lengths(sample: Lines, request: Request) -> None:
    rows = [line.split() for line in sample.items]
    if len(set(map(len, rows))) > 1 and any(all(_fits(r, i) for r in rows) for i in (1, 2)):
        request.note(
            "Each line seems to give its length, which is read as a token. A PAutomaC or Abbadingo"
            " file starts with a header: the numbers of strings and of symbols."
        )


def read_pautomac(lines: Lines, top: int, start: int, request: Request) -> Found:
    note_skipped(request, "a title", lines[:top])
    declared, size = map(int, _cells(lines.text(top))[:2])
    header, body = lines.line(top), lines[top + 1 :]
    refuse_too_many(body)
    rows = dict(zip(body.distinct, map(_cells, body.distinct), strict=True))
    body = body[~body.among([line for line, row in rows.items() if not row])]
    rows = {line: row for line, row in rows.items() if row}
    rows = _without_attributes(rows, start, size, lines.text(top), request)
    symbols: set[str] = set()
    for line, row in rows.items():
        if not _fits(row, start):
            given = quote(row[start - 1]) if len(row) >= start else "nothing"
            following = plural(max(len(row) - start, 0), "symbol")
            raise at_line(body.line_of(line), f"the length is given as {given} before {following}")
        symbols.update(row[start:])
        if len(symbols) > size:
            raise at_line(
                body.line_of(line),
                f"this makes {plural(len(symbols), 'symbol')} in all, and the header on line"
                f" {header} gives {size}",
            )
    if declared != len(body):
        raise at_line(
            header, f"the header gives {plural(declared, 'string')}, and there are {len(body):,}"
        )
    kept = body.items if start == 1 else _examples(body, rows, request)
    tokens = as_tokens([row[start:] for row in rows.values()], request)
    strings = list(map(dict(zip(rows, tokens, strict=True)).__getitem__, kept))
    layout = "PAutomaC's format" if start == 1 else "Abbadingo's format"
    if (request.kind or request.prefer) == "run":
        return Found(Run(*strings), layout)
    return Found(Corpus(strings), layout)


def _without_attributes(
    rows: dict[str, list[str]], start: int, size: int, header: str, request: Request
) -> dict[str, list[str]]:
    """The rows with bare symbols. A colon is part of a symbol if the file reads well that way."""
    symbols = {symbol for row in rows.values() for symbol in row[start:]}
    bare = {symbol: _ATTRIBUTES.sub("", symbol) for symbol in symbols}
    extended = ":" in header or any(re.match(r"\S+\s+[0-9]+:", line) for line in rows)
    if symbols == set(bare.values()) or not (extended or len(symbols) > size):
        return rows
    request.warn("The attributes after the symbols are left out: pyident reads the symbols alone.")
    return {line: row[:start] + [bare[x] for x in row[start:]] for line, row in rows.items()}


def _examples(body: Lines, rows: dict[str, list[str]], request: Request) -> list[str]:
    """The lines of the positive examples, or all of a test set."""
    for line, row in rows.items():
        if row[0] not in (_POSITIVE, _NEGATIVE, _UNKNOWN):
            raise at_line(body.line_of(line), f"the label {quote(row[0])} is none of 1, 0 and -1")
    labels = Counter(rows[line][0] for line in body.items)
    if labels[_UNKNOWN] == len(body):
        request.note("Every label is -1 (unknown), as in a test set, so all the strings are read.")
        return body.items
    if not labels[_POSITIVE]:
        raise no_data("no string has the label 1, and pyident learns from positive examples")
    for label, meaning in (_NEGATIVE, "rejected"), (_UNKNOWN, "unknown"):
        if labels[label]:
            request.warn(
                f"Left out {plural(labels[label], 'string')} with the label {label} ({meaning}):"
                " pyident learns from positive examples, and a model may allow these too."
            )
    return [line for line in body.items if rows[line][0] == _POSITIVE]
