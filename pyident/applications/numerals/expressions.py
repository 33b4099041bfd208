"""Numerals as arithmetic: a tree is a number, or an operator with its two operands."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from pyident.support import limits
from pyident.support.errors import InputError
from pyident.support.words import quote

Tree: TypeAlias = "int | str | tuple[str, Tree, Tree]"  # text is a variable of a rule

OPERATORS: Mapping[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_SPELLINGS = str.maketrans("\u00d7xX\u00b7\u22c5\u2217\u2212\u2013\u2014", "******---")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_NUMBER = re.compile(r"[0-9]{1,9}")


def parse(text: str, variables: str = "") -> Tree:
    """The tree of an expression. ``variables`` is a pattern for what else may stand for a number.

    >>> parse("4 x 20 + (10 - 1)")
    ('+', ('*', 4, 20), ('-', 10, 1))
    """
    pattern = "|".join(filter(None, [variables, r"[0-9]+", r"\S"]))
    words = re.findall(pattern, text.translate(_SPELLINGS))[::-1]
    limits.require(len(words), 4 * limits.NUMERAL_TOKENS, "symbols in a numeral")

    def joined(signs: str, part: Callable[[], Tree]) -> Tree:
        tree = part()
        while words and words[-1] in signs:
            tree = words.pop(), tree, part()
        return tree

    def total(depth: int) -> Tree:
        limits.require(depth, limits.NESTING, "levels of brackets")
        return joined("+-", lambda: joined("*", lambda: factor(depth)))

    def factor(depth: int) -> Tree:
        if not words:
            raise InputError(
                "it ends where a number should come" if text.strip() else "it is empty"
            )
        if (word := words.pop()) in _CLOSING:
            tree = total(depth + 1)
            if not words or words[-1] != _CLOSING[word]:
                raise (
                    _stray(words[-1]) if words else InputError(f"the bracket {word} is not closed")
                )
            words.pop()
            return tree
        if _NUMBER.fullmatch(word):
            return int(word)
        if variables and re.fullmatch(variables, word):
            return str(word)
        raise InputError(f"{quote(word)} stands where a number should")

    tree = total(0)
    if words:
        raise _stray(words[-1])
    return tree


def _stray(word: str) -> InputError:
    if word in _CLOSING.values():
        return InputError(f"the bracket {word} closes nothing that is open")
    return InputError(f"{quote(word)} stands where +, - or * should")


def value_of(tree: Tree, variables: Mapping[str, int] | None = None) -> int:
    if isinstance(tree, tuple):
        return OPERATORS[tree[0]](value_of(tree[1], variables), value_of(tree[2], variables))
    return tree if isinstance(tree, int) else (variables or {})[tree]


def tokens_of(tree: Tree) -> tuple[str, ...]:
    """Numbers and operators in written order, without brackets."""
    if isinstance(tree, tuple):
        return *tokens_of(tree[1]), tree[0], *tokens_of(tree[2])
    return (str(tree),)


def text_of(tree: Tree) -> str:
    """The tree as text, with only the brackets that its value needs."""
    if not isinstance(tree, tuple):
        return str(tree)
    sign, left, right = tree

    def shown(part: Tree, binds: bool) -> str:
        is_sum = isinstance(part, tuple) and part[0] != "*"
        return f"({text_of(part)})" if binds and is_sum else text_of(part)

    return shown(left, sign == "*") + sign + shown(right, sign != "+")


def from_prefix(form: Iterator[int]) -> Tree:
    """The tree of a form in prefix notation, as ``cpp/numerals/forms.hpp`` gives it."""
    first = next(form)
    return first if first > 0 else ("+-*"[-first - 1], from_prefix(form), from_prefix(form))
