"""A result's tables as lists of plain dicts, in which each column has one type."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from pyident.base.form import Estimate, Form
from pyident.base.model import Model
from pyident.base.showing import plain
from pyident.data.kinds import Data
from pyident.data.transitions import Context
from pyident.support.errors import InputError
from pyident.support.words import quote
from pyident.verdict.comparison import Cell, variables_of

Records: TypeAlias = list[dict[str, Any]]
_FIGURES = "probability", "observed", "expected", "residual"


def chosen(tables: Mapping[str, Callable[[], Records]], name: str) -> Records:
    if not isinstance(name, str) or name not in tables:
        raise InputError(f"table must be one of {', '.join(tables)}, not {quote(name)}")
    return tables[name]()


def of_estimates(estimates: Mapping[str, Estimate]) -> Records:
    return [
        {"name": name, "value": float(value), "low": float(low), "high": float(high)}
        for name, (value, low, high) in estimates.items()
    ]


def of_counts(cells: list[Cell], model: Model, data: Data, form: Form | None = None) -> Records:
    names = [
        f"{name} (variable)" if name in _FIGURES else name for name in variables_of(cells, data)
    ]

    def place(cell: Cell) -> dict[str, Any]:
        if names and isinstance(cell.outcome, tuple):
            return dict(zip(names, cell.outcome, strict=True))
        parts = headed(cell.context, model, form).items()
        columns = {name: part[0] if len(part) == 1 else part for name, part in parts}
        return {**columns, "outcome": "(end)" if cell.outcome is None else cell.outcome}

    rows = [place(cell) | {name: getattr(cell, name) for name in _FIGURES} for cell in cells]
    blank = dict.fromkeys(name for row in rows for name in row)
    return plain([blank | row for row in rows])


def headed(context: Context, model: Model, form: Form | None) -> dict[str, Context]:
    """The context in named columns, less those that are empty."""
    parts = (form and form.headed(context)) or {"state" if model._by_state else "after": context}
    return {name: part for name, part in parts.items() if part}
