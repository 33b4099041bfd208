"""Tables of values and counts."""

import re
from collections.abc import Iterable

from pyident.data.kinds import Corpus, Draws
from pyident.data.outcomes import Outcome
from pyident.io.read.cells import is_word
from pyident.io.read.columns import Column, as_column
from pyident.io.read.lines import SAMPLE, Lines
from pyident.io.read.missing import complete
from pyident.io.read.request import Found, Request, listing
from pyident.io.read.strings import read_strings, settled
from pyident.io.read.table import Table
from pyident.io.read.totals import without_total
from pyident.io.read.values import read_counts, read_joint
from pyident.support.errors import InputError
from pyident.support.rationals import added_up
from pyident.support.words import quote

# uniq -c pads its counts to 7 places (GNU) or 4 (BSD), and one space follows.
_UNIQ = re.compile(r"( *[1-9][0-9]*)( \S| ?$)")
_UNIQ_WIDTHS = ({7}, {4})


def read_count_table(values: list[Column], counts: Column, request: Request) -> Found:
    if request.kind == "run":
        raise InputError(
            f"{counts} holds counts, which have no order: drop --as run, or pick a --column"
        )
    if len(values) == 1:
        # Counts have no order, so their values cannot be a run.
        in_order = request.prefer == "sequences"
        request = request.for_corpus() if in_order else settled(values[0].cells, request)
    table = without_total(complete(Table([*values, counts]), [counts], request), request)
    *values, counts = complete(table, table.columns[:-1], request).columns
    amounts = read_counts(counts, request)
    if len(amounts) < len(table):
        total = sum(read_counts(table.columns[-1], request))
        request.warn(f"The dropped rows count {total - sum(amounts):,} of {total:,} observations.")
    _note_rows_apart(values[0], request)
    if request.wants_corpus:
        strings, tokens = read_strings(only_column(values).cells, request)
        layout = f"a table of strings of {tokens} ({values[0]}) and counts ({counts})"
        return Found(Corpus(_add_up(strings, amounts, request)), layout)
    totals = _add_up(read_joint(values, request), amounts, request)
    draws = Draws(totals)._named(column.name for column in values)
    return Found(draws, f"a table of values ({listing(values)}) and counts ({counts})")


def only_column(columns: list[Column]) -> Column:
    if len(columns) > 1:
        described = listing(columns)
        raise InputError(f"a corpus is one column, and there are {described}: pass one --column")
    return columns[0]


def _add_up(outcomes: Iterable[Outcome], counts: list[int], request: Request) -> dict[Outcome, int]:
    totals = added_up(zip(outcomes, counts, strict=True))
    if len(totals) < len(counts):
        request.note("The counts of rows with the same value are added up.")
    return totals


def _note_rows_apart(values: Column, request: Request) -> None:
    """Notes a first or last row that stands apart: "Peas, 1866" may be a title or a count."""
    cells = values.cells
    for index, gap in (0, 1), (-1, len(cells) - 1):
        if len(cells) > 2 and cells.gap_before(gap):
            request.note(
                f"Line {cells.line(index)}, {quote(cells.text(index))}, stands apart but is read"
                " as a value. If it is a title or a footnote, remove it."
            )


def is_uniq_output(lines: Lines) -> bool:
    matches = [match for line in lines.sample if (match := _UNIQ.match(line))]
    widths = {len(match[1]) for match in matches if match[1].startswith(" ")}
    has_values = 2 * sum(bool(match[2].strip()) for match in matches) > len(matches)
    return len(matches) == min(len(lines), SAMPLE) and widths in _UNIQ_WIDTHS and has_values


def read_uniq_output(lines: Lines, request: Request) -> Found:
    counts = Column(lines.apply(lambda line: line.strip().partition(" ")[0]))
    values = Column(lines.apply(lambda line: line.strip().partition(" ")[2].strip()), 2)
    if values.is_numeric:
        request.note(
            "The counts come first, as from uniq -c."
            " If the values come first, pass --as counts --column 1."
        )
    return read_count_table([values], counts, request)


def read_bare_counts(counts: Column, request: Request) -> Found:
    request.note("The counts have no values beside them, so the outcomes are numbered from 1.")
    return Found(Draws(dict(enumerate(read_counts(counts, request), 1))), "a list of counts")


def read_counts_across(table: Table, request: Request) -> Found:
    """Reads a table on its side: a row of values above their counts, perhaps named at the left."""
    rows = [table.header or table.row(0), table.row(-1)]
    start = 1 if is_word(rows[1].items[0][0]) else 0
    values, counts = (Column(as_column(row).cells[start:]) for row in rows)
    found = read_count_table([values], counts, request)
    return Found(found.data, "a row of values above a row of counts")
