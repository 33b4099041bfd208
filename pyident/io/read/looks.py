"""Whether values look like labels or like strings, by measures that do not grow with a sample."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

# Letters of different words of a natural language agree about one time in 15.
_FEW_LETTERS = 0.11
_VERY_FEW_LETTERS = 0.17
# Runs repeat more seldom than this.
_SELDOM = 0.03

# A name, a numbered label such as "day12", or a date or a time.
_LABEL = re.compile(r"[A-Z][a-z]+|\D*\d+|\d+([-/:.]\d+)+")
_GENOTYPE = re.compile(r"(([a-z])\2)+", re.IGNORECASE)
_THRICE = re.compile(r"(\w)\1\1")
# No vowel, a long row of consonants, or a digit or a capital within.
_UNSAYABLE = re.compile(
    r"(?i:^[b-df-hj-np-tv-xz]{3,}$|[b-df-hj-np-tv-xz]{5})|[a-z][0-9]+[a-z]|[a-z][A-Z]|[A-Z]{2}[a-z]"
)
# Such as "addToCart" and "baba".
_SAYABLE = re.compile(r"[A-Za-z][a-z]+([A-Z][a-z]+)+|([b-df-hj-np-tv-z][aeiou])+")


def seldom_repeat(values: Sequence[Hashable]) -> bool:
    """Whether two of the values, taken at random, are seldom equal."""
    pairs = sum(count * (count - 1) for count in Counter(values).values())
    return pairs <= _SELDOM * len(values) * (len(values) - 1)


def _coincidence(texts: Sequence[str]) -> float:
    """Friedman's index of coincidence: how often characters of two different texts agree."""
    own = sum(count**2 for text in texts for count in Counter(text).values())
    agreeing = sum(count**2 for count in Counter(chain.from_iterable(texts)).values()) - own
    lengths = list(map(len, texts))
    return agreeing / (sum(lengths) ** 2 - sum(length**2 for length in lengths))


def _is_unsayable(text: str, among_many: bool) -> bool:
    """A few abbreviations, such as "ctrl" and "trt", may share their letters by chance."""
    if _SAYABLE.fullmatch(text):
        return False
    repeats = 2 * len(set(text)) <= min(len(text), 8) or _THRICE.search(text)
    return bool(repeats or (among_many and _UNSAYABLE.search(text)))


def are_formal_strings(texts: Sequence[str]) -> bool:
    """Whether two or more distinct texts are strings of a formal language, not words or codes."""
    lengths = list(map(len, texts))
    if max(lengths) < 3 or 10 * sum(bool(_LABEL.fullmatch(x)) for x in texts) > 9 * len(texts):
        return False
    if len(set(lengths)) == 1 and all(map(_GENOTYPE.fullmatch, texts)):
        return False
    agreement = _coincidence(texts)
    if agreement >= _VERY_FEW_LETTERS and len(texts) >= len(set("".join(texts))):
        return True
    unsayable = [text for text in texts if _is_unsayable(text, len(texts) > 4)]
    if agreement >= _FEW_LETTERS:
        return 5 * len(unsayable) >= 2 * len(texts)
    # Abbreviations cannot be said either, but they are short.
    return 3 * len(unsayable) >= 2 * len(texts) and sum(lengths) >= 4.5 * len(texts)
