"""Rivals are described by how they differ from the guess."""

import pytest

from pyident import Categorical, Draws, MarkovChain, Run, identify
from pyident.verdict.contrast import contrast


def odds(**weights):
    return Categorical(weights)


@pytest.mark.parametrize(
    ("rival", "guess", "said"),
    [
        (odds(a=2, b=1), odds(a=3, b=1), "ratio 2:1: a is rarer (0.67, not 0.75)"),
        (odds(a=5001, b=4999), odds(a=1, b=1), "a is likelier (0.5001, not 0.5)"),
        (odds(a=999, b=1), odds(a=1), "a is rarer (0.999, not 1)"),
        (
            odds(a=2, b=2, c=1),
            odds(a=2, b=1, c=1),
            "b is likelier (0.4, not 0.25) and a is rarer (0.4, not 0.5)",
        ),
    ],
)
def test_the_probability_that_moves_most_is_named(rival, guess, said):
    assert contrast(rival, guess, Draws("aab")).endswith(said)


def test_a_chain_is_told_apart_by_its_context_and_its_memory():
    guess = odds(a=1, b=1)
    rival = MarkovChain({"a": {"a": 1, "b": 1}, "b": {"a": 3, "b": 1}})
    said = contrast(rival, guess, Run("abbaab"))
    assert "remembers 1 symbol" in said
    assert "b is rarer after b (0.25, not 0.5)" in said


def test_a_long_description_is_folded_and_not_cut():
    report = str(identify({"alpha": 30, "beta": 11, "gamma": 22, "delta": 9, "epsilon": 41}))
    table = report.partition("Next best")[2].partition("\n\n")[0]
    assert "..." not in table
    assert table.count("(") == table.count(")") > 5
    assert max(map(len, table.splitlines())) <= 88
