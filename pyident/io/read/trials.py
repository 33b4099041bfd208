"""A table with one trial a row, as one run or as a run for each participant."""

from collections.abc import Sequence
from itertools import pairwise

from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome
from pyident.io.read import names
from pyident.io.read.cells import is_digits
from pyident.io.read.columns import Column
from pyident.io.read.lines import SAMPLE
from pyident.io.read.request import Found, Request, listing
from pyident.io.read.spelling import in_one_spelling
from pyident.io.read.table import Table
from pyident.support.errors import InputError


def read_trials(
    outcomes: list[Outcome], layout: str, table: Table, observed: list[Column], request: Request
) -> Found:
    """The outcomes of the rows, parted by the columns that ``--by`` names."""
    others = [column for column in table.columns if column not in observed]
    if not (by := table.select(request.by, "--by")):
        _note_sources(others, request)
        _note_disorder([range(len(table))], others, request)
        return Found(Run(outcomes), layout)
    for column in by:
        if column in observed:
            raise InputError(f"both --column and --by name {column}")
        if "" in column.cells.distinct:
            raise column.refuse("", f"the cell in {column} is empty: each row must name its run")
    runs: dict[tuple[str, ...], list[int]] = {}
    labels = [in_one_spelling(column.cells, request) for column in by]
    for row, label in enumerate(zip(*labels, strict=True)):
        runs.setdefault(label, []).append(row)
    _note_disorder(list(runs.values()), others, request)
    data = Run(*([outcomes[row] for row in rows] for rows in runs.values()))
    return Found(data, f"{layout}; a run for each {listing(by)}")


def _note_sources(columns: list[Column], request: Request) -> None:
    for column in columns:
        if names.means_source(column.name) and 1 < len(column.cells.distinct) < len(column.cells):
            request.note(
                f"All rows are one run, whatever their {column}."
                f" --by {column} gives each a run of its own."
            )
            return


def _note_disorder(runs: Sequence[Sequence[int]], columns: list[Column], request: Request) -> None:
    for column in (column for column in columns if names.means_trial(column.name)):
        cells = column.cells.items
        for before, row in (pair for rows in runs for pair in pairwise(rows[:SAMPLE])):
            numbered = is_digits(cells[before]) and is_digits(cells[row])
            if numbered and column.number(cells[row]) < column.number(cells[before]):
                request.note(
                    f"{column} goes back on line {column.cells.line(row)}, within a run. The rows"
                    " are read in the file's order: sort them, or part them with --by."
                )
                return
