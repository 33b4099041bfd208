"""Reading several groups of data: from one table with a column that names them, or a file each."""

import csv
from collections.abc import Mapping
from dataclasses import replace

from pyident.data.outcomes import Outcome
from pyident.io.read.lines import Numbered, filled_lines, note_skipped, without_comments
from pyident.io.read.matching import respelled, symbols
from pyident.io.read.reading import Reading
from pyident.io.read.request import Request, no_data
from pyident.io.read.sheet import settle_spaces, to_sheet
from pyident.io.read.spelling import in_one_spelling
from pyident.io.read.table import Table, to_table
from pyident.io.read.tabular import read_table
from pyident.io.read.totals import above_total
from pyident.support.errors import InputError, naming
from pyident.support.text import read_text
from pyident.support.words import printable, quote


def read_groups(path: str, column: str, request: Request) -> dict[str, Reading]:
    """The table's rows, parted by their label in the column. Each part reads as a file would."""
    source = "standard input" if path == "-" else path
    with naming(printable(source)):
        if not (lines := without_comments(filled_lines(read_text(path)), request)):
            raise no_data()
        asking = replace(request, columns=(*request.columns, column))
        try:
            sheet = to_sheet(lines, asking)
            table = to_table(
                settle_spaces(sheet, asking) if sheet.separator == " " else sheet, asking
            )
        except csv.Error as error:
            raise InputError(f"this is not valid CSV: {error}") from None
        if (above := above_total(table)) is not table:
            note_skipped(request, "the total", table.row(-1))
        (labels,) = above.select((column,), "--by")
        others = [other for other in above.columns if other is not labels]
        if not others or labels in above.select(request.columns):
            raise InputError(f"{labels} names the groups, so another column must hold the data")
        if "" in labels.cells.distinct:
            raise labels.refuse("", f"the cell in {labels} is empty: each row must name its group")
        rows: dict[str, list[int]] = {}
        for row, label in enumerate(in_one_spelling(labels.cells, request)):
            rows.setdefault(label, []).append(row)
        if len(rows) < 2:
            raise InputError(f"{labels} has one value only, so there is nothing to compare")
        # The whole table settles which columns hold the data, so that all groups agree.
        data, layout = read_table(Table(others, above.header), replace(request, notes=[]))
        readings = {}
        for label, own in rows.items():
            part = [
                replace(c, cells=Numbered([c.cells.items[i] for i in own], c.cells.numbers[own]))
                for c in others
            ]
            with naming(f"the group {quote(label)}"):
                found = read_table(Table(part, above.header), request)
                if found.layout != layout:
                    raise InputError("it is unclear what the rows hold: pass --column, or --as")
            spelling = symbols(data, "sequences")
            readings[label] = respelled(
                Reading(found.data, source, layout, tuple(request.notes)), spelling
            )
    return readings


def in_one_alphabet(readings: Mapping[str, Reading]) -> dict[str, Reading]:
    """Each file's symbols, as the first that has them spells them."""
    found, known = {}, list[Outcome]()
    for name, reading in readings.items():
        found[name] = respelled(reading, known)
        known += symbols(found[name].data, "sequences")
    return found
