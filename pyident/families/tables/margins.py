"""Margins as people give them: by position or by column name, in Python or typed."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, TypeAlias

from pyident.families.tables.structure import (
    Structure,
    independence,
    listing,
    of_margins,
    variable_names,
)
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.words import plural, quote, shorten

INDEPENDENCE = "independence"
Margins: TypeAlias = list[list[int | str]] | str


def as_margins(given: Any) -> Margins:
    """The margins as lists, checked as far as they can be without data."""
    if isinstance(given, str) and given == INDEPENDENCE:
        return given
    margins = [[_variable(v) for v in _group(margin)] for margin in _group(given)]
    variables = list(dict.fromkeys(v for margin in margins for v in margin))
    limits.require(len(variables), limits.VARIABLES, "variables in a table")
    if len(variables) < 2:
        raise InputError("the margins must name at least 2 variables")
    _decomposed([set(map(variables.index, margin)) for margin in margins])
    return margins


def _group(items: Any) -> list[Any]:
    group = list(items) if isinstance(items, Iterable) and not isinstance(items, str) else []
    if not group:
        raise InputError(f"margins are lists of variables, as in [[0], [1]], not {quote(items)}")
    return group


def _variable(given: Any) -> int | str:
    if isinstance(given, str):
        return given
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < 0:
        raise InputError(f"a variable is a position from 0 or a column's name, not {quote(given)}")
    return int(given)


def _decomposed(margins: Sequence[set[int]]) -> Structure:
    if not (structure := of_margins(margins)):
        raise InputError(
            "the margins are not decomposable, as they close a cycle that no margin fills:"
            " join the margins on the cycle, or drop one of them"
        )
    return structure


def parse_margins(text: str) -> list[list[int | str]]:
    """Reads ``1+3/2+3`` or ``Admit+Dept/Gender+Dept``. Typed numbers count from 1."""
    words = [[word.strip() for word in margin.split("+")] for margin in text.split("/")]
    if not all(word.strip("0") for margin in words for word in margin):
        raise InputError(
            f"expected margins such as 1+3/2+3, by name or by number from 1, not {quote(text)}"
        )
    return [[int(w) - 1 if w.isdecimal() and len(w) < 4 else w for w in m] for m in words]


def resolved(margins: Margins, width: int, given: Sequence[str]) -> Structure:
    """The structure that the margins mean in a table with these variables."""
    if isinstance(margins, str):
        return independence(width)
    names = variable_names(given, width)
    have = f"the table has {plural(width, 'variable')}: {shorten(listing(names), 200)}"

    def position(variable: int | str) -> int:
        if isinstance(variable, int):
            if variable >= width:
                raise InputError(f"the margins need {variable + 1:,} variables, and {have}")
            return variable
        alike = [name for name in names if name.casefold() == variable.casefold()]
        if variable not in names and len(alike) != 1:
            raise InputError(f"no variable is called {quote(variable)}: {have}")
        return names.index(variable if variable in names else alike[0])

    positions = [set(map(position, margin)) for margin in margins]
    if missing := [names[v] for v in range(width) if not any(v in m for m in positions)]:
        raise InputError(
            f"the margins leave out {listing(missing)}: put each variable in a margin,"
            " or take only the others from the data"
        )
    return _decomposed(positions)
