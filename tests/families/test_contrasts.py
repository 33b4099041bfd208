"""Each family says how a rival differs from the guess."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyident import (
    Automaton,
    Categorical,
    ContextTree,
    Grammar,
    Poisson,
    RandomField,
    UnifilarMachine,
)
from pyident.families.segments.model import Segmented
from pyident.families.tables.model import Factored
from pyident.families.tables.structure import of_margins


def laughs(more):
    return Automaton({0: {"h": (1, 1)}, 1: {"a": (1, 2)}, 2: {"h": (more, 1), None: 1}})


def even(ones):
    return UnifilarMachine({"A": {0: (1, "A"), 1: (ones, "B")}, "B": {1: (1, "A")}})


def alternating(ones):
    return UnifilarMachine({0: {0: (1, 1), 1: (ones, 1)}, 1: {0: (9, 0), 1: (1, 0)}})


def nested(more):
    return Grammar({"S": {"a S b": more, "a b": 2}})


def table(margins, last=1):
    counts = {("f", "yes"): 1, ("f", "no"): 2, ("m", "yes"): 2, ("m", "no"): last}
    return Factored._fitted(of_margins(margins), counts, ["sex", "admit"])


def rates(changes, *values):
    return Segmented(changes, map(Poisson, values))


def coins(heads):
    return Segmented([9], [Categorical({"H": 1}), Categorical({"H": heads, "T": 1})])


FAIR, BENT = {"a": 1, "b": 1}, {"a": 3, "b": 1}
SHALLOW = ContextTree({"a": FAIR, "b": BENT})
DEEP = ContextTree({"a": FAIR, "ab": BENT, "bb": {"a": 1}})
ANY = Automaton({0: {"h": (1, 0), "a": (1, 0), None: 1}})
GOLDEN = UnifilarMachine({"A": {0: (1, "A"), 1: (1, "B")}, "B": {0: (1, "A")}})
REGULAR = Automaton({0: {"a": (1, 1)}, 1: {"a": (1, 1), "b": (2, 2)}, 2: {None: 1}})


@pytest.mark.parametrize(
    ("rival", "guess", "said"),
    [
        (laughs(3), laughs(2), 'after "ha" (state 2), "h" has probability 3/4 rather than 2/3'),
        (ANY, laughs(2), 'has 2 states fewer, and also accepts "a"'),
        (laughs(2), ANY, 'has 2 states more, and rejects "a"'),
        (even(2), even(1), 'after "0" (state 0), "0" has probability 1/3 rather than 1/2'),
        (GOLDEN, even(1), 'also allows "0 1 0", and never gives "1 1"'),
        (alternating(2), alternating(1), 'in state 0, "0" has probability 1/3 rather than 1/2'),
        (even(1), SHALLOW, "is a unifilar machine with 2 states and 3 edges"),
        (nested(2), nested(1), "the rule S -> a S b has probability 1/2 rather than 1/3"),
        (
            nested(1),
            REGULAR,
            'is a grammar with 2 rules, and also accepts "aabb", and rejects "aab"',
        ),
        (Grammar({"S": {"a b": 1}}), nested(1), 'has 1 rule fewer, and rejects "aabb"'),
        (
            DEEP,
            SHALLOW,
            'also depends on what comes before "b": '
            'after "bb", "a" has probability 1 rather than 3/4',
        ),
        (table([[0, 1]]), table([[0], [1]]), "also links sex and admit"),
        (table([[0], [1]]), table([[0, 1]]), "does not link sex and admit"),
        (
            table([[0], [1]], 4),
            table([[0], [1]]),
            "sex = f has probability 1/3 rather than 1/2; it also differs in 1 other row",
        ),
        (rates([4], 3, 1), rates([5], 3, 1), "changes at 4 rather than 5"),
        (rates([4, 9], 3, 1, 2), rates([4], 3, 1), "also changes at 9"),
        (rates([4], 3, 2), rates([4], 3, 1), "from 4, the rate is 2 rather than 1"),
        (coins(2), coins(1), 'from 9, "H" has probability 2/3 rather than 1/2'),
        (RandomField((2, 2), coupling=2), RandomField((2, 2)), "the coupling is 2 rather than 1"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_the_difference_is_said(rival, guess, said):
    assert rival._contrast(guess) == said


MOVES = st.dictionaries(st.sampled_from("ab"), st.tuples(st.integers(1, 2), st.integers(0, 2)))
AUTOMATA = st.tuples(MOVES, MOVES, MOVES, st.booleans()).map(
    lambda x: Automaton(
        {0: x[0] | {"c": (1, 1), None: x[3]}, 1: x[1] | {"c": (1, 2)}, 2: x[2] | {None: 1}}
    )
)


@given(AUTOMATA, AUTOMATA)
def test_a_string_is_named_just_if_the_languages_differ_and_it_is_a_witness(rival, guess):
    named = re.findall(r'(also accepts|rejects) "(\w*)"', rival._contrast(guess))
    for verb, string in named:
        assert (rival.prob(string) > 0, guess.prob(string) > 0) == (
            verb != "rejects",
            verb == "rejects",
        )
    assert bool(named) == (rival.tokens != guess.tokens or rival.to_dfa() != guess.to_dfa())
