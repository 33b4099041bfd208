"""Bins: outcomes such as "3-5" or "10 or more", which stand for ranges of counts."""

import itertools
import re
from collections.abc import Collection, Iterable
from typing import TypeAlias

from pyident.data.outcomes import Outcome, is_natural
from pyident.support.errors import InputError
from pyident.support.words import quote

# The least count, and the greatest if there is one.
Bin: TypeAlias = tuple[int, int | None]

# The spellings, in lower case, with # for each number and no spaces.
_FROM = {"#ormore": 0, "#+": 0, ">=#": 0, "≥#": 0, ">#": 1, "morethan#": 1}
_UP_TO = {"#orfewer": 0, "#orless": 0, "<=#": 0, "≤#": 0, "<#": 1, "fewerthan#": 1, "lessthan#": 1}
_BETWEEN = {"#", "#-#", "#\N{EN DASH}#", "#to#"}
_NUMBER = re.compile("[0-9]{1,18}")


def as_bin(outcome: Outcome) -> Bin | None:
    """The range of counts that an outcome stands for, or None if it is no bin.

    >>> [as_bin(x) for x in (7, "3 to 5", "10 or more", "<3", "many")]
    [(7, 7), (3, 5), (10, None), (0, 2), None]
    """
    if is_natural(outcome):
        return outcome, outcome
    if not isinstance(outcome, str) or "#" in outcome:
        return None
    spelling = "".join(_NUMBER.sub("#", outcome).lower().split())
    if spelling not in (*_FROM, *_UP_TO, *_BETWEEN):
        return None
    numbers = [int(digits) for digits in _NUMBER.findall(outcome)]
    low, high = numbers[0], numbers[-1]
    if spelling in _FROM:
        return low + _FROM[spelling], None
    if spelling in _UP_TO:
        low, high = 0, high - _UP_TO[spelling]
    return (low, high) if low <= high else None


def are_binned(outcomes: Iterable[Outcome]) -> bool:
    """Whether the outcomes are bins that do not overlap, and some bin holds several counts."""
    return any(low != high for low, high in bins_of(outcomes) or ())


def bins_of(outcomes: Iterable[Outcome]) -> list[Bin] | None:
    """The bins of the outcomes in the order given, or None unless all are bins and none overlap."""
    bins = _all_bins(outcomes)
    return None if bins is None or _overlap(bins) else bins


def require_apart(outcomes: Collection[Outcome]) -> None:
    """Refuses outcomes that are all bins, if two of them overlap."""
    if pair := _overlap(_all_bins(outcomes) or []):
        first, second = (quote(list(outcomes)[place]) for place in pair)
        raise InputError(f"{first} and {second} overlap: write all counts in the same bins")


def _all_bins(outcomes: Iterable[Outcome]) -> list[Bin] | None:
    bins = []
    for outcome in outcomes:
        if (found := as_bin(outcome)) is None:
            return None
        bins.append(found)
    return bins


def _overlap(bins: list[Bin]) -> tuple[int, int] | None:
    """The places of the lowest two bins that overlap, if any do."""
    for i, j in itertools.pairwise(sorted(range(len(bins)), key=lambda place: bins[place][0])):
        if (end := bins[i][1]) is None or end >= bins[j][0]:
            return i, j
    return None
