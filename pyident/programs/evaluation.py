"""What a program computes, on numbers of any size and in resumable steps.

Each node that is evaluated takes one step. Work on numbers past 64 bits takes more, and pays before
it begins, so a bound on the steps also bounds time and memory.
"""

import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pyident.programs.language import WORD, Node, Op
from pyident.support.steps import Steps

_BINARY: dict[Op, Callable[[int, int], int]] = {
    Op.ADD: operator.add,
    Op.SUB: lambda a, b: max(a - b, 0),
    Op.MUL: operator.mul,
    Op.DIV: lambda a, b: a // b if b else 0,
    Op.MOD: lambda a, b: a % b if b else a,
    Op.EQUAL: lambda a, b: int(a == b),
    Op.POW: operator.pow,
    Op.XOR: operator.xor,
}


class Past(list[int]):
    """Symbols that are only ever added to, so that counting need not read them again."""

    def __init__(self, symbols: Iterable[int] = ()) -> None:
        super().__init__(symbols)
        self._counts, self._counted = Counter[int](), 0

    def count(self, symbol: int) -> int:
        self._counts.update(self[self._counted :])
        self._counted = len(self)
        return self._counts[symbol]


class Inputs(NamedTuple):
    n: int
    x: int = 0
    s: Sequence[int] = ()
    y: Sequence[int] = ()


def evaluate(node: Node, inputs: Inputs, variables: tuple[int, ...] = ()) -> Steps[int]:
    """Computes the node's value in steps. ``variables`` has the bound values, the latest first."""
    yield
    op, parts, value = node
    if op == Op.VARIABLE:
        if value < len(variables):
            return variables[value]
        return _at(inputs.s, len(inputs.s) - 1 - (value - len(variables)))
    if not parts:
        return inputs.n if op == Op.N else inputs.x if op == Op.X else value
    if op == Op.LEAST:
        for i in itertools.count():
            if (yield from evaluate(parts[0], inputs, (i, *variables))):
                return i
    a = yield from evaluate(parts[0], inputs, variables)
    if op == Op.COUNT:
        return inputs.s.count(a)
    if len(parts) == 1:
        return _at(inputs.s if op == Op.EARLIER else inputs.y, a)
    b = yield from evaluate(parts[2 if op == Op.IF and not a else 1], inputs, variables)
    if op == Op.LOOP:
        for i in range(a):
            b = yield from evaluate(parts[2], inputs, (b, i, *variables))
    if len(parts) == 3:
        return b
    for _ in range(_surcharge(op, a, b)):
        yield
    return _BINARY[op](a, b)


def _at(sequence: Sequence[int], place: int) -> int:
    return sequence[place] if 0 <= place < len(sequence) else 0


def _surcharge(op: Op, a: int, b: int) -> int:
    """The extra steps for arithmetic on large numbers.

    It is zero where the operands and the result fit in 64 bits, so that the kernel counts alike.
    """
    if op == Op.POW and a > 1:
        words = min((a.bit_length() - 1) * b >> 6, WORD)
        return words + (words * words >> 8)
    first, second = ((max(number.bit_length(), 1) - 1) >> 6 for number in (a, b))
    return first + second + (first * second >> 8 if op in (Op.MUL, Op.DIV, Op.MOD) else 0)
