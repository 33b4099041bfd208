"""Rules over numbered symbols, and what can be decided about them."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from pyident.support import limits
from pyident.support.arrays import Codes
from pyident.support.reach import backward, closure, topological


class Rule(NamedTuple):
    """A rule over numbered symbols.

    A symbol is a token's place in the alphabet, or ~k for the nonterminal k. The start is 0.
    """

    left: int
    right: tuple[int, ...]
    probability: Fraction

    @property
    def children(self) -> list[int]:
        return [~symbol for symbol in self.right if symbol < 0]


Rules: TypeAlias = tuple[Rule, ...]


def packed(rules: Iterable[Rule]) -> Codes:
    """The rules as one array, as the kernels read them."""
    return np.array([x for left, right, _ in rules for x in (left, len(right), *right)], np.int32)


def places_by_left(rules: Sequence[Rule]) -> list[list[int]]:
    last = max(k for rule in rules for k in (rule.left, *rule.children))
    places: list[list[int]] = [[] for _ in range(last + 1)]
    for place, rule in enumerate(rules):
        places[rule.left].append(place)
    return places


def by_left(rules: Sequence[Rule]) -> list[list[Rule]]:
    return [[rules[place] for place in places] for places in places_by_left(rules)]


def normalised(rules: Sequence[Rule]) -> Rules:
    """The rules with weights on any scale made probabilities. Those of weight 0 are left out."""
    totals = [sum(rule.probability for rule in row) for row in by_left(rules)]
    return tuple(
        Rule(left, right, weight / totals[left]) for left, right, weight in rules if weight
    )


def reached(rules: Sequence[Rule]) -> list[int]:
    rows = by_left(rules)
    return closure([0], lambda k: (child for rule in rows[k] for child in rule.children))


def renamed(rules: Iterable[Rule], names: dict[int, int]) -> Rules:
    """The rules with new symbols for old. Those of a nonterminal with no new name are left out."""
    return tuple(
        Rule(~names[~left], tuple(names.get(symbol, symbol) for symbol in right), probability)
        for left, right, probability in rules
        if ~left in names
    )


def shortest(rules: Sequence[Rule]) -> list[float]:
    """The length of each nonterminal's shortest string, which is infinite if it has none."""
    lengths, more = [math.inf] * len(places_by_left(rules)), True
    while more:
        more = False
        for rule in reversed(rules):
            if (length := least_length(rule.right, lengths)) < lengths[rule.left]:
                lengths[rule.left], more = length, True
    return lengths


def least_length(symbols: Iterable[int], lengths: Sequence[float]) -> float:
    return sum(lengths[~symbol] if symbol < 0 else 1.0 for symbol in symbols)


def longest(rules: Sequence[Rule]) -> float:
    """The length of the longest string, which is infinite if there is recursion."""
    rows = by_left(rules)
    links = {k: {child for rule in row for child in rule.children} for k, row in enumerate(rows)}
    lengths = [math.inf] * len(rows)
    if len(order := topological(links)) == len(rows):
        for k in reversed(order):
            lengths[k] = max(least_length(rule.right, lengths) for rule in rows[k])
    return lengths[0]


def cyclic(rules: Sequence[Rule], lengths: Sequence[float]) -> int | None:
    """A nonterminal that derives itself and nothing else, if there is one."""
    links: dict[int, set[int]] = {k: set() for k in range(len(lengths))}
    for rule in rules:
        solid = [symbol for symbol in rule.right if symbol >= 0 or lengths[~symbol]]
        if len(solid) <= 1:
            links[rule.left].update(~symbol for symbol in solid or rule.right if symbol < 0)
    if not (stuck := links.keys() - topological(backward(links))):
        return None
    # Each of these leads to another, so a long enough walk among them ends on a cycle.
    looping = min(stuck)
    for _ in links:
        looping = min(links[looping] & stuck)
    return looping


def growth(rules: Sequence[Rule]) -> tuple[int, int]:
    """The sign of rho - 1, for the spectral radius rho of the matrix of expected children, and a
    nonterminal to blame if that is not negative.

    If every nonterminal has a string, no mass is lost exactly if rho <= 1, and the mean length is
    finite exactly if rho < 1. Eliminating one nonterminal leaves rho on its side of 1.
    """
    means: dict[int, dict[int, Fraction]] = {rule.left: {} for rule in rules}
    for rule in rules:
        for child in rule.children:
            means[rule.left][child] = means[rule.left].get(child, 0) + rule.probability
    found, work = (-1, 0), 0
    while means:
        k = min(means, key=lambda k: len(means[k]))
        again = means[k].pop(k, Fraction(0))
        if again > 1 or (again == 1 and k in closure(means[k], means.__getitem__)):
            return 1, k
        found, own = (0, k) if again == 1 else found, means.pop(k)
        for row in means.values():
            if (mean := row.pop(k, None)) and again < 1:
                mean /= 1 - again
                for child, further in own.items():
                    row[child] = row.get(child, 0) + mean * further
                work += len(own) * (1 + mean.denominator.bit_length() // 256) ** 2
                limits.require(work, limits.LIST_STEPS, "steps in adding up a grammar's mass")
    return found


def canonical(rules: Sequence[Rule]) -> Rules:
    """The rules in a form that depends neither on their order nor on the nonterminals' numbers.

    By colour refinement, nonterminals with the same rules and probabilities become one, and the
    others are numbered by what tells them apart.
    """
    rows = by_left(rules)
    colours, count = [0] * len(rows), 0
    while True:
        forms = [_coloured(row, colours) for row in rows]
        ranks = {form: i for i, form in enumerate(sorted(set(zip(colours, forms, strict=True))))}
        if len(ranks) == count:
            break
        colours, count = [ranks[form] for form in zip(colours, forms, strict=True)], len(ranks)
    merged = dict(zip(colours, forms, strict=True))
    order = closure([colours[0]], lambda k: (~s for right, _ in merged[k] for s in right if s < 0))
    listed = (Rule(k, right, probability) for k in order for right, probability in merged[k])
    return tuple(sorted(renamed(listed, {~k: ~i for i, k in enumerate(order)})))


def _coloured(row: list[Rule], colours: list[int]) -> tuple[tuple[tuple[int, ...], Fraction], ...]:
    sums: dict[tuple[int, ...], Fraction] = {}
    for _, right, probability in row:
        form = tuple(~colours[~symbol] if symbol < 0 else symbol for symbol in right)
        sums[form] = sums[form] + probability if form in sums else probability
    return tuple(sorted(sums.items()))


def default_names(count: int, tokens: Collection[object]) -> tuple[str, ...]:
    names = itertools.chain("SABCDEFGHJKLMNPQR", (f"X{i}" for i in itertools.count(1)))
    return tuple(itertools.islice((name for name in names if name not in tokens), count))
