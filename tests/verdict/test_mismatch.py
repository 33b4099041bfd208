"""A word that is out of place is named before any "refuted", and a rare one is not."""

import pytest

from pyident import (
    Categorical,
    Corpus,
    InputError,
    MarkovChain,
    Monitor,
    Poisson,
    Run,
    check,
    compare,
    families,
    identify,
)

COIN = Categorical({"H": 1, "T": 1})
DIE = Categorical(dict.fromkeys(range(1, 7), 1))
WEATHER = MarkovChain({"sun": {"sun": 3, "rain": 1}, "rain": {"sun": 1}})
PAIRS = Categorical({(a, b): 1 for a in ("round", "wrinkled") for b in ("green", "yellow")})
ROLLS = dict.fromkeys(range(1, 7), 50)


def opening(result):
    """The first paragraph, which must be the mismatch."""
    first = " ".join(str(result).split("\n\n")[0].split())
    assert first == f"Mismatch: {result.mismatch}"
    return result.mismatch


@pytest.mark.parametrize(
    ("model", "data", "said"),
    [
        (
            Categorical({"smooth": 3, "wrinkled": 1}),
            {"Round": 5474, "wrinkled": 1850},
            "the model has 'smooth' where the data has 'Round' (5,474 times). If they mean",
        ),
        (COIN, {"h": 9, "T": 9}, "'h' and 'H' differ in letter case"),
        (COIN, {"H": 90, "T": 90, "T ": 1}, "'T ' and 'T' differ in spelling"),
        (DIE, dict.fromkeys("123456", 5), "The number 1 and the text '1' are different"),
        (Poisson(2), ["1", "2", "2"], "The number 2 and the text '2' are different"),
        (Poisson(2), [1, 2, "NA"], "the data has 'NA' (once), and the model lacks it."),
        (DIE, {0: 1, **ROLLS}, "the data has 0 (once), and the model lacks it. Check it for"),
        (WEATHER, ["sun", "rainy", "sun"], "the model has 'rain' where the data has 'rainy'"),
        (PAIRS, {("round", "gren"): 3}, "the model has 'green' where the data has 'gren' (3 t"),
        (
            Categorical({"H": 1, "T": 1, "edge": 1}),
            {"H": 90, "T": 90},
            "the model has 'edge', which the data never names.",
        ),
        (
            families.MarkovChains("ab", order=1),
            "abaB" * 9,
            "'B' and 'b' differ in letter case",
        ),
    ],
)
def test_a_check_begins_with_the_word(model, data, said):
    assert said in opening(check(model, data))


def test_a_token_is_named_and_not_the_string_that_holds_it():
    model = identify(Corpus({("the", "cat"): 50, ("the", "dog"): 50}), families.Automata()).model
    result = check(model, Corpus([("the", "dog"), ("the", "Cat")]))
    assert opening(result).startswith("the model has 'cat' where the data has 'Cat' (once).")
    assert check(model, Corpus([("dog", "the")])).mismatch is None


def test_a_rare_outcome_is_no_suspect():
    rare = Categorical({"H": 500, "T": 500, "edge": 1})
    assert check(rare, {"H": 50, "T": 50}).mismatch is None
    assert check(rare, {"H": 90, "T": 10}).mismatch is None
    assert "edge" not in check(rare, {"H": 50, "T": 50, "coin": 1}).mismatch
    assert identify("HTHH", families.RationalPmfs("HTE")).mismatch is None


def test_a_real_refutation_has_no_mismatch():
    results = [
        check(COIN, {"H": 90, "T": 10}),
        check(COIN, {"H": 90, "T": 0}),
        check(WEATHER, ["rain", "rain"]),
        compare({"A": {"yes": 300, "no": 700}, "B": {"yes": 420, "no": 580}}),
        compare({"A": {"cat": 300, "dog": 700, "cart": 1}, "B": {"cat": 700, "dog": 9, "car": 1}}),
        compare({"A": {1: 50, 2: 50}, "B": {8: 50, 9: 50}}),
    ]
    assert [(r.refuted, r.mismatch) for r in results] == [(True, None)] * len(results)


@pytest.mark.parametrize(
    ("data", "family", "said"),
    [
        ("HHtH", families.RationalPmfs("HT"), "the alphabet has 'T' where the data has 't' (once)"),
        (Run("0110"), families.MarkovChains([0, 1]), "The number 0 and the text '0'"),
        (Corpus(["ab", "ac"]), families.Automata("ab"), "the data has 'c' (once), and the alph"),
        ({**ROLLS, "NA": 4}, families.CountLaws(), "the data has 'NA' (4 times) among numbers."),
        ({**ROLLS, -9: 2}, families.CountLaws(), "the data has -9 (twice) among counts."),
        ({**ROLLS, "roll": 1}, families.RationalPmfs(), "the data has 'roll' (once) among numbers"),
        ({1: 9, "1": 9}, families.RationalPmfs(), "the data has both '1' and 1."),
    ],
)
def test_a_verdict_begins_with_the_word(data, family, said):
    assert said in opening(identify(data, family))


def test_groups_of_numbers_and_of_texts_are_refused_in_those_words():
    with pytest.raises(InputError, match="The number 1 and the text '1' are different"):
        compare({"A": {0: 30, 1: 70}, "B": {"0": 30, "1": 70}})


def test_a_form_that_cannot_be_tested_names_the_word_in_its_error():
    with pytest.raises(InputError, match=r"'NA' \(once\) among numbers"):
        check(families.CountLaws("poisson"), {**ROLLS, "NA": 1})


@pytest.mark.parametrize(
    ("model", "stream", "said"),
    [
        (COIN, "HTHt", "'t' and 'T' differ in letter case"),
        (WEATHER, ["Sun", "rain"], "the model has 'sun' where the data has 'Sun' (once)"),
        (families.CountLaws("poisson"), [1, 2, 0, "NA"], "'NA' (once) among numbers"),
    ],
)
def test_a_monitor_names_the_word(model, stream, said):
    monitor = Monitor(model)
    assert monitor.mismatch is None
    monitor.observe_many(stream)
    assert monitor.refuted
    assert said in opening(monitor)


@pytest.mark.parametrize(
    ("first", "second", "said"),
    [
        ({"yes": 3, "no": 7}, {"Yes": 3, "no": 6}, "the group A has 'yes' where B has 'Yes'."),
        ({"colour": 50, "b": 50}, {"color": 50, "b": 50}, "differ in spelling"),
        ({1: 30, "x": 70}, {"1": 30, "x": 70}, "The number 1 and the text '1'"),
        (
            {"yes": 30, "no": 70},
            {"Y": 30, "N": 70},
            "A has 'no' and 'yes' where B has 'N' and 'Y', and they share no label.",
        ),
        (Run("abba" * 9), Run("ABBA" * 9), "differ in letter case"),
        (Corpus({"ab": 30}), Corpus({"aB": 30}), "the group A has 'b' where B has 'B'."),
    ],
)
def test_groups_that_write_a_label_differently(first, second, said):
    assert said in opening(compare({"A": first, "B": second}))
