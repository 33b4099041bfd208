"""``pyident.read``: the readers of the command line, with arguments in place of flags."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from pyident.data.kinds import Data
from pyident.io.read.groups import read_groups
from pyident.io.read.reading import Reading, read_source
from pyident.io.read.request import Caution, Kind, Request, Tokens
from pyident.support.errors import InputError
from pyident.support.warning import warn

Names: TypeAlias = str | int | Sequence[str | int]

_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'(?!\w)|"[^"]*\""""
_FLAG = re.compile(
    rf"{_QUOTED}|--(?P<flag>(?:no-)?(?:as|column|by|count|time|tokens|header|drop-missing|totals|sheet))"
    rf"\b(?: (?P<value>\d+|\"[^\"]*\"|(?:draws|counts|run|corpus|images|chars|words)\b))?"
    r"|(?P<line>\b[Ll]ine(?= \d))|(?P<command>pyident compare)"
)
_ARGUMENTS = {"as": "kind", "column": "columns"}


def read(
    source: Any,
    *,
    kind: Kind | None = None,
    columns: Names = (),
    count: str | int | None = None,
    by: Names = (),
    time: Names = (),
    groups: str | int | None = None,
    tokens: Tokens | None = None,
    header: bool | None = None,
    drop_missing: bool = False,
    totals: bool | None = None,
    sheet: str | int | None = None,
) -> Any:
    """Read a file or a data frame as ``Draws``, a ``Corpus`` or a ``Run``.

    A column is given by its name, in any letter case, or by its position from 1. The result's
    ``notes`` say how the source was read. Where values were merged or dropped, or are in doubt,
    there is also a warning. Where no reading is safe, an ``InputError`` names the argument that
    settles it.

    - ``source``: a path to text, FASTA, Parquet or a workbook, gzipped or not; or a frame or a
      series of pandas, Polars or Arrow.
    - ``kind``: what it holds: "draws", "counts", "run", "corpus" or "images".
    - ``columns``: the column of outcomes, or several for joint outcomes.
    - ``count``: the column that says how often each row occurred.
    - ``by``: the columns that say which run a row belongs to, such as a participant or a case.
    - ``time``: the columns by which to put the rows in order.
    - ``groups``: the column that names groups. The result is then a dict, which ``compare`` takes.
    - ``tokens``: whether one symbol is one of the "chars" or one of the "words".
    - ``header``: whether a file's first row names the columns.
    - ``drop_missing``: drop and count missing values, which are otherwise refused.
    - ``totals``: whether the last row is the total of the others.
    - ``sheet``: the sheet of a workbook.

    >>> import pandas as pd
    >>> survey = pd.DataFrame({"town": list("AABB"), "vote": ["y", "n"] * 2, "n": [30, 70, 55, 45]})
    >>> read(survey, columns="vote", count="n")
    <200 draws of 2 outcomes>
    >>> read(survey, groups="town", count="n")
    {'A': <100 draws of 2 outcomes>, 'B': <100 draws of 2 outcomes>}
    """
    is_file = isinstance(source, str) or hasattr(source, "__fspath__")
    try:
        request = Request(
            kind,
            _names(columns),
            tokens,
            header,
            "draws",
            by=_names(by),
            count=None if count is None else str(count),
            time=_names(time),
            drop_missing=drop_missing,
            totals=totals,
            sheet=None if sheet is None else str(sheet),
        )
        if groups is None:
            readings = {"": read_source(source, request)}
        else:
            readings = read_groups(source, str(groups), request)
    except InputError as error:
        message = str(error) if groups is None or by else str(error).replace("--by", "groups=")
        raise type(error)(_in_python(message, is_file)) from None
    notes = dict.fromkeys(note for reading in readings.values() for note in reading.notes)
    for note in notes:
        if isinstance(note, Caution):
            warn(_in_python(note, is_file))
    found = {name: _noted(reading, is_file) for name, reading in readings.items()}
    return found[""] if groups is None else found


def _names(given: Names) -> tuple[str, ...]:
    return (str(given),) if isinstance(given, str | int) else tuple(map(str, given))


def _noted(reading: Reading, is_file: bool) -> Data:
    notes = (_in_python(note, is_file) for note in reading.notes)
    reading.data._notes = (f"Read from {reading.source} ({reading.layout}).", *notes)
    return reading.data


def _in_python(message: str, is_file: bool) -> str:
    """The message with arguments for flags, and with rows for lines where there is no file."""

    def translate(match: re.Match[str]) -> str:
        if match["line"]:
            return match[0] if is_file else "Row" if match[0].istitle() else "row"
        if not match["flag"]:
            return "groups=" if match["command"] else match[0]
        flag, value = match["flag"], match["value"] or ""
        name = flag.removeprefix("no-").replace("-", "_")
        if name in ("header", "drop_missing", "totals"):
            return f"{name}={not flag.startswith('no-')}" + f" {value}" * bool(value)
        return f"{_ARGUMENTS.get(name, name)}=" + (f'"{value}"' if value.isalpha() else value)

    return _FLAG.sub(translate, message)
