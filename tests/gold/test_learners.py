import itertools
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import InputError, gold
from pyident.gold import EnumerationLearner, ReversibleLearner, TellTaleLearner
from pyident.testing import informants, texts
from tests.gold.oracles import (
    all_words,
    is_reversible_language,
    regex,
    reversible_quotients,
    small_languages,
)

LISTS = st.lists(st.deferred(lambda: st.sampled_from(small_languages())), min_size=1, max_size=8)


def after(learner, stream):
    learner.observe_many(stream)
    return learner.guess


def multiples():
    """(a^k)* for k = 1, 2, ...: each holds endlessly many of the later ones."""
    return (regex(f"({'a' * k})*") for k in itertools.count(1))


@settings(max_examples=40)
@given(st.data(), LISTS)
def test_enumeration_identifies_from_an_informant_in_fewer_changes_than_the_place(data, listed):
    target = data.draw(st.sampled_from(listed))
    stream, learner = data.draw(informants(target, covering=31)), EnumerationLearner(listed)
    for n, x in enumerate(stream, 1):
        learner.observe(x)
        fitting = (dfa for dfa in listed if all((w in dfa) == label for w, label in stream[:n]))
        assert learner.guess is next(fitting)
    assert learner.guess == target
    assert gold.mind_changes(EnumerationLearner(listed), stream) <= listed.index(target)


@settings(max_examples=40)
@given(st.data(), LISTS)
def test_from_text_enumeration_stops_at_the_first_superset_and_tell_tales_identify(data, listed):
    target = data.draw(st.sampled_from(listed))
    stream = data.draw(texts(target, covering=31))
    assert after(EnumerationLearner(listed), stream) == next(x for x in listed if x >= target)
    assert after(TellTaleLearner(listed), stream) == target


@pytest.mark.parametrize("delay", [0, 20])
def test_tell_tales_identify_an_endless_list_even_if_they_are_named_late(delay):
    def tell_tale(language):
        yield from [None] * delay
        yield list(itertools.islice(language, 2))[1]

    target = regex("(aaaaaa)*")
    learner = TellTaleLearner(multiples, tell_tale)
    assert after(learner, gold.text(target, 40, seed=1)) == target
    assert learner.changes[-1][0] > delay
    assert after(EnumerationLearner(multiples), gold.text(target, 40)) == regex("a*")


def test_an_endless_list_with_nothing_to_fit_gives_no_guess():
    assert after(EnumerationLearner(multiples()), ["b"] * 5) is None


@settings(max_examples=40)
@given(st.lists(st.sampled_from(all_words(3)), min_size=1, max_size=3), st.integers(0, 2))
def test_the_reversible_guess_is_the_least_of_all_reversible_merges_of_the_prefix_tree(sample, k):
    while len({word[:i] for word in sample for i in range(4)}) > 7:
        sample = sample[:-1]
    guess = after(ReversibleLearner("ab", k), sample)
    merges = list(reversible_quotients(sample, k))
    assert any(guess == merged for merged in merges)
    assert all(guess <= merged for merged in merges)


@settings(max_examples=40)
@given(st.lists(st.sampled_from(all_words(6)), min_size=1, max_size=12), st.integers(0, 3))
def test_the_reversible_guess_is_reversible_holds_the_sample_and_ignores_its_order(sample, k):
    guess = after(ReversibleLearner("ab", k), sample)
    assert is_reversible_language(guess, k)
    assert all(word in guess for word in sample)
    assert guess == after(ReversibleLearner("ab", k), sorted(sample, reverse=True))
    assert after(ReversibleLearner("ab", k + 1), sample) <= guess


@pytest.mark.parametrize("k", [0, 1, 2])
def test_just_the_reversible_languages_are_identified(k):
    for language in small_languages():
        guess = after(ReversibleLearner("ab", k), gold.text(language, 40, seed=1))
        assert guess >= language
        assert (guess == language) == is_reversible_language(language, k)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ReversibleLearner("ab"),
        lambda: EnumerationLearner([{"ab"}, regex("(ab)*")]),
        lambda: TellTaleLearner([regex("(a|b)*"), {"ab"}, regex("(ab)*")]),
    ],
)
def test_a_learner_pickles_in_mid_stream_and_takes_an_informant(make):
    learner = make()
    learner.observe_many(["ab", ("ab", True)])
    learner = pickle.loads(pickle.dumps(learner))
    assert after(learner, [("b", False), "", "abab"]) == regex("(ab)*")
    assert (learner.n, [n for n, _ in learner.changes]) == (5, [1, 4])
    assert "after 5 examples: {'', 'ab', 'abab'," in repr(learner)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ReversibleLearner("ab", -1), "k must be a whole number"),
        (lambda: ReversibleLearner("ab").observe("c"), "not in the alphabet"),
        (lambda: ReversibleLearner("ab").observe(("a", "b")), "an example is a string"),
        (lambda: ReversibleLearner("ab").observe_many("ab"), "a list of words"),
        (lambda: EnumerationLearner(regex("a*")), "a list or a generator of languages"),
        (lambda: EnumerationLearner(["a"]), "a language is a DFA"),
        (lambda: after(EnumerationLearner([{"a"}]), ["a", ("a", False)]), "has come both"),
        (lambda: TellTaleLearner(multiples), "give tell_tale"),
        (lambda: TellTaleLearner([{"a"}], ["a"]), "tell_tale is a function"),
        (lambda: TellTaleLearner([{"a"}], lambda _: "a").observe("a"), "a collection of words"),
        (lambda: TellTaleLearner([{"a"}], lambda _: ["b"]).observe("a"), "only words of its"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
