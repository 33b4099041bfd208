"""The bijection between programs and natural numbers.

Programs go by the length of their code, then by their operator, then by their parts in this order.
"""

from functools import cache, lru_cache

from pyident.programs.language import ARITY, BITS, Node, Op, code_of
from pyident.support import limits


@cache
def _lists(size: int, bits: int) -> int:
    """How many lists of ``size`` programs take these bits together. Ask from the shortest up."""
    if size < 2:
        return sum(_with(op, bits) for op in Op) if size else int(bits == 0)
    return sum(_lists(1, own) * _lists(size - 1, bits - own) for own in range(1, bits))


def _values(op: Op, bits: int) -> range:
    """The values of this operator's leaves whose code takes ``bits`` after the operator's."""
    if op == Op.VARIABLE:
        return range(max(bits - 1, 0), bits)
    if op == Op.NUMBER and bits >= 3 and bits % 2:
        return range((1 << (bits + 1) // 2) - 4, (2 << (bits + 1) // 2) - 4)
    return range(op != Op.NUMBER and bits == 0)


def _with(op: Op, bits: int) -> int:
    if (bits := bits - BITS[op]) < 0:
        return 0
    if ARITY[op]:
        return _lists(ARITY[op], bits)
    return (values := _values(op, bits)).stop - values.start


def _require_ranked(bits: int) -> None:
    limits.require(bits, limits.RANKED_BITS, "bits in a program to rank")


@cache
def shorter_than(bits: int) -> int:
    """The number of programs shorter than ``bits``, which is the rank of the next one."""
    return sum(_lists(1, own) for own in range(bits))


def rank(node: Node) -> int:
    _require_ranked(bits := len(code_of(node)))
    return shorter_than(bits) + _place(node, bits)


def _place(node: Node, bits: int) -> int:
    place = sum(_with(op, bits) for op in Op if op < node.op)
    bits -= BITS[node.op]
    for i, part in enumerate(node.parts, 1):
        own, later = len(code_of(part)), len(node.parts) - i
        place += sum(_lists(1, b) * _lists(later, bits - b) for b in range(own))
        place += _place(part, own) * _lists(later, bits := bits - own)
    return place if node.parts else place + node.value - _values(node.op, bits).start


@lru_cache(maxsize=2**14)
def unrank(place: int) -> Node:
    bits = 0
    while place >= _lists(1, bits):
        place, bits = place - _lists(1, bits), bits + 1
        _require_ranked(bits)
    return _at(place, bits)


def _at(place: int, bits: int) -> Node:
    for op in Op:
        if place < (count := _with(op, bits)):
            break
        place -= count
    bits, parts = bits - BITS[op], []
    for later in reversed(range(ARITY[op])):
        own = 0
        while place >= (count := _lists(1, own) * _lists(later, bits - own)):
            place, own = place - count, own + 1
        first, place = divmod(place, _lists(later, bits := bits - own))
        parts.append(_at(first, own))
    return Node(op, tuple(parts), 0 if parts else _values(op, bits).start + place)
