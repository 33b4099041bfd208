"""The kit on learners that others wrote. ``tests.benchmarks.aalpy_learners`` does more of it."""

from functools import partial

import pytest

from pyident import families
from pyident.testing import check_language_learner, check_learner, regular_languages
from tests.testing.aalpy_adapters import SOURCES, Alergia, graph_of, learnt_graph, rpni


def test_rpni_identifies_from_informants():
    passed = check_language_learner(rpni, regular_languages(), informant=True, targets=6)
    assert len(passed.targets) == 6


def test_rpni_overgeneralises_from_text():
    with pytest.raises(AssertionError, match="overgeneralises: it accepts ''"):
        check_language_learner(rpni, [{"a"}, {"a", "b"}])


def test_a_true_graph_has_a_state_for_each_last_symbol():
    assert graph_of(SOURCES["a*"]) == [{"$": 1, "a": 2}, {}, {"$": 1, "a": 2}]


@pytest.mark.parametrize("eps", [0.05, "auto"])
def test_alergia_finds_the_graph_from_enough_draws(eps):
    source = SOURCES["even a's"]
    strings = source.sample(3000, seed=1)
    assert learnt_graph(strings[:30], eps) != graph_of(source) == learnt_graph(strings, eps)


def test_the_kit_sees_alergias_graph_through_the_adapter():
    family = families.Listed([SOURCES["a*"], SOURCES["(a|b)*"]])
    assert len(check_learner(partial(Alergia, eps="auto"), family)) == 2
    with pytest.raises(AssertionError, match="guesses None"):
        check_learner(partial(Alergia, eps=1.9), family)  # so strict that it merges little
