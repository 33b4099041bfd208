import math
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pyident import Binomial, Draws, Geometric, LimitError, NegativeBinomial, Poisson, Uniform, Zipf
from pyident.base.search import Budget
from pyident.families import CountLaws, RationalPmfs
from pyident.families.laws.kinds import LAWS
from pyident.support.information import rounding_bits
from tests.families.soundness import BUDGETS, SLACK, PmfList, kl_bits

FAMILIES = [
    CountLaws(),
    *map(CountLaws, LAWS),
    CountLaws("uniform", low=1),
    CountLaws("uniform", high=9),
    CountLaws("uniform", low=0, high=6),
    CountLaws("binomial", trials=12),
    CountLaws("binomial", p="1/3"),
    CountLaws("binomial", trials=9, p="1/2"),
    CountLaws("geometric", start=2),
    CountLaws("geometric", p="1/4"),
    CountLaws("poisson", rate="7/2"),
    CountLaws("negative binomial", successes="5/2"),
    CountLaws("negative binomial", p="2/5"),
    CountLaws("zipf", start=2),
    CountLaws("zipf", exponent=2),
]
VALUES = range(13)
times = st.one_of(st.integers(1, 3), st.integers(1, 60))
tables = st.one_of(
    st.dictionaries(st.integers(0, 3), times, min_size=1),
    st.dictionaries(st.integers(2, 6), times, min_size=1),
    st.dictionaries(st.sampled_from(VALUES), times, min_size=1),
)


@cache
def listed(family):
    return PmfList.first(family, 250 if family._pins else 600, VALUES)


def descriptions(family):
    if len(family._laws) == 1:
        return None
    return lambda model: [math.log2(len(LAWS)) + CountLaws(law).bits(model) for law in LAWS]


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
@settings(max_examples=6)
@given(tables, st.sampled_from(BUDGETS))
def test_the_search_is_sound(family, counts, budget):
    listed(family).check(Draws(counts), budget, descriptions(family))


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
def test_the_search_of_degenerate_data_is_sound(family):
    for counts in {0: 1}, {5: 1}, {0: 1000}, {1: 10**15}, {0: 10**15 - 1, 2: 1}:
        data = Draws(counts)
        slack = SLACK + rounding_bits(data.n)
        listed(family).check(data, Budget(effort=0.1), descriptions(family), slack)


@pytest.mark.parametrize(
    "truth",
    [
        Poisson(10**6),
        Binomial(2 * 10**6, "1/2"),
        Geometric("1/1000000"),
        NegativeBinomial(3, "1/300000"),
        Uniform(10**6, 2 * 10**6),
        Poisson(10**14),
        Zipf("5/4"),
    ],
    ids=str,
)
def test_the_search_of_large_counts_is_sound(truth):
    data, family = Draws(truth.sample(20, seed=1)), CountLaws()
    near = [truth, *CountLaws(truth._kind).search(data)]
    result = PmfList(family, set(near), data.counts).check(data, Budget(), descriptions(family))
    assert kl_bits(result.candidates[0].model, data) < kl_bits(truth, data) + family.bits(truth)


@settings(max_examples=15)
@given(tables, st.sampled_from(BUDGETS))
def test_the_search_of_the_default_union_is_sound(counts, budget):
    rows, laws = RationalPmfs(VALUES), FAMILIES[0]

    def described(model):
        return [1 + bits for bits in (rows.bits(model), *descriptions(laws)(model))]

    union().check(Draws(counts), budget, described)


@cache
def union():
    return PmfList.first(RationalPmfs(VALUES) | CountLaws(), 600, VALUES)


def falls_then_rises(values):
    steps = [b - a for a, b in pairwise(values) if abs(b - a) > 1e-7]
    return sorted(np.sign(steps)) == list(np.sign(steps))


@settings(max_examples=25)
@given(tables.filter(lambda counts: max(counts) > 0), st.sampled_from([None, 0.1, 0.5, 0.9]))
def test_the_profile_likelihoods_have_one_peak_which_the_search_finds(counts, p):
    values, weights = np.array(list(counts))[:, None], np.array(list(counts.values()))
    mean = weights @ values[:, 0] / weights.sum()
    trials = np.unique(np.round(np.geomspace(max(counts), 10**4, 300)))
    successes = np.geomspace(1e-3, 1e4, 300)
    profiles = {
        "binomial": stats.binom.logpmf(values, trials, p or mean / trials),
        "negative binomial": stats.nbinom.logpmf(
            values, successes, p or successes / (successes + mean)
        ),
    }
    for law, logs in profiles.items():
        bits = -(weights @ logs) / math.log(2)
        assert falls_then_rises(bits)
        family = CountLaws(law, **({"p": p} if p else {}))
        assert family.likelihood_bound(counts) >= -bits.min() - SLACK


@pytest.mark.parametrize("counts", [{-1: 1}, {"a": 1, 0: 1}, {0.5: 3}])
def test_no_law_gives_what_is_not_a_count(counts):
    assert CountLaws().search(counts) == []
    assert CountLaws().likelihood_bound(counts) == -math.inf


def test_a_count_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="too large for the laws"):
        CountLaws().search([10**15 + 1])
