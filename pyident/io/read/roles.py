"""Which column holds counts, if any does, and which hold the values that it counts."""

from pyident.data import names
from pyident.io.read.cells import is_missing_number
from pyident.io.read.columns import Column
from pyident.io.read.design import tell_rows_apart
from pyident.io.read.request import Request, at_line, listing
from pyident.io.read.table import Table
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.words import quote

# From this many rows, 1, 2, 3, ... beside values that repeat may well be row numbers.
_LONG = 20


def find_counts(columns: list[Column], chosen: list[Column], request: Request) -> Column | None:
    """The column of counts, or None if each row is one observation."""
    if len(columns) < 2 or (chosen and request.kind in ("draws", "run")) or request.time:
        return None
    named = named_counts(columns)
    if request.kind == "counts":
        free = [column for column in columns if column not in chosen] or columns
        numeric = [column for column in free if column.is_numeric] or free
        return named if named in free else numeric[-1]
    unnamed = _counts_of_strings if request.wants_corpus else _unnamed_counts
    if named and not chosen and (persons := next(filter(_codes_persons, columns), None)):
        raise _count_or_observation(named, persons)
    counts = named or unnamed(columns, chosen, request)
    if counts and not chosen and request.kind in (None, "corpus"):
        _refuse_other_numbers(counts, columns[0])
    return None if counts in chosen else counts


def _codes_persons(column: Column) -> bool:
    return names.means_person(column.name) and column.are_codes


def _is_measured(numbers: Column, labels: list[Column], request: Request) -> bool:
    """Whether the names say that the numbers were observed on each row. If unsure, it asks."""
    if names.means_measurement(numbers.name):
        return not all(names.is_usual_name(column.name) for column in labels)
    individuals = [column for column in labels if names.means_individual(column.name)]
    if not individuals or any(column.are_codes for column in individuals):
        return bool(individuals)
    if names.means_tally(numbers.name) or request.columns or request.kind:
        return request.kind in ("draws", "run")
    raise _count_or_observation(numbers, individuals[0])


def _count_or_observation(numbers: Column, individuals: Column) -> InputError:
    return InputError(
        f"{numbers} could count each {individuals}, or be observed once on each:"
        f" pass --count {numbers.position}, or --column {numbers.position}"
    )


def refuse_counts_in_order(table: Table, request: Request) -> None:
    """Refuses to read a table of counts row by row, as if each row were one step."""
    counts = [column for column in table.columns if names.means_count(column.name)]
    if len(counts) != 1 or not counts[0].has_naturals or counts[0] in table.select(request.columns):
        return
    others = [column for column in table.columns if column is not counts[0]]
    ordering = names.means_time, names.means_step, names.means_row_number
    if request.time or any(means(column.name) for column in others for means in ordering):
        return
    if others and tell_rows_apart(others):
        advice = "pyident compare reads each group's counts" if request.by else "drop --as run"
        raise InputError(f"{counts[0]} holds counts, which have no order and make no run: {advice}")


def _refuse_other_numbers(counts: Column, first: Column) -> None:
    if names.means_derived(counts.name):
        raise InputError(
            f"{counts} holds shares, and the evidence depends on how many observations there were:"
            " give the counts, or pass --as counts if these are"
        )
    rows = len(counts.cells)
    if names.means_time(first.name) and rows >= 2 * _LONG and first.never_repeats:
        raise InputError(
            f"{counts} could count each value of {first}, or hold one observation a row:"
            f" pass --as counts, or --column {counts.position}"
        )


def named_counts(columns: list[Column]) -> Column | None:
    named = [c for c in columns if names.means_count(c.name)] or [
        c for c in columns if names.may_mean_count(c.name) and _may_count(c, columns)
    ]
    # Beside "count", a "frequency" with decimals is a proportion.
    whole = [column for column in named if column.is_numeric and not column.has_fractions]
    return (whole or named)[-1] if named else None


def _may_count(column: Column, columns: list[Column]) -> bool:
    others = [other for other in columns if other is not column]
    # In "n,families", n is the value.
    leads_numbers = column is columns[0] and all(other.is_numeric for other in others)
    return column.is_numeric and not leads_numbers and tell_rows_apart(others)


