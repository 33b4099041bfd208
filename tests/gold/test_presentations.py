import functools
import itertools

import pytest
from automata.fa.dfa import DFA
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from pyident import Automaton, InputError, gold
from pyident.gold.languages import as_language, canonical, word_only_in, words
from pyident.testing import informants, regular_languages, texts
from tests.gold.oracles import all_words, regex

SEEDS = [None, 0, 1, 2]


@settings(max_examples=30)
@given(regular_languages(), st.sampled_from(SEEDS))
def test_a_text_has_every_word_and_no_other(language, seed):
    told = set(gold.text(language, 200, seed=seed))
    assert told >= {word for word in all_words(3) if word in language}
    assert all(word in language for word in told)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_informant_labels_every_word(seed):
    labels = dict(gold.informant({"a", "aa"}, 300, seed=seed, alphabet="b"))
    assert labels.keys() >= set(all_words(4))
    assert {word for word, member in labels.items() if member} == {"a", "aa"}


def test_a_seed_fixes_the_order():
    once, again, other = (list(gold.text(regex("a*"), 50, seed=seed)) for seed in (3, 3, 6))
    assert once == again != other


def test_long_words_come_without_listing_all_the_short_ones():
    assert next(gold.text(DFA.of_length(set("ab"), min_length=200))) == "a" * 200


def test_an_automaton_stands_for_its_possible_strings():
    assert list(gold.text(Automaton({0: {"a": (1, 0), None: 1}}), 3)) == ["", "a", "aa"]


@settings(max_examples=40)
@given(regular_languages(), regular_languages("bc"))
def test_languages_compare_across_alphabets(first, second):
    word = word_only_in(first, second)
    short = [w for w in all_words(6) if w in first and w not in second]
    assert word == short[0] if short else word is None or len(word) > 6


@settings(max_examples=30)
@given(st.sets(st.text("ab", max_size=4), max_size=6))
def test_a_finite_language_keeps_its_words(finite):
    assert list(words(canonical(as_language(finite)))) == sorted(finite, key=lambda w: (len(w), w))


@settings(max_examples=30)
@given(st.data(), regular_languages(max_states=4))
def test_the_strategies_draw_beginnings_that_cover_the_first_words(data, language):
    assert language.final_states
    assert len(language.states) == len(language.to_partial().states) <= 4
    told = data.draw(texts(language, covering=5, max_size=12))
    assert len(told) <= 12
    assert set(itertools.islice(language, 5)) <= set(told)
    assert all(word in language for word in told)
    labels = data.draw(informants(st.just(language), covering=7))
    assert dict(labels).keys() >= set(all_words(2))
    assert all((word in language) == member for word, member in labels)


def test_the_strategies_shrink():
    least = functools.partial(find, settings=settings(phases=[Phase.generate, Phase.shrink]))
    assert list(least(regular_languages(max_states=6), lambda _: True)) == [""]
    assert least(informants({"b"}), lambda labels: any(dict(labels).values())) == [("b", True)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gold.text(set()), "empty language has no text"),
        (lambda: gold.text("a*"), "a language is a DFA"),
        (lambda: gold.text({1, 2}), "a language is a DFA"),
        (lambda: gold.text({"a"}, -1), "n must be a whole number"),
        (lambda: gold.informant({"a"}, seed="x"), "a seed"),
        (lambda: gold.text(Automaton({0: {"we": (1, 0), None: 1}})), "single characters"),
        (lambda: regular_languages([0, 1]), "single characters"),
        (lambda: texts(["a"]), "a language is a DFA"),
        (lambda: texts({"a"}, covering=60), "covering"),
    ],
)
def test_bad_input_is_refused_at_once(call, message):
    with pytest.raises(InputError, match=message):
        call()
