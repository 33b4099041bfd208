"""The operators, and the prefix code of a program. Saved programs depend on all of it."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from pyident.programs.bits import Tape, fixed, gamma
from pyident.support import limits

Tokens: TypeAlias = list[tuple[int, int]]  # as the kernels take a program


class Op(IntEnum):
    """The operators in the order of their codes, as in ``cpp/programs/language.hpp``."""

    N, NUMBER = 0, 1
    ADD, SUB, MUL, DIV, MOD = 2, 3, 4, 5, 6
    VARIABLE, EARLIER, X = 7, 8, 9
    EQUAL, IF, LOOP, COUNT = 10, 11, 12, 13
    POW, XOR, LEAST, GIVEN = 14, 15, 16, 17


BITS = 2, 2, 4, 4, 4, 4, 4, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7
ARITY = 0, 0, 2, 2, 2, 2, 2, 0, 1, 0, 2, 3, 3, 1, 2, 2, 1, 1
BINDS = {Op.LOOP: 2, Op.LEAST: 1}  # variables, in the last part
WORD = 2**64

_CODES = [fixed(sum(1 << 7 - b for b in BITS[:op]) >> 7 - BITS[op], BITS[op]) for op in Op]
_OPS = dict(zip(_CODES, Op, strict=True))
_HUGE = len(Op)


class Node(NamedTuple):
    """A node of a program's syntax tree.

    A variable's ``value`` is a de Bruijn index: it counts outward from the latest one bound, and on
    into s1, s2, ...
    """

    op: Op
    parts: tuple["Node", ...] = ()
    value: int = 0


def number(value: int) -> Node:
    return Node(Op.NUMBER, (), value)


def walk(node: Node) -> Iterator[Node]:
    """The node and all below it, in prefix order."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.parts)


def memory_of(node: Node, bound: int = 0) -> int:
    if node.op == Op.VARIABLE:
        return max(node.value + 1 - bound, 0)
    scopes = [bound] * (len(node.parts) - 1) + [bound + BINDS.get(node.op, 0)]
    return max(map(memory_of, node.parts, scopes), default=0)


def require_depth(depth: int) -> None:
    limits.require(depth, limits.PROGRAM_DEPTH, "levels of nesting in a program")


def code_of(root: Node) -> str:
    words = []
    for op, _, value in walk(root):
        words.append(_CODES[op])
        if op in (Op.NUMBER, Op.VARIABLE):
            words.append(gamma(value, 2) if op == Op.NUMBER else "0" * value + "1")
    return "".join(words)


def read_node(tape: Tape) -> Node:
    start = tape.place

    def read(depth: int) -> Node:
        require_depth(depth)
        op = tape.choice(_OPS)
        value = tape.gamma(2) if op == Op.NUMBER else tape.unary() if op == Op.VARIABLE else 0
        limits.require(tape.place - start, limits.PROGRAM_BITS, "bits in a program")
        return Node(op, tuple(read(depth + 1) for _ in range(ARITY[op])), value)

    return read(1)


def tokens_of(root: Node) -> Tokens:
    return [(op, value) if value < WORD else (_HUGE, 0) for op, _, value in walk(root)]


def from_tokens(tokens: Iterable[tuple[int, int]]) -> Node:
    op, value = next(rest := iter(tokens))
    return Node(Op(op), tuple(from_tokens(rest) for _ in range(ARITY[op])), value)
