"""The two codes for grammars, each with its list: rules spelled out, or rules that are given.

Both hold only grammars whose strings have a finite mean length.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias

from pyident.coding import rows
from pyident.coding.codes import bits, composition_prior, support_prior
from pyident.data.outcomes import Outcome
from pyident.families.grammars import notation
from pyident.families.grammars.model import Grammar
from pyident.families.grammars.notation import Named
from pyident.families.grammars.rules import (
    Rule,
    Rules,
    by_left,
    default_names,
    normalised,
    places_by_left,
    reached,
    shortest,
)
from pyident.support.errors import InputError

# One bit for "another rule", and the end of a right side, which has the prior 1/3.
_RULE = math.log2(6)
_SLACK = 1e-6  # bits; sums in another order can differ, so bands overlap until the last test
_Sides: TypeAlias = list[tuple[int, ...]]


class Member(NamedTuple):
    grammar: Grammar
    bits: float
    floor: int  # no later member has a shorter code


def _symbol_bits(tokens: int, nonterminals: int) -> float:
    return math.log2(1.5 * (tokens + nonterminals))


def rule_bits(rules: Sequence[Rule], tokens: int) -> float:
    """The rules' code length, without probabilities. ``cpp/grammars/trial.cpp`` follows this."""
    count, symbols = len(places_by_left(rules)), sum(len(rule.right) for rule in rules)
    return count + len(rules) * _RULE + symbols * _symbol_bits(tokens, count)


def _denominator(row: Sequence[Rule]) -> int:
    return math.lcm(*(rule.probability.denominator for rule in row))


def member(named: Named, weights: Sequence[int]) -> Grammar | None:
    """The grammar of these rules and weights, or None if no code can hold it."""
    rules = [Rule(a, b, Fraction(w)) for (a, b, _), w in zip(named.rules, weights, strict=True)]
    with suppress(InputError):
        if (grammar := Grammar._of(named._replace(rules=normalised(rules))))._has_mean:
            return grammar
    return None


def _weights(size: int, room: float) -> Iterator[tuple[float, tuple[int, ...]]]:
    """The rows of ``size`` positive weights that take less than ``room`` bits, with their bits."""
    for denominator in itertools.count(size) if size > 1 else [1]:
        # From here on, a denominator has a prior below 1/8.
        if denominator > size + 2 and 3 + math.log2(math.comb(denominator - 1, size - 1)) > room:
            return
        if (cost := bits(composition_prior(size, denominator))) < room:
            for cuts in itertools.combinations(range(1, denominator), size - 1):
                row = tuple(b - a for a, b in itertools.pairwise([0, *cuts, denominator]))
                if math.gcd(*row) == 1:
                    yield cost, row


def _supports(rules: int, room: float) -> list[tuple[float, int]]:
    """The bits and sizes of the subsets that take less than ``room``. Bits rise toward half."""
    found: dict[int, float] = {}
    for sizes in range(rules, 0, -1), range(1, rules):
        for size in sizes:
            if size in found or (cost := bits(support_prior(size, rules))) >= room:
                break
            found[size] = cost
    return [(cost, size) for size, cost in found.items()]


def _all_weights(sizes: Sequence[int], low: float, high: float) -> Iterator[tuple[int, ...]]:
    if not sizes:
        yield from [()] * (low <= 0)
        return
    for cost, row in _weights(sizes[0], high):
        yield from (row + rest for rest in _all_weights(sizes[1:], low - cost, high - cost))


