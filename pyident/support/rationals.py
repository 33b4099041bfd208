"""Exact numbers: reading them, and taking their logarithms without overflow."""

import math
import numbers
import re
from collections.abc import Collection, Iterable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.limits import TOO_LONG
from pyident.support.words import quote


def as_fraction(value: Any, what: str) -> Fraction:
    """A number or its text as a fraction. The float ``1 / 3`` is read as one third.

    >>> [str(as_fraction(x, "p")) for x in ("3/4", 0.1, 1 / 3)]
    ['3/4', '1/10', '1/3']
    """
    if isinstance(value, numbers.Rational):
        result = Fraction(int(value.numerator), int(value.denominator))
    elif isinstance(value, numbers.Real) and math.isfinite(value):
        result = Fraction(float(value)).limit_denominator(10**6)
        if float(result) != value:
            result = Fraction(str(value))
    elif isinstance(value, str | Decimal):
        text = str(value)
        if len(text) > 3 * limits.DIGITS or re.search(r"[eE][-+]?[\d_]{5}", text):
            limits.require(math.inf, limits.DIGITS, f"digits in {what}")
        try:
            result = Fraction(text)
        except (ValueError, ZeroDivisionError):
            raise InputError(f"{what} is not a number: {quote(text)}") from None
    else:
        raise InputError(f"{what} is not a finite number: {quote(value)}")
    require_digits(max(abs(result.numerator), result.denominator), what)
    return result


def require_digits(number: int, what: str) -> None:
    if number >= TOO_LONG:
        limits.require(math.inf, limits.DIGITS, f"digits in {what}")


def as_whole(value: Any, what: str, least: int, most: int) -> int:
    number = as_fraction(value, what)
    if number.denominator != 1 or number < least:
        raise InputError(f"{what} must be a whole number from {least}, not {quote(value)}")
    if number > most:
        raise limits.past(most, f"{what} is too large")
    return int(number)


def as_tolerance(eps: Fraction | float) -> Fraction:
    if not isinstance(eps, Fraction | int | float) or not eps > 0:
        raise InputError(f"eps must be a positive number, not {quote(eps)}")
    return Fraction(min(eps, 1))


def log2_ratio(above: int, below: int) -> float:
    """log2(above / below), with full relative precision near 1."""
    if not above:
        return -math.inf
    if below < 2 * above < 4 * below:
        return math.log1p((above - below) / below) / math.log(2)
    shift = above.bit_length() - below.bit_length()
    scaled = above / (below << shift) if shift > 0 else (above << -shift) / below
    return shift + math.log2(scaled)


def log2(value: Fraction) -> float:
    return log2_ratio(value.numerator, value.denominator)


def ln(value: Fraction | int, digits: int) -> Fraction:
    """The natural logarithm, within 10^-digits."""
    context = Context(prec=digits + 12)
    return Fraction(context.ln(value.numerator)) - Fraction(context.ln(value.denominator))


def product(factors: Iterable[tuple[Any, int]]) -> Any:
    """The exact product of (base, exponent) pairs, refused if it would be huge."""
    factors = list(factors)
    if any(base == 0 for base, _ in factors):
        return Fraction(0)
    rational = [(base, times) for base, times in factors if isinstance(base, Fraction)]
    require_exact(sum(times * math.log2(base.denominator) for base, times in rational))
    return math.prod((base**times for base, times in factors), start=Fraction(1))


def require_exact(bits: float | Fraction) -> None:
    limits.require(bits, limits.EXACT_BITS, "bits in an exact probability (use log2prob)")


def as_weight(given: Any, of: str) -> Fraction:
    if (weight := as_fraction(given, f"the weight of {of}")) < 0:
        raise InputError(f"the weight of {of} is negative: {quote(given)}")
    return weight


def lowest_terms(weights: Collection[Fraction | int]) -> list[int]:
    """Whole numbers in the same proportion as the weights, with no common factor."""
    scale = math.lcm(*(weight.denominator for weight in weights))
    whole = [weight.numerator * (scale // weight.denominator) for weight in weights]
    factor = math.gcd(*whole)
    return [weight // factor for weight in whole]


def added_up(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    """The total amount for each key, in the order in which the keys first come.

    >>> added_up([("a", 1), ("b", 2), ("a", 3)])
    {'a': 4, 'b': 2}
    """
    totals: dict[Any, Any] = {}
    for key, amount in pairs:
        totals[key] = totals.get(key, 0) + amount
    return totals
