"""Decoders that read an arithmetic code, under the models of ``cpp/machine/models.hpp``."""

import itertools
from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

from pyident import _core
from pyident.kolmogorov.alphabets import Alphabet, Text
from pyident.kolmogorov.decoder import Coded, Decoder, listing, require_steps, steps_for
from pyident.programs.bits import Tape, gamma, malformed
from pyident.programs.language import WORD, read_node
from pyident.programs.program import Program
from pyident.support import limits
from pyident.support.arrays import Codes
from pyident.support.words import shorten

WIDEST = 256  # alphabet, under a program or a table


class Arithmetic(Decoder):
    @abstractmethod
    def _coding(self) -> _core.Coding: ...

    @abstractmethod
    def parameters(self) -> str: ...

    @classmethod
    @abstractmethod
    def _read(cls, tape: Tape, size: int) -> Self: ...

    @abstractmethod
    def steps(self, n: int, size: int) -> int: ...

    def encode(self, text: Text, prefixes: bool) -> Coded:
        if self.steps(len(text), text.size) > limits.MACHINE_STEPS:
            return Coded("", -1, 0)
        try:
            code, lengths = self._coding().encode(text.codes, text.size, text.given, prefixes)
        except _core.BadProgram:
            return Coded("", -1, 0)
        parameters = self.parameters()
        return Coded(parameters + code, len(text), len(parameters) + lengths)

    @classmethod
    def decode(cls, tape: Tape, n: int, size: int, given: Codes) -> Codes:
        if size > WIDEST and cls is not Tree:
            raise malformed(f"its decoder takes at most {WIDEST} symbols")
        decoder = cls._read(tape, size)
        require_steps(decoder.steps(n, size))
        codes, used = decoder._coding().decode(tape.rest, n, size, given)
        tape.take(used)
        return codes


@dataclass(frozen=True)
class Tree(Arithmetic):
    """Context-tree weighting, or Krichevsky-Trofimov at depth 0. It may learn from y first."""

    opcode, name = "01", "tree"
    depth: int
    forgetting: int = 0  # unless 0, counts are halved when they reach 4 ** (forgetting + 1)
    primed: bool = False

    def _coding(self) -> _core.Coding:
        memory = self.forgetting and 4 ** (self.forgetting + 1)
        return _core.Coding.tree(self.depth, memory, self.primed)

    def parameters(self) -> str:
        return gamma(self.depth) + gamma(self.forgetting) + "01"[self.primed]

    @classmethod
    def _read(cls, tape: Tape, size: int) -> Self:
        tree = cls(tape.gamma(), tape.gamma(), bool(tape.fixed(1)))
        if tree.depth > 64 or tree.forgetting > 14:
            raise malformed("its tree is too deep, or its memory too long")
        return tree

    def steps(self, n: int, size: int) -> int:
        return n * (self.depth + 1) * size.bit_length()

    def describe(self, alphabet: Alphabet) -> str:
        model = f"context trees of depth {self.depth}" if self.depth else "the running frequencies"
        memory = f", with a memory of {4 ** (self.forgetting + 1):,}" * bool(self.forgetting)
        return f"an arithmetic code under {model}{memory}" + ", trained on y" * self.primed


@dataclass(frozen=True)
class Table(Arithmetic):
    """A row of weights for each context of ``order`` symbols."""

    opcode, name = "11010", "table"
    order: int
    weights: tuple[int, ...]

    def _coding(self) -> _core.Coding:
        return _core.Coding.table(self.order, self.weights)

    def parameters(self) -> str:
        return "".join(map(gamma, (self.order, *self.weights)))

    @classmethod
    def _read(cls, tape: Tape, size: int) -> Self:
        limits.require(order := tape.gamma(), limits.ORDER, "symbols in a chain's state")
        table = cls(order, tuple(tape.gamma() for _ in range(size ** (order + 1))))
        if max(table.weights) >= WORD:
            raise malformed("a weight takes more than 64 bits")
        return table

    def steps(self, n: int, size: int) -> int:
        return n * size

    def describe(self, alphabet: Alphabet) -> str:
        size, rows = len(alphabet), []
        for i, context in enumerate(itertools.product(range(size), repeat=self.order)):
            row = ":".join(map(str, self.weights[i * size : (i + 1) * size]))
            rows.append(f"{row} after {listing(context, alphabet)}" if self.order else row)
        return f"an arithmetic code under the weights {shorten('; '.join(rows), 400)}"


@dataclass(frozen=True)
class _UnderProgram(Arithmetic):
    program: Program

    def parameters(self) -> str:
        return self.program.code

    @classmethod
    def _read(cls, tape: Tape, size: int) -> Self:
        return cls(Program._of(read_node(tape)))


class Context(_UnderProgram):
    """A Krichevsky-Trofimov estimator for each value of a program, modulo 256."""

    opcode, name = "1100", "context"

    def _coding(self) -> _core.Coding:
        return _core.Coding.context(self.program._tokens)

    def steps(self, n: int, size: int) -> int:
        return steps_for(self.program, n)

    def describe(self, alphabet: Alphabet) -> str:
        return f"an arithmetic code under the running frequencies for each value of {self.program}"


class Weighted(_UnderProgram):
    opcode, name = "11011", "weights"

    def _coding(self) -> _core.Coding:
        return _core.Coding.program(self.program._tokens)

    def steps(self, n: int, size: int) -> int:
        return steps_for(self.program, n * size)

    def describe(self, alphabet: Alphabet) -> str:
        return f"an arithmetic code in which symbol x has the weight {self.program}"