@dataclass(frozen=True)
class Spelled:
    """The code that spells out a canonical form: how many nonterminals, their rules, a row each."""

    tokens: tuple[Outcome, ...]
    size = 1  # about that of an early member, in symbols

    def bits(self, grammar: Grammar) -> float:
        if not grammar._has_mean or not set(self.tokens).issuperset(grammar.tokens):
            return math.inf
        rules = grammar._canonical
        priors = (composition_prior(len(row), _denominator(row)) for row in by_left(rules))
        return rule_bits(rules, len(self.tokens)) + bits(math.prod(priors, start=Fraction(1)))

    def members(self) -> Iterator[Member]:
        """The list, in bands one bit wide. Without tokens, the first band has the only member."""
        for floor in itertools.count() if self.tokens else [int(1 + _RULE)]:
            listed: set[Grammar] = set()
            for grammar in self._band(floor - _SLACK, floor + 1 + _SLACK):
                if floor <= (cost := self.bits(grammar)) < floor + 1 and grammar not in listed:
                    listed.add(grammar)
                    yield Member(grammar, cost, floor)

    def _band(self, low: float, high: float) -> Iterator[Grammar]:
        for count in range(1, math.ceil(high / (1 + _RULE))):
            for rules in self._rule_sets(count, 0, high - count):
                if len(reached(rules)) < count or math.inf in shortest(rules):
                    continue
                named = Named(default_names(count, self.tokens), self.tokens, rules)
                spent, sizes = rule_bits(rules, len(self.tokens)), map(len, by_left(rules))
                for weights in _all_weights(list(sizes), low - spent, high - spent):
                    yield from filter(None, [member(named, weights)])

    def _rule_sets(self, count: int, left: int, room: float) -> Iterator[Rules]:
        """Each choice of rules for the nonterminals from ``left`` on, within ``room`` bits."""
        if left == count:
            yield ()
            return
        later = (count - left - 1) * _RULE
        for spent, sides in self._sides(count, None, room - later):
            own = tuple(Rule(left, right, Fraction(1)) for right in sides)
            yield from (own + rest for rest in self._rule_sets(count, left + 1, room - spent))

    def _sides(
        self, count: int, last: tuple[int, ...] | None, room: float
    ) -> Iterator[tuple[float, _Sides]]:
        """Sets of right sides that follow ``last``, by length and then by symbols."""
        each = _symbol_bits(len(self.tokens), count)
        for length in range(len(last or ()), math.ceil((room - _RULE) / each)):
            spent = _RULE + length * each
            for right in itertools.product(range(-count, len(self.tokens)), repeat=length):
                if last is None or (length, right) > (len(last), last):
                    yield spent, [right]
                    for more, rest in self._sides(count, right, room - spent):
                        yield spent + more, [right, *rest]


@dataclass(frozen=True)
class Given:
    """The code for given rules: a row for each nonterminal reached, which may leave rules out."""

    named: Named

    @property
    def size(self) -> int:
        return sum(1 + len(rule.right) for rule in self.named.rules)

    @cached_property
    def _known(self) -> set[tuple[object, ...]]:
        return {rule[:2] for rule in notation.spelled(self.named)}

    def bits(self, grammar: Grammar) -> float:
        own, forms = grammar._named, (rule[:2] for rule in notation.spelled(grammar._named))
        if not grammar._has_mean or own.names[0] != self.named.names[0]:
            return math.inf
        if not self._known.issuperset(forms):
            return math.inf
        sizes = dict(zip(self.named.names, map(len, by_left(self.named.rules)), strict=True))
        return math.fsum(
            rows.row_bits(sizes[name], len(row), _denominator(row))
            for name, row in zip(own.names, by_left(own.rules), strict=True)
        )

    def members(self) -> Iterator[Member | None]:
        """The list, in bands one bit wide. None is a step that lists nothing."""
        places, listed = places_by_left(self.named.rules), set[Grammar]()
        choices = len(self.named.rules) > len(places)
        for floor in itertools.count() if choices else [0]:
            for weights in self._band(places, floor + 1 + _SLACK):
                grammar = weights and member(self.named, weights)
                if grammar and grammar not in listed and (cost := self.bits(grammar)) < floor + 1:
                    listed.add(grammar)
                    yield Member(grammar, cost, floor)
                else:
                    yield None

    def _band(self, places: list[list[int]], high: float) -> Iterator[list[int]]:
        """The rules' weights for each member of a band, and [] for a step that finds none.

        It keeps its own stack, as there may be too many nonterminals for recursion.
        """
        rules = self.named.rules

        def further(
            weights: dict[int, int], order: list[int], done: int, room: float
        ) -> Iterator[tuple[dict[int, int], list[int], int, float]]:
            own = places[order[done]]
            for support, size in _supports(len(own), room):
                for cost, row in _weights(size, room - support):
                    for chosen in itertools.combinations(own, size):
                        children = (k for place in chosen for k in rules[place].children)
                        more = weights | dict(zip(chosen, row, strict=True))
                        longer = list(dict.fromkeys([*order, *children]))
                        yield more, longer, done + 1, room - support - cost

        path = [further({}, [0], 0, high)]
        while path:
            if (step := next(path[-1], None)) is None:
                path.pop()
            elif step[2] < len(step[1]):
                path.append(further(*step))
                yield []
            else:
                fresh = step[3] <= 1 + 2 * _SLACK
                yield [step[0].get(place, 0) for place in range(len(rules) * fresh)]


Code: TypeAlias = Spelled | Given
