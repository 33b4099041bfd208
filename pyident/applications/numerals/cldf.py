"""The numerals of a CLDF data set: each number's first form, as morphemes."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pyident.io.read.request import at_line
from pyident.support.errors import InputError
from pyident.support.text import read_text
from pyident.support.words import quote

WHOLE = re.compile(r"0*([0-9]{1,9})(?:[.,]0*)?")


class Entry(NamedTuple):
    language: str
    number: int
    numeral: Any
    line: int


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. CLDF fixes the CSV dialect, so none is guessed."""
    reader = csv.DictReader(io.StringIO(text), restval="")
    return ((reader.line_num, {str(k).lower(): v for k, v in row.items()}) for row in reader)


def cldf_entries(text: str, file: Path) -> Iterator[Entry]:
    """The first form of each number in each language.

    Morphemes are told apart by cognate sets, else by glosses, else by sounds between + signs.
    """
    values, forms = {}, list(_records(text))
    if (parameters := file.with_name("parameters.csv")).exists():
        for _, row in _records(read_text(str(parameters))):
            values[row.get("id")] = row.get("numbervalue") or row.get("number") or row.get("id")
    column = next((c for c in ("cognates", "morphemes") if any(r.get(c) for _, r in forms)), None)
    if not column and not any("+" in row.get("segments", "") for _, row in forms):
        raise InputError("the forms are not cut into morphemes: by Cognates, Morphemes, or a +")
    seen = set()
    for line, row in forms:
        name, parameter = row.get("language_id", ""), row.get("parameter_id", "")
        if not (whole := WHOLE.fullmatch(values.get(parameter) or parameter)):
            raise at_line(line, f"parameters.csv beside it gives no number for {quote(parameter)}")
        if (name, number := int(whole[1])) not in seen:
            seen.add((name, number))
            morphemes = (
                row[column] if column else row["segments"].replace(" ", "").replace("+", " ")
            )
            yield Entry(name, number, morphemes, line)
