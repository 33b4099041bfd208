"""The statements of Vitányi and Chater (2017) that no other test makes. See docs/papers.md."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from pyident import (
    Categorical,
    FrequencyLearner,
    MarkovChain,
    RelativeFrequencyLearner,
    SimpleMeasure,
    SimplePmf,
    TypicalityLearner,
)
from pyident.coding import strings
from pyident.families import Listed, RationalPmfs, SimpleMeasures, SimplePmfs
from pyident.kolmogorov import deficiency
from pyident.learners.frequency import is_close
from pyident.support.steps import finish
from pyident.theory import BlackSwan, ConstantSequences

DIE = Categorical({"a": 1, "b": 2, "c": 4})


@pytest.mark.parametrize("heads", ["1/2", "1/3", "3/4"])
def test_a_coin_is_locked_on_to(heads):
    coin = Categorical({"H": Fraction(heads), "T": 1 - Fraction(heads)})
    learner = FrequencyLearner(RationalPmfs("HT"))
    learner.observe_many(coin.sample(50_000, seed=0))
    assert learner.guess == coin
    assert learner.changes[-1].n < 5000


def test_strings_are_numbered_by_length_then_alphabet():
    listed = (x for length in range(5) for x in itertools.product("abc", repeat=length))
    for number, string in enumerate(listed):
        assert strings.rank(string, "abc") == number
        assert tuple(strings.unrank(number, "abc")) == string


def test_frequencies_converge():
    learner, draws = RelativeFrequencyLearner(), DIE.sample(100_000, seed=0)
    for n in 1000, 10_000, 100_000:
        learner.observe_many(draws[learner.n : n])
        gap = max(abs(learner.guess.prob(a) - DIE.prob(a)) for a in "abc")
        assert 0 < gap < math.sqrt(math.log(n) / n)


def test_only_the_truth_stays_within_the_threshold():
    near, draws = Categorical({"a": 1, "b": 2, "c": 5}), DIE.sample(100_000, seed=0)

    def passes(q):
        return [finish(is_close(q, Counter(draws[:n]), n)) for n in (100, 20_000, 100_000)]

    assert passes(DIE) == [True, True, True]
    assert passes(near) == [True, False, False]


def test_a_time_bounded_pmf_is_identified():
    truth = SimplePmf("n + 1", range(4), steps=30)
    learner = FrequencyLearner(SimplePmfs(range(4), steps=30))
    learner.observe_many(truth.sample(5000, seed=0))
    assert [learner.guess.prob(x) * 10 for x in range(4)] == [1, 2, 3, 4]


def test_a_time_bounded_measure_is_identified():
    truth = SimpleMeasure("x", "ab", steps="n + 9")
    learner = TypicalityLearner(SimpleMeasures("ab", steps="n + 9"))
    learner.observe_many(truth.sample(100, seed=0))
    assert (learner.changes[0].model != truth, learner.guess) == (True, truth)


@pytest.mark.parametrize("start", range(3))
def test_an_ergodic_chain_forgets_its_start_and_its_means_converge(start):
    rows = {0: {0: 1, 1: 3}, 1: {0: 1, 2: 2}, 2: {0: 1, 2: 1}}
    chain = MarkovChain(rows, initial={start: 1})
    stationary = [float(chain.stationary().prob(s)) for s in rows]
    matrix = np.array([[float(chain.row(s).prob(t)) for t in rows] for s in rows])
    assert chain.is_ergodic()
    assert np.linalg.matrix_power(matrix, 60)[start] == pytest.approx(stationary)
    visits = np.bincount(chain.sample(40_000, seed=start))
    assert visits / 40_000 == pytest.approx(stationary, abs=0.01)


def deficiencies(model, sequence):
    return [deficiency(model, sequence[:n], effort=0.01) for n in (10, 100, 1000)]


def test_the_deficiency_stays_bounded_only_on_a_typical_sequence():
    fair = Categorical({0: 1, 1: 1})
    assert max(deficiencies(fair, fair.sample(1000, seed=0))) < 0
    assert deficiencies(fair, [0, 1] * 500)[-1] > 900


@pytest.mark.parametrize("k", [1, 2, 50])
def test_a_constant_sequence_is_typical_for_every_k_and_no_other_is(k):
    assert max(deficiencies(ConstantSequences(k), [1] * 1000)) <= math.log2(k)
    assert deficiencies(ConstantSequences(k), [1] * 50 + [2] * 950)[-1] == math.inf


def test_a_learner_can_keep_either_swan_and_they_predict_differently():
    white, black = Categorical({"a": 1}), BlackSwan(20)
    for first, second in (white, black), (black, white):
        learner = TypicalityLearner(Listed([first, second]), effort=0.1)
        learner.observe_many("a" * 100)
        assert learner.changes == [(1, first)]
    assert (white.prob("b"), black.next("a" * 20).prob("b")) == (0, Fraction(1, 2))
