"""A parse tree."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pyident.data.outcomes import show
from pyident.families.grammars.notation import Named
from pyident.support.markup import dot_text
from pyident.support.rationals import product


@dataclass(frozen=True, repr=False)
class Parse:
    """One way in which a grammar derives a string. It prints in brackets.

    >>> from pyident import Grammar
    >>> parse = Grammar("S -> 'a' S [0.5] | 'b' [0.5]").parse("ab")
    >>> parse.tree, parse.probability
    (('S', 'a', ('S', 'b')), Fraction(1, 4))
    """

    _grammar: Named
    _derivation: tuple[int, ...]  # flat, as a tree can be too deep for recursion

    @property
    def probability(self) -> Fraction:
        """The probability of this parse alone, not of its string."""
        rules, uses = self._grammar.rules, Counter(self._derivation)
        return Fraction(product((rules[place].probability, uses[place]) for place in uses))

    @property
    def tree(self) -> tuple[Any, ...]:
        """A tuple of a nonterminal's name and its children, which are tokens or such tuples."""
        path: list[list[Any]] = [[]]
        for step, label in self._walk():
            if step > 0:
                path.append([label])
            else:
                child = tuple(path.pop()) if step else label
                path[-1].append(child)
        return tuple(path[0][0])

    def to_dot(self) -> str:
        """The tree in Graphviz's language, with its tokens in boxes."""
        lines, path = ["digraph {", "  ordering=out"], list[int]()
        for node, (step, label) in enumerate(self._walk()):
            if step < 0:
                path.pop()
                continue
            shape = "plaintext" if step else "box"
            lines.append(f"  n{node} [label={dot_text(show(label))}, shape={shape}]")
            lines += [f"  n{parent} -> n{node}" for parent in path[-1:]]
            path += [node] * step
        return "\n".join([*lines, "}\n"])

    def _walk(self) -> Iterator[tuple[int, Any]]:
        """The tree's events: (1, name) opens a node, (-1, None) closes it, (0, token) is a leaf."""
        names, tokens, rules = self._grammar
        places, pending = iter(self._derivation), list[int | None]([~0])
        while pending:
            if (symbol := pending.pop()) is None:
                yield -1, None
            elif symbol >= 0:
                yield 0, tokens[symbol]
            else:
                yield 1, names[~symbol]
                pending += [None, *reversed(rules[next(places)].right)]

    def __str__(self) -> str:
        pieces = (")" if step < 0 else " " + "(" * step + show(x) for step, x in self._walk())
        return "".join(pieces)[1:]

    def __repr__(self) -> str:
        return f"<{self}>"
