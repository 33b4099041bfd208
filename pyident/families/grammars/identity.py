"""Telling that grammars of different forms give one distribution.

No general method is known. These two cover automata in disguise, and small grammars.
"""

import math
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from pyident import _core
from pyident.base.deterministic import Graph, State, minimal
from pyident.data.outcomes import Outcome
from pyident.families.grammars.rules import (
    Rule,
    Rules,
    by_left,
    least_length,
    longest,
    normalised,
    packed,
    shortest,
)
from pyident.support.reach import closure

_COMPARED = 48  # tokens
_GROWTH = 8
_MOST_SYMBOLS, _STEPS, _STEPS_A_SYMBOL = 1000, 20_000, 40

# What can remain to be derived after a prefix, each with its probability.
_Stacks: TypeAlias = dict[tuple[int, ...], Fraction]


def as_graph(rules: Rules, tokens: Sequence[Outcome]) -> Graph | None:
    """The minimal PDFA, or None unless reading from the left soon runs out of new states."""
    size = sum(1 + len(rule.right) for rule in rules)
    if (rows := _without_left_recursion(rules)) is None:
        return None
    steps = _STEPS_A_SYMBOL * size + _STEPS * (longest(rules) < math.inf)
    # Without recursion in the middle of a rule, no stack is deeper than this.
    deepest = sum(max(len(rule.right) for rule in row) for row in rows) + 1
    numbers: dict[Hashable, int] = {frozenset({((~0,), 1)}): 0}
    states: dict[int, State] = {}
    pending: list[tuple[int, _Stacks]] = [(0, {(~0,): Fraction(1)})]
    while pending:
        number, stacks = pending.pop()
        stop, after, unread = Fraction(0), dict[int, _Stacks](), list(stacks.items())
        while unread:
            stack, mass = unread.pop()
            steps -= 1 + mass.denominator.bit_length() // 64
            if steps < len(unread) or len(stack) > deepest:
                return None
            if not stack:
                stop += mass
            elif stack[0] < 0:
                unread += [(right + stack[1:], mass * p) for _, right, p in rows[~stack[0]]]
            else:
                rests = after.setdefault(stack[0], {})
                rests[stack[1:]] = rests.get(stack[1:], 0) + mass
        moves = {}
        for code, rests in after.items():
            total = sum(rests.values(), Fraction(0))
            rests = {rest: mass / total for rest, mass in rests.items()}
            if (key := frozenset(rests.items())) not in numbers:
                pending.append((numbers.setdefault(key, len(numbers)), rests))
            moves[tokens[code]] = total, numbers[key]
        states[number] = State.of(stop, moves)
    return minimal([states[number] for number in range(len(states))])


def _without_left_recursion(rules: Rules) -> list[list[Rule]] | None:
    """Equivalent rules without left recursion (Paull's method), or None if they grow too many."""
    rows, room = by_left(rules), _GROWTH * len(rules)

    def corners(k: int) -> list[int]:
        return [~right[0] for _, right, _ in rows[k] if right and right[0] < 0]

    for k in reversed(range(count := len(rows))):
        for done in reversed(range(k + 1, count if corners(k) else 0)):
            led = [rule for rule in rows[k] if rule.right[:1] == (~done,)]
            if led and k in closure([done], corners):
                if (room := room - len(led) * len(rows[done])) < 0:
                    return None
                rows[k] = [rule for rule in rows[k] if rule.right[:1] != (~done,)]
                rows[k] += [Rule(k, a + b[1:], p * q) for _, b, q in led for _, a, p in rows[done]]
        if k in corners(k):
            more = len(rows)
            loops = [Rule(more, (*b[1:], ~more), p) for _, b, p in rows[k] if b[:1] == (~k,)]
            exits = [Rule(k, (*b, ~more), p) for _, b, p in rows[k] if b[:1] != (~k,)]
            rows[k] = list(normalised(exits))
            rows.append([*loops, Rule(more, (), sum((p for _, _, p in exits), Fraction(0)))])
    return rows


def fingerprint(rules: Rules) -> tuple[int, ...] | None:
    """A hash of the exact probabilities of all strings of up to 48 tokens.

    It is None unless each rule has a part in some string of half that length.
    """
    prime, lengths = _core.FINGERPRINT_PRIME, shortest(rules)
    if len(kernel := packed(rules)) > _MOST_SYMBOLS:
        return None
    around = [0.0] + [math.inf] * (len(lengths) - 1)
    for _ in lengths:
        shown = [around[left] + least_length(right, lengths) for left, right, _ in rules]
        for rule, length in zip(rules, shown, strict=True):
            for child in rule.children:
                around[child] = min(around[child], length - lengths[child])
    if 2 * max(shown) > _COMPARED or any(p.denominator % prime == 0 for _, _, p in rules):
        return None
    residues = [p.numerator * pow(p.denominator, -1, prime) % prime for _, _, p in rules]
    return tuple(_core.grammar_fingerprint(kernel, np.array(residues, np.uint64), _COMPARED))
