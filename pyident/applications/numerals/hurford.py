"""The symbols of a system, and the forms that Hurford's grammar makes of them."""

from collections.abc import Iterator
from typing import NamedTuple

from pyident import _core
from pyident.applications.numerals.expressions import OPERATORS, Tree, from_prefix, parse, value_of
from pyident.applications.numerals.system import NumeralSystem


class Lexicon(NamedTuple):
    digits: tuple[int, ...]
    multipliers: tuple[int, ...]
    operators: str = "+-*"


class Grammar:
    """The forms that Hurford's grammar makes of a lexicon.

    Sizes are in morphemes. No part of a form is worth more than ``top``.
    """

    def __init__(self, lexicon: Lexicon, longest: int, top: int = 200) -> None:
        self._forms, self.sizes = _core.Forms(*lexicon, top, longest), range(1, longest + 1)

    def count(self, n: int, size: int) -> int:
        return int(self._forms.count(size, n))

    def form(self, n: int, size: int, index: int) -> Tree:
        return from_prefix(iter(self._forms.form(size, n, index)))


def _operations(system: NumeralSystem) -> Iterator[tuple[str, Tree, Tree]]:
    waiting = list(map(parse, system.values()))
    while waiting:
        if isinstance(tree := waiting.pop(), tuple):
            yield tree
            waiting += tree[1:]


def reversed_signs(system: NumeralSystem) -> str:
    """The operators that the system mostly writes backward: 10*2 for 2*10, or 1+10 for 10+1."""
    found = list(_operations(system))
    lefts, rights = ({tree[side] for tree in found if tree[0] == "*"} for side in (1, 2))
    rising = [value_of(left) < value_of(right) for sign, left, right in found if sign == "+"]
    return "*" * (len(lefts) < len(rights)) + "+" * (2 * sum(rising) > len(rising))


def mirrored(tree: Tree, signs: str) -> Tree:
    if not isinstance(tree, tuple):
        return tree
    left, right = (mirrored(part, signs) for part in tree[1:])
    return (tree[0], right, left) if tree[0] in signs else (tree[0], left, right)


def lexicon_of(system: NumeralSystem) -> Lexicon:
    """The system's digits, multipliers and operators.

    A word is a multiplier if it is ever the base of a product, or the larger term of a sum.
    """
    base = 1 if "*" in reversed_signs(system) else 2
    multipliers = {
        tree[base] if tree[0] == "*" else max(tree[1:], key=value_of)
        for tree in _operations(system)
    }
    words = list(map(int, system.lexicon))
    return Lexicon(
        tuple(word for word in words if word not in multipliers),
        tuple(word for word in words if word in multipliers),
        "".join(sign for sign in OPERATORS if sign in system._symbols),
    )
