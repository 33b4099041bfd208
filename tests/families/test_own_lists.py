"""A user's own lists and families, which are surveyed by walking them."""

import math
from fractions import Fraction
from itertools import count, islice, repeat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Categorical, Draws, Family, InputError, MarkovChain, Pmf, Run, identify
from pyident.base.search import Budget
from pyident.families import CoListed, Listed, RationalPmfs
from tests.families.soundness import BUDGETS, PmfList, check_bounds, entropy, kl_bits, together

budgets = st.sampled_from(BUDGETS)
flips = st.dictionaries(st.sampled_from("HT"), st.integers(1, 60), min_size=1).map(Draws)


def coin(tails):
    return Categorical({"H": 1, "T": tails})


def coins():
    return map(coin, count(1))


class Coins(Family):
    def __iter__(self):
        return coins()

    def bits(self, model):
        tails = model.prob("T") / model.prob("H")
        return math.log2(tails * (tails + 1))


class SearchedCoins(Coins):
    def search(self, data):
        return [coin(max(data.counts.get("T", 0) // data.counts.get("H", 1), 1))] * 2

    def likelihood_bound(self, data):
        return -entropy(data.counts.values())


class Endless(Pmf):
    def approx_steps(self, x, eps):
        yield from repeat(None)


ENDLESS = [
    PmfList.first(family, 60, "HT")
    for family in (
        Listed(coins),
        Listed(coins, prior=lambda position: Fraction(1, 2**position)),
        Coins(),
        SearchedCoins(),
    )
]


@pytest.mark.parametrize("listed", ENDLESS, ids=lambda listed: listed.family._name)
@settings(max_examples=10)
@given(flips, st.sampled_from([Budget(0.02), Budget(0.02, weigh=False), Budget(keep=1, steps=3)]))
def test_the_search_of_an_endless_list_is_sound(listed, data, budget):
    assert listed.check(data, budget).candidates


@given(st.lists(st.integers(0, 4) | st.none()), st.sets(st.integers(1, 6)), flips, budgets)
def test_the_search_of_a_list_with_repeats_gaps_and_strikes_is_sound(tails, bad, data, budget):
    models = [None if t is None else coin(t) for t in tails]
    family = CoListed(models, [None, *bad]) if bad else Listed(models)
    places = [(m, math.log2(i * (i + 1))) for i, m in enumerate(family, 1) if i not in bad]
    members, divergences = [m for m, _ in places], [kl_bits(m, data) for m, _ in places]
    costs = [bits + own for (_, bits), own in zip(places, divergences, strict=True)]
    result = family._search(data, budget)
    assert list(family) == [model for model in models if model]
    check_bounds(result, budget, members, costs, divergences)
    for model, cost, marginal, _ in result.candidates:
        own = [c for member, c in zip(members, costs, strict=True) if member == model]
        assert cost == pytest.approx(min(own))
        assert together(own) - 1e-9 <= marginal <= cost


@settings(max_examples=20)
@given(st.text("HT", min_size=1, max_size=40), budgets)
def test_the_search_of_a_list_of_chains_and_pmfs_is_sound(text, budget):
    chains = [MarkovChain({"H": coin(a), "T": coin(b)}) for a in (1, 9) for b in ("1/9", 2)]
    members, run = [coin(1), *chains, coin(2)], Run(text)
    family = Listed(members[:3]) | Listed(members[3:], prior=[1, 5, 2])
    divergences = [kl_bits(model, run) for model in members]
    costs = [family.bits(model) + own for model, own in zip(members, divergences, strict=True)]
    result = family._search(run, budget)
    check_bounds(result, budget, members, costs, divergences)
    assert result.cost == pytest.approx(min(costs))


def test_code_lengths_follow_the_position_or_the_prior():
    family = Listed([None, coin(1), None, coin(2), coin(1)])
    assert [family.bits(coin(t)) for t in (1, 2, 3)] == pytest.approx([1, math.log2(6), math.inf])
    assert Listed([coin(1), coin(2)], prior=[3, 1]).bits(coin(2)) == 2


def test_a_union_is_flat_and_lists_shared_members_once():
    a, b, c = Listed([coin(1), coin(2)]), Listed([coin(2), coin(3)]), Listed([coin(4)])
    assert list(a | b | c) == list(a | (b | c)) == [coin(t) for t in (1, 2, 4, 3)]
    assert (a | b | c).bits(coin(2)) == pytest.approx(math.log2(3) + 1)
    stalled = Listed(lambda: repeat(None)) | RationalPmfs("HT")
    assert list(islice(stalled, 5)) == list(islice(RationalPmfs("HT"), 5))


def test_a_search_reaches_past_the_walk():
    data = Draws({"H": 10**8, "T": 5000 * 10**8})
    assert identify(data, SearchedCoins(), effort=0.01).model == coin(5000)
    assert not identify(data, Coins(), effort=0.01).exhaustive


def test_nothing_is_proved_while_a_candidate_may_halt_or_be_struck():
    data, models = Draws("HT" * 50), [Endless(), coin(1)]
    unfinished, revocable = Listed(models), CoListed(models[1:], lambda: repeat(None))
    for family, proved in (unfinished, False), (revocable, False), (CoListed(models, [1]), True):
        result = family._search(data, Budget())
        assert result.candidates[0].model == coin(1)
        assert (result.floor >= result.cost) == proved


class Priced(Coins):
    def __init__(self, price):
        self.price = price

    def bits(self, model):
        return self.price


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Listed(coins()), "more than once"),
        (lambda: Listed(lambda: 5), "must start a generator"),
        (lambda: Listed(["fair"]), "expected a Pmf"),
        (lambda: Listed(coins, prior=[1, -1]), "no distribution"),
        (lambda: Listed(coins, prior=[1]), "the list is longer"),
        (lambda: Listed(coins, prior=lambda position: 2), "no probability"),
        (lambda: Listed(coins, prior=lambda position: 0.4), "Kraft"),
        (lambda: CoListed(coins, [0]), "count from 1"),
        (lambda: CoListed(coins, ["1"]), "count from 1"),
        (lambda: Priced(1.5), "Kraft"),
        (lambda: Priced(math.nan), "nan bits"),
        (lambda: Priced(-2000), "-2000 bits"),
    ],
)
def test_a_bad_list_is_refused_by_name(make, cause):
    with pytest.raises(InputError, match=cause):
        identify({"H": 1, "T": 500}, make())
