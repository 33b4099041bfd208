"""automata-lib's methods work on a DFA whose tokens are numbers or words."""

import itertools
import pickle

import pytest

from pyident import Automaton, InputError, LimitError, UnifilarMachine


@pytest.mark.parametrize(("a", "b", "c"), [(0, 1, 10), ("big", "cat", "sees"), (0, "", "x")])
def test_words_are_tuples_of_tokens(a, b, c):
    model = Automaton({0: {a: (1, 0), b: (1, 1)}, 1: {c: (1, 0), None: 1}})
    dfa = pickle.loads(pickle.dumps(model.to_dfa().minify()))
    words = list(itertools.islice(model.outcomes(), 12))
    assert list(itertools.islice(dfa, 12)) == words
    assert all(word in dfa and list(word) in dfa for word in words)
    assert (a,) not in dfa
    assert model.prob(dfa.random_word(9, seed=1)) > 0
    assert next(dfa.words_of_length(200)) == (a,) * 199 + (b,)
    assert list(dfa.successors((a, b), max_length=3)) == [(b,), (b, c, b)]
    with pytest.raises(InputError, match="give max_length"):
        dfa.successor(None)
    with pytest.raises(InputError, match="'z' is no token"):
        dfa.successor("z")


def test_a_finite_language_is_walked_both_ways():
    dfa = Automaton({0: {2: (1, 1), 10: (1, 1)}, 1: {None: 1}}).to_dfa()
    assert (dfa.successor([2]), dfa.predecessor([10]), len(dfa)) == ((10,), (2,), 2)
    assert dfa.successor(None, key=str) == (10,)


def test_the_symbol_0_is_no_empty_move():
    even = UnifilarMachine({"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "A")}})
    words = [word for word in itertools.product([0, 1], repeat=5) if even.prob(word)]
    assert list(even.to_dfa().words_of_length(5)) == words


def test_a_dfa_with_too_many_states_is_refused(monkeypatch):
    monkeypatch.setattr("pyident.support.limits.STATES", 3)
    with pytest.raises(LimitError, match="states in the DFA"):
        UnifilarMachine(
            {"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "C")}, "C": {1: (1, "A")}}
        ).to_dfa()
