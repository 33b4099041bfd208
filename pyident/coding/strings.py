"""The bijection between strings and natural numbers: by length, then alphabetically."""

from collections.abc import Iterable, Sequence

from pyident.data.outcomes import Outcome
from pyident.support.errors import InputError
from pyident.support.words import quote


def rank(string: Iterable[Outcome], alphabet: Sequence[Outcome]) -> int:
    """The number of a string: its value as a numeral with digits 1 to ``len(alphabet)``.

    >>> [rank(string, "01") for string in ("", "0", "1", "00", "01")]
    [0, 1, 2, 3, 4]
    """
    digits = {symbol: digit for digit, symbol in enumerate(alphabet, 1)}
    number = 0
    for symbol in string:
        if symbol not in digits:
            raise InputError(f"{quote(symbol)} is not in the alphabet")
        number = number * len(alphabet) + digits[symbol]
    return number


def unrank(number: int, alphabet: Sequence[Outcome]) -> tuple[Outcome, ...]:
    """The string with this number.

    >>> unrank(4, "01")
    ('0', '1')
    """
    if number < 0 or (number and not alphabet):
        raise InputError(f"no string has the number {number}")
    backward = []
    while number:
        number, digit = divmod(number - 1, len(alphabet))
        backward.append(alphabet[digit])
    return tuple(reversed(backward))
