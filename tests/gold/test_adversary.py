import functools
import itertools
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Automaton, InputError, MdlLearner, families, gold
from pyident.testing import regular_languages
from tests.gold.oracles import regex

STAR = regex("a*", "a")


@settings(max_examples=40)
@given(regular_languages().filter(lambda dfa: not dfa.isfinite()), st.integers(0, 10**6))
def test_any_learner_changes_its_mind_in_each_round_or_stays_wrong_about_a_finite_language(
    language, salt
):
    def whimsical(sample):
        whim = zlib.crc32(repr((salt, sample)).encode())
        return [set(sample), set(sample), set(sample[-2:]), language, None][whim % 5]

    defeat = gold.adversary(whimsical, language, rounds=5, wait=6)
    told = list(dict.fromkeys(defeat.text))
    assert told == list(itertools.islice(language, len(told)))
    assert defeat.mind_changes == gold.mind_changes(whimsical, defeat.text) >= len(told) - 2
    if defeat.stuck_on is None:
        assert len(told) == 5 <= defeat.mind_changes + 1
    else:
        assert defeat.stuck_on == set(told)
        guesses = [whimsical(list(defeat.text[: len(defeat.text) - back])) for back in range(6)]
        assert set(told) not in guesses


def test_a_learner_that_generalises_is_stuck_on_a_finite_language():
    defeat = gold.adversary(gold.ReversibleLearner("a", k=1), STAR, wait=50)
    assert defeat.stuck_on == {"", "a", "aa"}
    assert defeat.changes[-1] == (3, STAR)
    assert "did not guess {'', 'a', 'aa'} in 50 words" in str(defeat)


def test_the_learner_that_text_defeats_identifies_the_same_languages_from_draws():
    make = functools.partial(MdlLearner, families.Automata("a"))
    defeat = gold.adversary(make, STAR, rounds=4)
    assert (defeat.stuck_on, len(set(defeat.text))) == (None, 4)
    endless = Automaton({0: {"a": (1, 0), None: 1}})
    finite = Automaton({0: {"a": (2, 1), None: 1}, 1: {"a": (1, 2), None: 1}, 2: {None: 1}})
    for truth, seed in itertools.product([endless, finite], range(3)):
        learner = make()
        learner.observe_many(truth.sample(2000, seed=seed))
        assert learner.guess == truth


def test_only_a_new_language_is_a_mind_change():
    guesses = [None, {"a"}, regex("a"), None, regex("a", "a"), {"b"}, {"a"}]
    assert gold.mind_changes(lambda sample: guesses[len(sample) - 1], ["a"] * 7) == 2


def test_a_guess_that_changes_in_place_is_followed():
    class Rote:
        def __init__(self):
            self.guess = set()
            self.observe = self.guess.add

    assert gold.mind_changes(Rote, ["a", "b", "c"]) == 2


def test_an_interrupt_comes_through():
    def interrupted(sample):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gold.adversary(interrupted, STAR)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gold.adversary(frozenset, {"a"}), "needs an infinite language"),
        (lambda: gold.adversary(frozenset, STAR, rounds=0), "rounds must be"),
        (lambda: gold.adversary(3, STAR), "a learner has observe"),
        (lambda: gold.adversary(lambda: 3, STAR), "a learner has observe"),
        (lambda: gold.adversary(gold.ReversibleLearner, STAR), "needs arguments"),
        (lambda: gold.adversary(lambda sample: "a*", STAR), "at n = 1, a language is a DFA"),
        (lambda: gold.mind_changes(frozenset, "abc"), "a list of words"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
