import math
from functools import cache
from itertools import combinations, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Categorical, Draws, Run
from pyident.base.search import Budget
from pyident.coding.labels import set_codes
from pyident.families import RationalPmfs
from tests.families.soundness import BUDGETS, PmfList, kl_bits
from tests.reference import rows

budgets = st.sampled_from(BUDGETS)
times = st.one_of(st.integers(1, 4), st.integers(1, 300))
LABELS = [0, 1, 2, 3, 4, -1, "", "a"]


def tables(outcomes, most=None):
    return st.dictionaries(st.sampled_from(outcomes), times, min_size=1, max_size=most)


@cache
def closed_list(alphabet):
    return PmfList.first(RationalPmfs(alphabet), 1500, alphabet)


@cache
def open_list():
    members = (
        Categorical(dict(zip(support, weights, strict=True)))
        for size, largest in [(1, 1), (2, 9), (3, 6), (4, 6), (5, 6), (6, 6)]
        for support in combinations(LABELS, size)
        for weights in rows.rows_up_to(largest, size)
    )
    return PmfList(RationalPmfs(), members, LABELS)


def descriptions(model):
    weights = model._weights
    return [c + rows.row_bits(model._denominator, len(weights)) for c in set_codes(list(weights))]


@given(st.sampled_from(["a", "ab", "abc", "abcde"]), st.data(), budgets)
def test_the_search_of_a_declared_alphabet_is_sound(alphabet, data, budget):
    result = closed_list(alphabet).check(Draws(data.draw(tables(alphabet))), budget)
    assert result.candidates


@given(st.one_of(tables(LABELS[:5]), tables(LABELS, 3)), budgets)
def test_the_search_of_an_open_alphabet_is_sound(counts, budget):
    assert open_list().check(Draws(counts), budget, descriptions).candidates


@settings(max_examples=15)
@given(st.text("abc", min_size=1, max_size=30))
def test_a_run_is_searched_by_its_counts(text):
    listed = closed_list("abc")
    assert listed.check(Run(text), Budget()) == listed.check(Draws(text), Budget())


@given(st.integers(0, 12), st.integers(0, 12))
def test_ties_go_to_the_earlier_member(heads, tails):
    listed, data = closed_list("ab"), Draws({"a": heads, "b": tails + (not heads)})
    costs = [round(listed.family.bits(m) + kl_bits(m, data), 9) for m in listed.members[:120]]
    assert listed.family.search(data)[0] == listed.members[costs.index(min(costs))]


@pytest.mark.parametrize("alphabet", [None, "abcd"])
@pytest.mark.parametrize("n", [10**6, 10**12, 10**15])
def test_a_huge_table_gives_its_exact_ratio(alphabet, n):
    counts = {x: weight * (n // 16) for x, weight in zip("abcd", (9, 3, 3, 1), strict=True)}
    family = RationalPmfs(alphabet)
    result = family._search(Draws(counts), Budget())
    assert result.candidates[0].model == Categorical(counts)
    assert result.cost == pytest.approx(family.bits(Categorical(counts)), abs=1e-6)
    assert result.cost - 0.1 < result.evidence <= result.cost < result.floor


def test_an_outcome_outside_the_alphabet_leaves_no_member():
    assert RationalPmfs("ab").search("abc") == []
    assert RationalPmfs("ab").likelihood_bound("abc") == -math.inf


def test_the_likelihood_bound_is_that_of_the_frequencies():
    family = RationalPmfs("ab")
    best = max(model.log2prob("aab") for model in islice(family, 20))
    assert best <= family.likelihood_bound("aab") < best + 1e-6
