"""Sequences as the machine sees them, and the code for their alphabet."""

import json
import sys
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, islice, pairwise
from typing import Any, Self, TypeAlias

import numpy as np

from pyident import _core
from pyident.base.saving import outcome_from_json, outcome_to_json
from pyident.data.encoding import encode
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome, as_alphabet, in_order, is_integer
from pyident.data.tokens import are_characters
from pyident.programs.bits import Tape, delta, fixed, gamma, malformed
from pyident.programs.tables import NOTHING
from pyident.support import limits
from pyident.support.arrays import Codes
from pyident.support.errors import InputError

Alphabet: TypeAlias = tuple[Outcome, ...]
Encoded: TypeAlias = tuple[Sequence[Outcome], Codes]

_BITS, _DIGITS, _CHARACTERS, _INTEGERS, _GIVEN, _JSON = "00", "01", "100", "101", "110", "111"
_BINARY: dict[str, Alphabet] = {_BITS: (0, 1), _DIGITS: ("0", "1")}
_FORMS = {form: form for form in (*_BINARY, _CHARACTERS, _INTEGERS, _GIVEN, _JSON)}
_PICKED = 32  # of more, spelling the symbols may be shorter
EMPTY: Encoded = (), NOTHING


@dataclass(frozen=True, eq=False)
class Text:
    """A sequence x and a given sequence y, with each symbol as its place in x's sorted alphabet.

    Symbols that only y has come after that alphabet.
    """

    alphabet: Alphabet
    codes: Codes
    given: Codes

    @property
    def size(self) -> int:
        return len(self.alphabet)

    def __len__(self) -> int:
        return len(self.codes)

    def head(self, n: int) -> Self:
        return self if n >= len(self) else replace(self, codes=self.codes[:n])

    @cached_property
    def scene(self) -> _core.Scene:
        # No more of y than an alphabet is not worth a search through the programs that read it.
        given = self.given if len(self.given) > self.size else NOTHING
        return _core.Scene(self.codes, self.size, given)


def as_given(y: Iterable[Any] | Run | None) -> Encoded:
    return EMPTY if y is None else as_sequence(y)


def as_sequence(x: Iterable[Any] | Run) -> Encoded:
    if isinstance(x, Run) and len(x._ends) > 1:
        raise InputError(f"a program writes one sequence, and this is {x}")
    if isinstance(x, Sized):
        require_output(len(x))
    elif isinstance(x, Iterable):  # it may be endless
        return as_sequence(list(islice(x, limits.OUTPUT + 1)))
    symbols, codes = (x._symbols, x._codes) if isinstance(x, Run) else encode(x)
    require_output(len(codes))
    return symbols, codes


def require_output(n: int) -> None:
    limits.require(n, limits.OUTPUT, "symbols for a program to write")


def recoded(sequence: Encoded, alphabet: Alphabet) -> Codes:
    symbols, codes = sequence
    foreign = in_order(set(symbols).difference(alphabet))
    places = {symbol: place for place, symbol in enumerate([*alphabet, *foreign])}
    return _core.recode(codes.copy(), np.array([places[symbol] for symbol in symbols], np.int32))


def to_text(x: Encoded, y: Encoded) -> tuple[str, Text]:
    """The code of an alphabet for x, and x in it."""
    code, alphabet = _choose(in_order(x[0]), in_order(y[0]))
    return code, Text(alphabet, recoded(x, alphabet), recoded(y, alphabet))


def _choose(own: Alphabet, given: Alphabet) -> tuple[str, Alphabet]:
    for form, alphabet in _BINARY.items():
        if set(own) <= set(alphabet) and not any(type(symbol) is bool for symbol in own):
            return form, alphabet
    if own == given:
        return _GIVEN + "0", own
    if set(own) < set(given) and len(given) <= _PICKED:
        return _GIVEN + "1" + "".join("01"[symbol in own] for symbol in given), own
    if all(is_integer(symbol) and symbol.bit_length() < 1000 for symbol in own):
        return _INTEGERS + _rising(own), own
    if are_characters(own):
        return _CHARACTERS + _rising([ord(str(symbol)) for symbol in own]), own
    listed = json.dumps([*map(outcome_to_json, own)], ensure_ascii=False, separators=(",", ":"))
    raw = listed[1:-1].encode("utf-8", "surrogatepass")
    return _JSON + delta(len(raw)) + fixed(int.from_bytes(raw), 8 * len(raw)), own


def _rising(numbers: Sequence[Any]) -> str:
    first = "01"[numbers[0] < 0] + delta(abs(numbers[0]))
    return gamma(len(numbers) - 1) + first + "".join(gamma(b - a - 1) for a, b in pairwise(numbers))


def read_alphabet(tape: Tape, y: Encoded) -> Alphabet:
    form = tape.choice(_FORMS)
    if form in _BINARY:
        return _BINARY[form]
    if form == _GIVEN:
        given = in_order(require_given(y)[0])
        own = tuple(x for x in given if tape.fixed(1)) if tape.fixed(1) else given
        if not own:
            raise malformed("its alphabet is empty")
        return own
    if form == _JSON:
        size = tape.delta()
        raw = tape.fixed(8 * size).to_bytes(size)
        try:
            return as_alphabet(map(outcome_from_json, json.loads(b"[" + raw + b"]")))
        except (ValueError, KeyError, RecursionError):
            raise malformed("its alphabet cannot be read") from None
    limits.require(size := tape.gamma() + 1, limits.OUTCOMES, "distinct outcomes")
    first = (-1) ** tape.fixed(1) * tape.delta()
    numbers = tuple(accumulate((tape.gamma() + 1 for _ in range(size - 1)), initial=first))
    if form == _INTEGERS:
        return numbers
    if numbers[0] < 0 or numbers[-1] > sys.maxunicode:
        raise malformed("its alphabet has no such characters")
    return tuple(map(chr, numbers))


def require_given(y: Encoded) -> Encoded:
    if not len(y[1]):
        raise InputError("the program reads a given sequence, and none was given")
    return y
