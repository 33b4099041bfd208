"""Probabilities and best parses, from the forests of the Earley parser."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from pyident import _core
from pyident.data.tokens import Coded
from pyident.families.grammars.rules import Rules
from pyident.support import limits
from pyident.support.arrays import Codes, Floats
from pyident.support.rationals import log2, require_exact

_BATCH = 500_000  # steps; one forest then stays small
_NO_COUNTS = np.empty(0)


def forests(rules: Codes, strings: Coded, first: int = 0) -> Iterator[_core.Forest]:
    """The parse forests of consecutive batches of the strings, from the one at ``first`` on."""
    # Each batch works out anew what can happen before each token.
    batch = min(_BATCH + len(rules) ** 2 // 2, limits.PARSE_STEPS // 4)
    while first < len(strings.ends):
        forest = _core.Forest(rules, *strings, first, batch, limits.PARSE_STEPS)
        if not forest.sizes[0]:
            length = strings.ends[first] - (strings.ends[first - 1] if first else 0)
            problem = f"too many steps in parsing a string of {length:,} tokens"
            raise limits.past(limits.PARSE_STEPS, problem)
        first += forest.sizes[0]
        yield forest


def log2_probabilities(rules: Codes, log2_rules: Floats, strings: Coded) -> Floats:
    parts = [forest.weigh(log2_rules, _NO_COUNTS)[0] for forest in forests(rules, strings)]
    return np.concatenate([np.empty(0), *parts])


def _circuit(rules: Codes, codes: Sequence[int]) -> tuple[Codes, int]:
    """A string's forest: its edges as (node, factor, factor), and its root or -1 without a parse.

    The first nodes are the rules, and the next is the constant 1.
    """
    string = Coded(np.array(codes, np.int32), np.array([len(codes)], np.int64))
    edges, roots = next(forests(rules, string)).circuit()
    return edges.reshape(-1, 3), int(roots[0])


def exact(rules: Rules, kernel: Codes, codes: Sequence[int]) -> Fraction:
    edges, root = _circuit(kernel, codes)
    limits.require(len(edges), limits.LIST_STEPS, "terms in an exact probability (use log2prob)")
    values = dict(enumerate([*(rule.probability for rule in rules), Fraction(1)]))
    bits = 0
    for node, left, right in edges.tolist():
        term = values[left] * values[right]
        values[node] = values[node] + term if node in values else term
        # Every partial product is kept, so it is their total size that must stay in bounds.
        require_exact((bits := bits + term.denominator.bit_length()) / 1024)
    return values.get(root, Fraction(0))


def best_derivation(rules: Rules, kernel: Codes, codes: Sequence[int]) -> list[int]:
    """The rules of the likeliest (Viterbi) parse, leftmost first, or [] without a parse."""
    edges, root = _circuit(kernel, codes)
    scores = dict(enumerate([*(log2(rule.probability) for rule in rules), 0.0]))
    factors: dict[int, tuple[int, int]] = {}
    for node, left, right in zip(*edges.T.tolist(), strict=True):
        if (score := scores[left] + scores[right]) > scores.get(node, -math.inf):
            scores[node], factors[node] = score, (right, left)
    derivation, pending = [], [root] * (root >= 0)
    while pending:
        if (node := pending.pop()) < len(rules):
            derivation.append(node)
            limits.require(len(derivation), limits.PARSE_STEPS, "rules in a parse")
        pending += factors.get(node, ())
    return derivation
