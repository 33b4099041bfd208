"""What the compound laws share: their checks, files and printing."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Self

from pyident.base.categorical import Categorical
from pyident.base.model import Canonical, from_document
from pyident.base.saving import Document
from pyident.data.outcomes import (
    Outcome,
    in_order,
)
from pyident.families.laws.law import (
    CountLaw,
    keywords,
)
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.markup import latex_number, latex_text
from pyident.support.rationals import lowest_terms
from pyident.support.words import quote


def as_law(value: Any, name: str) -> CountLaw:
    if not isinstance(value, CountLaw):
        raise InputError(f"{name} must be a law of counts, such as Poisson(2), not {quote(value)}")
    return value


def as_table(masses: Mapping[Outcome, Fraction]) -> dict[Outcome, int] | None:
    """Positive masses as a ``_table``."""
    outcomes = in_order(masses)
    weights = lowest_terms([masses[x] for x in outcomes])
    small = len(weights) <= limits.OUTCOMES and sum(weights) < limits.TOO_LONG
    return dict(zip(outcomes, weights, strict=True)) if small else None


class Compound(CountLaw):
    """A law with other laws among its parameters."""

    def _fields(self) -> Document:
        return {
            name: value._document() if isinstance(value, Canonical) else str(value)
            for name, value in self._values.items()
            if value is not None
        }

    @classmethod
    def _from_fields(cls, fields: Document) -> Self:
        given = {
            name: fields.get(name) if name == "high" else fields[name] for name in cls._parameters
        }
        return cls(**{k: from_document(v) if isinstance(v, dict) else v for k, v in given.items()})

    def _arguments(self, part: Callable[[Any], str], number: Callable[[str, Any], str]) -> str:
        return ", ".join(
            part(value) if isinstance(value, Canonical) else number(name, value)
            for name, value in self._values.items()
            if value is not None
        )

    def __str__(self) -> str:
        def part(model: Canonical) -> str:
            return f"{{{model._listing()}}}" if isinstance(model, Categorical) else str(model)

        return f"{type(self).__name__}({self._arguments(part, '{}={}'.format)})"

    def __repr__(self) -> str:
        arguments = self._arguments(repr, lambda name, value: keywords({name: value})[0])
        return f"{type(self).__name__}({arguments})"

    def _latex(self) -> str:
        def part(model: Canonical) -> str:
            return rf"\{{{model._latex()}\}}" if isinstance(model, Categorical) else model._latex()

        arguments = self._arguments(part, lambda name, v: f"{latex_text(name)} = {latex_number(v)}")
        return rf"\mathrm{{{type(self).__name__}}}({arguments})"
