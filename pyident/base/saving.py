"""Pieces of the model file format."""

from fractions import Fraction
from typing import Any, TypeAlias

from pyident.data.outcomes import Outcome, as_outcome
from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.rationals import as_fraction
from pyident.support.words import quote

FORMAT = 1
Document: TypeAlias = dict[str, Any]


def outcome_to_json(outcome: Outcome) -> Any:
    if isinstance(outcome, tuple):
        return [outcome_to_json(part) for part in outcome]
    if isinstance(outcome, Fraction):
        return {"fraction": str(outcome)}
    if type(outcome) in (str, int, float, bool):
        return outcome
    raise InputError(
        f"{quote(outcome)} cannot be saved: a file holds text, numbers and tuples of them"
    )


def outcome_from_json(value: Any) -> Outcome:
    if isinstance(value, list):
        return as_outcome([outcome_from_json(part) for part in value])
    if isinstance(value, dict):
        return as_outcome(as_fraction(value["fraction"], "an outcome"))
    return as_outcome(value)


def pairs_from_json(pairs: Any) -> dict[Outcome, Any]:
    """Reads a mapping, stored as [outcome, value] pairs because JSON keys can only be text."""
    if not isinstance(pairs, list) or not all(isinstance(p, list) and len(p) == 2 for p in pairs):
        raise InputError(f"expected a list of [outcome, value] pairs, not {quote(pairs)}")
    result = {outcome_from_json(outcome): value for outcome, value in pairs}
    if len(result) < len(pairs):
        raise InputError("an outcome is listed twice")
    return result


def require_shallow(document: Any) -> None:
    level = [document]
    for _ in range(limits.NESTING):
        nested = [item for item in level if isinstance(item, dict | list)]
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
    if level:
        raise limits.past(limits.NESTING, "too many levels of nesting")