def _unnamed_counts(columns: list[Column], chosen: list[Column], request: Request) -> Column | None:
    """The column of counts by its place: numbers at one end, beside values that occur once each."""
    *values, counts = columns
    if not _could_be_counts(counts):
        counts, *values = columns
        if not counts.is_numeric or (counts.counts_up and len(counts.cells) > 2):
            return None
    if counts in chosen or any(c.counts_up and names.means_time(c.name) for c in values):
        return None
    if len(values) > 1:
        if any(c.is_numeric or c.never_repeats for c in values) or not tell_rows_apart(values):
            return None
        if _is_measured(counts, values, request):
            return None
    elif (
        (counts.name and values[0].never_repeats and _is_measured(counts, values, request))
        or (request.kind and values[0].is_numeric)
        or names.means_time(values[0].name)
    ):
        return None
    elif doubt := _doubt(values[0], counts):
        if chosen or request.kind:
            return None
        raise doubt
    if counts.name or values[0].is_numeric or len(values) > 1:
        request.offer(
            f"The numbers in {counts} are read as counts."
            f" --column {counts.position} reads them as observations."
        )
    return counts


def _counts_of_strings(
    columns: list[Column], chosen: list[Column], request: Request
) -> Column | None:
    """The column of counts beside a corpus, if there is one.

    Strings may be digits, and sentences often stand beside a rating or a class.
    """
    if chosen and any(column.name for column in columns):
        return None
    strings, counts, *more = columns
    if not more and counts.name and (counts.counts_up or names.means_row_number(counts.name)):
        return None
    if more or not _could_be_counts(counts) or (counts.name and not strings.never_repeats):
        return _unnamed_counts(columns, chosen, request)
    if counts.name:
        request.note(
            f"The numbers in {counts} are read as counts. --column {strings.position} ignores them."
        )
    return counts


def _could_be_counts(column: Column) -> bool:
    return column.is_numeric or all(map(is_missing_number, column.sample))


def _doubt(values: Column, counts: Column) -> InputError | None:
    """An error that says why two columns might not be values and their counts, or None."""
    flags = f"pass --as counts if {counts} holds counts, or --column to pick the observations"
    if not values.never_repeats:
        cell = next(
            cell for cell, n in values.cells[: limits.OUTCOMES + 1].tally().items() if n > 1
        )
        again = values.cells[values.cells.equal(cell)].line(1)
        return at_line(again, f"the value {quote(cell)} comes again: {flags}")
    rows = len(values.cells)
    if values.counts_up and rows >= _LONG and 2 * counts.cells.n_distinct <= rows:
        return InputError(f"{values} could hold values or row numbers: {flags}")
    if counts.counts_up and rows > 2 and values.is_numeric and not values.counts_up:
        return InputError(
            "either column could hold the counts:"
            " pass --as counts, and name the column of values with --column"
        )
    if values.is_numeric and not (values.is_sorted or counts.is_sorted):
        return InputError(f"these could be pairs of numbers, or decimals with a comma: {flags}")
    return None


def values_beside(counts: Column, columns: list[Column], request: Request) -> list[Column]:
    """The columns before the counts, else those after them, less any derived from the counts."""
    others = [column for column in columns if column is not counts]
    plain = [c for c in others if not (names.means_derived(c.name) or names.means_row_name(c.name))]
    plain = plain or others[:1]
    values = [column for column in plain if column.position < counts.position] or plain
    if unused := [column for column in others if column not in values]:
        request.note(f"Left out {listing(unused)}. --column picks the columns of values.")
    elif len(values) > 1:
        request.note("The outcomes are joint. --column picks some columns and sums over the rest.")
    elif values[0].is_numeric and counts.position < values[0].position:
        request.offer(f"If {counts} holds the values, pass --as counts --column {counts.position}.")
    elif names.means_time(values[0].name) and counts.name:
        request.offer(f"--column {counts.position} reads each number in {counts} as a draw.")
    return values
