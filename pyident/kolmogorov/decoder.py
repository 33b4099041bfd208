"""What the machine's decoders share, and the plainest one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from pyident.data.outcomes import show
from pyident.kolmogorov.alphabets import Alphabet, Text
from pyident.programs.bits import Tape, malformed
from pyident.programs.language import BINDS
from pyident.programs.program import Program
from pyident.support import limits
from pyident.support.arrays import Codes, Ints
from pyident.support.words import shorten

_VALUE_STEPS = 1024  # as in cpp/machine/models.hpp


class Coded(NamedTuple):
    """The payload for the first ``reach`` symbols, and its length for each prefix from the empty.

    Where ``lengths`` is one number, the same payload serves for all.
    """

    payload: str
    reach: int
    lengths: Ints | int


class Decoder(ABC):
    """A decoder with its parameters. Its payload follows the alphabet and the length."""

    opcode: ClassVar[str]
    name: ClassVar[str]

    @abstractmethod
    def encode(self, text: Text, prefixes: bool) -> Coded:
        """The payload for the text. Its ``lengths`` need be right only with ``prefixes``."""

    @classmethod
    @abstractmethod
    def decode(cls, tape: Tape, n: int, size: int, given: Codes) -> Codes: ...

    @abstractmethod
    def describe(self, alphabet: Alphabet) -> str: ...


@dataclass(frozen=True)
class Literal(Decoder):
    opcode, name = "00", "literal"

    def encode(self, text: Text, prefixes: bool) -> Coded:
        lengths = np.arange(len(text) + 1) * width(text.size) if prefixes else 0
        return Coded(spell(text.codes, text.size), len(text), lengths)

    @classmethod
    def decode(cls, tape: Tape, n: int, size: int, given: Codes) -> Codes:
        return read_symbols(tape, n, size)

    def describe(self, alphabet: Alphabet) -> str:
        return "the symbols, one by one"


def width(size: int) -> int:
    return (size - 1).bit_length()


def spell(codes: Codes | tuple[int, ...], size: int) -> str:
    symbols = np.asarray(codes, np.int32)
    digits = np.empty((len(symbols), width(size)), np.uint8)
    for place in range(width(size)):
        digits[:, -1 - place] = symbols >> place & 1 | ord("0")
    return digits.tobytes().decode()


def read_symbols(tape: Tape, n: int, size: int) -> Codes:
    digits = np.frombuffer(tape.take(n * width(size)).encode(), np.uint8).reshape(n, width(size))
    codes = np.zeros(n, np.int32)
    for column in digits.T:
        codes += codes + (column & 1)
    if codes.max(initial=0) >= size:
        raise malformed("a symbol is outside its alphabet")
    return codes


def listing(codes: tuple[int, ...], alphabet: Alphabet) -> str:
    return shorten(" ".join(show(alphabet[code]) for code in codes), 100)


def steps_for(program: Program, values: int) -> int:
    """An upper bound on the steps that the program takes for this many values."""
    return values * (len(program._tokens) if program._ops.isdisjoint(BINDS) else _VALUE_STEPS)


def require_steps(steps: int) -> None:
    limits.require(steps, limits.MACHINE_STEPS, "steps for the machine")
