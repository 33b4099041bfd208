"""Weights that were probably meant as probabilities, and do not add up."""

from collections.abc import Collection
from decimal import Decimal
from numbers import Rational
from typing import Any

from pyident.support.rationals import as_fraction
from pyident.support.warning import warn

_ROUNDING, _NEAR = 1e-4, 0.2 + 1e-9


def warn_of_slip(weights: Collection[Any], what: str) -> None:
    """Warns if valid weights hold a decimal, are all below 1, and sum to nearly 1, but not to 1.

    Whole numbers and fractions are ratios on any scale, so they never warn.
    """
    if not any(map(_is_decimal, weights)):
        return
    exact = [as_fraction(weight, "a weight") for weight in weights]
    if max(exact) < 1 and _ROUNDING < abs((total := sum(map(float, exact))) - 1) <= _NEAR:
        warn(
            f"{what} sum to {total:.7g}, not to 1, and were scaled: "
            "correct them, or give whole numbers if they are ratios"
        )


def _is_decimal(weight: Any) -> bool:
    if isinstance(weight, str | Decimal):
        return not set(str(weight)).isdisjoint(".eE")
    return not isinstance(weight, Rational)
