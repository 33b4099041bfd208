"""Priors on numbers and on rows of probabilities. A code length is minus log2 of a prior.

A row names its support, a denominator, and a composition of that denominator into positive parts
with no common factor. ``cpp/rows/prior.cpp`` follows these definitions in floating point.
"""

import math
from fractions import Fraction
from functools import lru_cache

from pyident.support.rationals import log2

# A list rounds costs to multiples of 1 / GRID bits, so that their sums are exact and fall in one
# band only.
GRID = 2**20
_PLAIN, _ROUND = Fraction(15, 16), Fraction(1, 32)


def natural_prior(number: int) -> Fraction:
    """The prior of a smoothed Elias gamma code, whose length is about 2 log2(number) bits."""
    return Fraction(1, (number + 1) * (number + 2))


def support_prior(size: int, alphabet: int) -> Fraction:
    """The prior of one support of this size.

    The whole alphabet has half. The other half is even over sizes, then over subsets.
    """
    if size == alphabet:
        return Fraction(1, min(alphabet, 2))
    return Fraction(1, 2 * (alphabet - 1) * math.comb(alphabet, size))


@lru_cache(maxsize=4096)
def composition_prior(size: int, denominator: int, *, plain: bool = False) -> Fraction:
    """The prior of one row on a given support. ``plain`` leaves out the round numbers' bonus."""
    if size == 1:
        return Fraction(denominator == 1)
    prior = _PLAIN * natural_prior(denominator - size)
    if not plain:
        prior += _ROUND * _round_prior(denominator)
    return prior / math.comb(denominator - 1, size - 1)


def _round_prior(denominator: int) -> Fraction:
    """The round numbers' bonus. Divisors of powers of ten share one unit, powers of two another."""
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(math.log(denominator >> twos, 5))
    if 5**fives << twos != denominator:
        return Fraction(0)
    places = max(twos, fives)
    decimal = Fraction(1, (2 * places + 1) << places)
    return decimal if fives else decimal + natural_prior(twos - 1)


def coin_prior(p: Fraction) -> Fraction:
    """The prior of a probability strictly between 0 and 1."""
    return composition_prior(2, p.denominator)


def rational_prior(value: Fraction) -> Fraction:
    """The prior of a positive rational.

    It names the whole part, whether a fractional part follows, and that part as a coin.
    """
    whole, part = divmod(value, 1)
    return natural_prior(whole) * (coin_prior(part) if part else 1) / 2


def bits(prior: Fraction) -> float:
    return -log2(prior)
