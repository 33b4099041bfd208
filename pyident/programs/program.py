"""A program as a value."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

from pyident.programs import notation, ranks
from pyident.programs.bits import Tape
from pyident.programs.evaluation import Inputs, Past, evaluate
from pyident.programs.language import (
    Node,
    Op,
    Tokens,
    code_of,
    memory_of,
    read_node,
    tokens_of,
    walk,
)
from pyident.support import limits
from pyident.support.errors import InputError, LimitError
from pyident.support.limits import TOO_LONG
from pyident.support.rationals import as_whole
from pyident.support.steps import Steps, attempt
from pyident.support.words import quote, shorten


class Program:
    """A function on the natural numbers, written in a part of Python's syntax.

    Without ``least`` the programs are the primitive recursive functions, and with it all the
    partial recursive ones. Programs are equal if they are written alike.

    >>> factorial = Program("loop(n, 1, lambda i, a: a * (i + 1))")
    >>> factorial(25), factorial.bits
    (15511210043330985984000000, 39)
    >>> [str(Program.unrank(rank)) for rank in (0, 1, 19, 5000)]
    ['n', '0', 'n * n', '0 // 27']
    """

    def __init__(self, text: str) -> None:
        self._node = notation.parse(text)

    @classmethod
    def _of(cls, node: Node) -> Self:
        program = cls.__new__(cls)
        program._node = node
        return program

    @classmethod
    def from_code(cls, code: str) -> Self:
        """The program with this ``code``."""
        node = read_node(tape := Tape(code))
        tape.close()
        return cls._of(node)

    @classmethod
    def unrank(cls, rank: int) -> Self:
        """The program at this place, from 0, in the list of all programs by length."""
        return cls._of(ranks.unrank(_natural(rank, "a rank")))

    def rank(self) -> int:
        """The inverse of ``unrank``."""
        return ranks.rank(self._node)

    @cached_property
    def code(self) -> str:
        """The program as a text of 0s and 1s. No program's code is a prefix of another's."""
        return code_of(self._node)

    @property
    def bits(self) -> int:
        """The length of the code."""
        return len(self.code)

    @property
    def is_primitive_recursive(self) -> bool:
        """Whether it is written without ``least``, and so always halts."""
        return Op.LEAST not in self._ops

    def evaluation(
        self, n: int, *, x: int = 0, s: Iterable[int] = (), y: Iterable[int] = ()
    ) -> Steps[int]:
        """A generator that yields once a step, and returns the value. It need not end."""
        past, given = (Past(naturals(items, "a symbol")) for items in (s, y))
        return evaluate(self._node, Inputs(_natural(n, "n"), _natural(x, "x"), past, given))

    def __call__(
        self,
        n: int,
        *,
        x: int = 0,
        s: Iterable[int] = (),
        y: Iterable[int] = (),
        steps: int = limits.PROGRAM_STEPS,
    ) -> int:
        """The value at n. Raises ``LimitError`` if that takes more than ``steps``."""
        steps = as_whole(steps, "steps", 0, limits.OBSERVATIONS)
        for value in attempt(self.evaluation(n, x=x, s=s, y=y), steps + 1)[1]:
            return value
        raise self._too_slow(steps)

    def _too_slow(self, steps: int) -> LimitError:
        return limits.past(steps, f"the program {shorten(str(self), 60)} takes too many steps")

    @cached_property
    def _ops(self) -> frozenset[Op]:
        return frozenset(node.op for node in walk(self._node))

    @cached_property
    def _memory(self) -> int:
        """The greatest k for which it reads sk."""
        return memory_of(self._node)

    @cached_property
    def _tokens(self) -> Tokens:
        return tokens_of(self._node)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self.code == other.code

    def __hash__(self) -> int:
        return hash(self.code)

    def __str__(self) -> str:
        return notation.show(self._node)

    def __repr__(self) -> str:
        return f"Program({str(self)!r})"


def as_program(value: Any) -> Program:
    return value if isinstance(value, Program) else Program(value)


def all_programs() -> Iterator[Program]:
    return (Program._of(ranks.unrank(rank)) for rank in itertools.count())


def naturals(values: Any, what: str) -> Iterator[int]:
    if not isinstance(values, Iterable):
        raise InputError(f"expected a sequence of natural numbers, not {quote(values)}")
    return (_natural(value, what) for value in values)


def _natural(value: Any, what: str) -> int:
    if isinstance(value, str):
        raise InputError(f"{what} must be a natural number, not the text {quote(value)}")
    return value if type(value) is int and value >= 0 else as_whole(value, what, 0, TOO_LONG)
