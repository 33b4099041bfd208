"""The two promises, on enough streams to see a gross breach.

``tests/benchmarks/promises.py`` measures the rates.
"""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pyident import Binomial, Categorical, MarkovChain, Poisson, Run, Zipf, check
from pyident.families import CountLaws, Listed, MarkovChains, RationalPmfs
from tests.verdict import simulation
from tests.verdict.simulation import assert_rare

CHAIN = MarkovChain({"a": {"a": 1, "b": 2}, "b": {"a": 3, "b": 1}})


def uniform(size):
    return Categorical({f"x{i}": 1 for i in range(size)})


@given(st.lists(st.integers(1, 5), min_size=2, max_size=3), st.integers(1, 4), st.booleans())
def test_the_general_code_wins_nothing_on_average(weights, n, ordered):
    model = Categorical(dict(enumerate(weights)))
    mean = 0
    for draws in itertools.product(range(len(weights)), repeat=n):
        ratio = 2 ** check(model, Run(draws) if ordered else draws).deficiency
        mean += math.prod(map(model.prob, draws)) * ratio
    assert 0.85 < mean <= 1


def test_the_general_code_wins_nothing_on_average_against_a_chain():
    runs = itertools.product("ab", repeat=6)
    assert 0.85 < sum(CHAIN.prob(run) * 2 ** check(CHAIN, run).deficiency for run in runs) <= 1


@pytest.mark.parametrize(
    "truth", [uniform(2), uniform(20), uniform(256), Poisson("7/2"), Zipf(2), CHAIN]
)
def test_a_true_model_is_rarely_ever_refuted(truth):
    assert_rare(simulation.model_is_ever_refuted(truth, 500, seed) for seed in range(200))


@pytest.mark.parametrize(
    ("truth", "family", "streams"),
    [
        (Binomial(12, "1/3"), CountLaws("binomial", trials=12), 100),
        (uniform(2), Listed([uniform(2)]), 200),
        (uniform(256), Listed([uniform(256)]), 200),
    ],
)
def test_the_family_of_the_truth_is_rarely_ever_refuted(truth, family, streams):
    seeds = range(streams)
    assert_rare(simulation.family_is_ever_refuted(truth, family, 100, 0.5, s) for s in seeds)


def test_the_family_of_a_true_chain_is_rarely_ever_refuted(deep):
    family, seeds = MarkovChains(order=1), range(100)
    growth = 0.5 if deep else 9  # with 9, the looks are at 1, 10 and 100
    assert_rare(simulation.family_is_ever_refuted(CHAIN, family, 100, growth, s) for s in seeds)


@pytest.mark.parametrize(
    ("alphabet", "streams", "horizon"),
    [
        (2, 150, 500),
        (None, 140, 500),
        pytest.param(26, 120, 5000, marks=pytest.mark.deep),
        pytest.param(256, 110, 50_000, marks=pytest.mark.deep),
    ],
)
def test_the_first_supported_guess_is_rarely_wrong(alphabet, streams, horizon):
    family, random = RationalPmfs(alphabet and range(alphabet)), np.random.default_rng(0)
    truths = [simulation.row_from_prior(alphabet, random) for _ in range(streams)]
    results = [simulation.first_support(t, family, horizon, 0.5, s) for s, t in enumerate(truths)]
    wrong = [not right for right in results if right is not None]
    assert len(wrong) > streams / 2
    assert_rare(wrong)


def test_truths_are_drawn_from_the_familys_prior():
    family, random = RationalPmfs(range(3)), np.random.default_rng(0)
    drawn = [simulation.row_from_prior(3, random) for _ in range(4000)]
    members = list(itertools.islice(family, 12))
    counts = np.array([drawn.count(member) for member in members])
    prior = np.array([2 ** -family.bits(member) for member in members])
    assert stats.chisquare(counts, prior / prior.sum() * counts.sum()).pvalue > 0.001
