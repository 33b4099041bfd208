"""A grammar's strings, by length and then alphabetically."""

import itertools
from collections.abc import Iterator
from typing import TypeAlias

from pyident.families.grammars.rules import Rules, longest, places_by_left
from pyident.support import limits

# By length, the first strings, with a character for each token. No list is empty.
_Firsts: TypeAlias = dict[int, list[str]]


def shortlex(rules: Rules) -> Iterator[list[int]]:
    """The grammar's strings in shortlex order.

    One length can have astronomically many, so it finds the first few, and starts again whenever
    more are wanted.
    """
    last = longest(rules) if any(s >= 0 for rule in rules for s in rule.right) else 0
    most, length, done = 16, 0, 0
    while length <= last:
        for strings in itertools.islice(_by_length(rules, most), length, None):
            yield from (list(map(ord, string)) for string in strings[done:])
            if len(strings) == most:
                most, done = 8 * most, most
                break
            if (length := length + 1) > last:
                return
            limits.require(length, limits.WALK, "tokens in a listed string")
            done = 0


def _by_length(rules: Rules, most: int) -> Iterator[list[str]]:
    """The first ``most`` strings of each length in turn.

    The first ``most`` of a product or a union come from the first ``most`` of its parts.
    """
    places = places_by_left(rules)
    whole: dict[int, _Firsts] = {~k: {} for k in range(len(places))}
    whole |= {s: {1: [chr(s)]} for rule in rules for s in rule.right if s >= 0}
    # For each rule, the strings of each beginning of its right side.
    begun: list[list[_Firsts]] = [[{0: [""]}, *({} for _ in rule.right)] for rule in rules]
    for length in itertools.count():
        # A nonterminal can have the length of another. There is no cycle, so this settles.
        changed = True
        while changed:
            changed = False
            for k, own in reversed(list(enumerate(places))):
                for place in own:
                    parts = begun[place]
                    for i, symbol in enumerate(rules[place].right):
                        if joined := _joined(parts[i], whole[symbol], length, most):
                            parts[i + 1][length] = joined
                found = sorted({x for place in own for x in begun[place][-1].get(length, ())})
                if found[:most] != whole[~k].get(length, []):
                    whole[~k][length], changed = found[:most], True
        yield whole[~0].get(length, [])


def _joined(heads: _Firsts, tails: _Firsts, length: int, most: int) -> list[str]:
    cuts = heads if len(heads) < len(tails) else (length - rest for rest in tails)
    found: set[str] = set()
    for cut in cuts:
        if cut in heads and length - cut in tails:
            pairs = itertools.product(heads[cut], tails[length - cut])
            found.update(map("".join, itertools.islice(pairs, most)))
    return sorted(found)[:most]
