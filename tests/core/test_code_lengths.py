"""The code lengths that guide the searches in C++, against those of the families in Python."""

import math
from fractions import Fraction

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pyident import _core
from pyident.base.deterministic import State, source
from pyident.coding.codes import bits, composition_prior
from pyident.families.automata.code import graph_bits, shape_bits
from pyident.families.grammars.code import rule_bits
from pyident.families.grammars.rules import Rule, packed


def close(value):
    return pytest.approx(value, rel=1e-12, abs=1e-9)


@st.composite
def rule_sets(draw):
    """With the number of tokens. A nonterminal may lack rules, and a token may go unused."""
    tokens, count = draw(st.integers(0, 3) | st.integers(0, 4095)), draw(st.integers(1, 8))
    symbols = st.integers(-count, -1) | st.integers(-1, tokens - 1)
    sides = st.lists(symbols, max_size=6).map(tuple)
    rule = st.builds(Rule, st.integers(0, count - 1), sides, st.just(Fraction(1)))
    return draw(st.lists(rule, min_size=1, max_size=12)), tokens


@given(rule_sets())
def test_rules_take_the_same_bits(case):
    rules, tokens = case
    assert _core.rule_bits(packed(rules), tokens) == close(rule_bits(rules, tokens))


@pytest.mark.parametrize(("rules", "tokens"), [([], 1), ([0, 1], 1), ([0, 0], -1), ([0, 0], 4096)])
def test_rules_that_cannot_be_measured_are_refused(rules, tokens):
    with pytest.raises(ValueError, match=r"rules|tokens"):
        _core.rule_bits(rules, tokens)


@given(st.integers(1, 300), st.integers(0, 10**6))
@example(2**14, 2**15)  # the last factorial of the kernel's table
@example(2**14 + 1, 2**15)  # and the first by Stirling's formula
def test_the_shape_of_a_graph_takes_the_same_bits(states, edges):
    assert _core.graph_score([[0]] * states, edges) == close(shape_bits(states, edges))


@st.composite
def graphs(draw, choices):
    """A graph whose start reaches all, the counts of its events, and whether it is endless.

    A state has up to ``choices`` events. The last column of the counts is the stop, if any.
    """
    size, tokens = draw(st.integers(1, 6)), draw(st.integers(1, 3) | st.integers(1, 40))
    endless, graph, counts = draw(st.booleans()), [], []
    width = tokens + (not endless)
    for following in range(1, size + 1):
        goes_on = following < size
        first = draw(st.integers(0, (tokens if goes_on else width) - 1))
        events = {first} | draw(st.sets(st.integers(0, width - 1), max_size=choices - 1))
        targets = {x: draw(st.integers(0, size - 1)) for x in sorted(events - {tokens})}
        if goes_on:
            targets[first] = following
        weights = {x: Fraction(draw(st.integers(1, 9))) for x in sorted(events)}
        moves = {x: (weights[x], target) for x, target in targets.items()}
        graph.append(State.of(weights.get(tokens, Fraction(0)), moves))
        counts.append([draw(st.integers(1, 200)) if x in events else 0 for x in range(width)])
    return tuple(graph), counts, endless


def from_one_start(graph, counts, endless):
    """The family's code of a machine counts each state that could be first. The score does not."""
    tokens = len(counts[0]) - (not endless)
    return graph_bits(graph, tokens, endless=endless) + endless * math.log2(len(source(graph)))


def edges_of(graph):
    return sum(len(state.targets) for state in graph)


@given(graphs(choices=1))
def test_a_graph_without_choices_takes_the_same_bits(case):
    graph, counts, _ = case
    assert _core.graph_score(counts, edges_of(graph)) == close(from_one_start(*case))


def stand_in(counts):
    """What the score charges for a row's weights and its data, where there is a choice."""
    n, size = sum(counts), len(counts)
    orders = math.factorial(n) // math.prod(map(math.factorial, counts))
    counted = math.log2(n) / 2 + math.log2(math.comb(n - 1, size - 1) * orders)
    return 1 + min(n * math.log2(size), counted)


@given(graphs(choices=5))
def test_the_score_is_the_code_with_a_stand_in_for_each_rows_weights(case):
    graph, counts, _ = case
    expected = from_one_start(*case)
    for state, row in zip(graph, counts, strict=True):
        if len(seen := list(filter(None, row))) > 1:
            expected += stand_in(seen) - bits(composition_prior(len(seen), state.denominator))
    assert _core.graph_score(counts, edges_of(graph)) == close(expected)
