"""The models, the code and the search of Segments."""

import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest

from pyident import (
    Categorical,
    InputError,
    MarkovChain,
    Monitor,
    Poisson,
    Run,
    check,
    identify,
    load,
)
from pyident.families import CountLaws, MarkovChains, RationalPmfs, Segments
from pyident.families.segments.model import Segmented
from pyident.io.read.notation import parse_families
from pyident.testing import check_family, check_model

STICKY = MarkovChain({"a": {"a": 3, "b": 1}, "b": {"a": 1, "b": 3}})
RESTLESS = MarkovChain({"a": {"a": 1, "b": 3}, "b": {"a": 3, "b": 1}})
ELSEWHERE = MarkovChain({"c": {"c": 1, "d": 1}, "d": {"c": 1}})
RATES = Segmented([400, 700], [Poisson(2), Poisson(5), Poisson(1)])
COINS = Segmented([500], [Categorical({"H": 3, "T": 1}), Categorical({"H": 1, "T": 3})])
CHAINS = Segmented([600], [STICKY, RESTLESS])


@pytest.mark.parametrize(
    "members",
    [
        COINS.members,
        (STICKY, ELSEWHERE),
        pytest.param((Poisson(2), Poisson("1/2")), marks=pytest.mark.deep),
    ],
    ids=["categories", "chains", "counts"],
)
def test_a_model_keeps_its_contract(members):
    check_model(Segmented([5], members))


def test_a_chain_goes_on_from_the_symbols_before_the_change():
    assert Segmented([2], [STICKY, RESTLESS]).prob("aab") == Fraction(1, 2) * Fraction(3, 4) ** 2
    assert Segmented([1], [STICKY, ELSEWHERE]).prob("adc") == Fraction(1, 4)


def test_equal_neighbours_are_one_segment():
    assert Segmented([3, 9], [Poisson(1), Poisson(1), Poisson(2)]).changes == (9,)


@pytest.mark.parametrize(
    ("truth", "family"),
    [(RATES, None), (COINS, None), (CHAINS, MarkovChains(order=1))],
    ids=["counts", "categories", "chains"],
)
def test_the_search_finds_the_changes_and_the_exact_members(truth, family):
    found = Segments(family).search(Run(truth.sample(1200, seed=1)))[0]
    assert found.members == truth.members
    assert found.changes == pytest.approx(truth.changes, abs=10)


def test_a_short_segment_is_found_in_a_long_run():
    truth = Segmented([61_003, 61_043], [Poisson(2), Poisson(9), Poisson(2)])
    found = Segments().search(Run(truth.sample(100_000, seed=2)))[0]
    assert found.changes == pytest.approx(truth.changes, abs=2)


def test_several_runs_change_at_the_same_index():
    truth = Segmented([7], COINS.members)
    runs = Run([truth.sample(10 + seed % 9, seed=seed) for seed in range(150)])
    verdict = identify(runs, Segments())
    assert verdict.model == truth
    assert verdict.form.form == "One change"
    assert verdict.form.estimates["change_1"] == (7, 7, 7)


def test_an_uncertain_index_is_not_singled_out():
    verdict = identify(Run(COINS.sample(1000, seed=3)), Segments())
    assert verdict.model.members == COINS.members
    assert (verdict.status, verdict.confidence < 0.7) == ("undecided", True)


@pytest.mark.parametrize("changes", [0, 1, 3])
def test_the_number_of_changes_can_be_pinned(changes):
    family = Segments(changes=changes)
    assert len(family.search(Run(RATES.sample(900, seed=1)))[0].changes) == changes
    assert family.bits(RATES) == math.inf


@pytest.mark.parametrize(
    ("law", "kind"),
    [
        (lambda random: random.poisson(np.repeat([1, 30], 200)), Poisson),
        (lambda random: random.integers(1, 7, 400), Categorical),
        (lambda random: random.negative_binomial(1, 0.3, 400), Categorical),
        (lambda random: random.integers(0, 2, 20), Categorical),
    ],
    ids=["Poisson", "a die", "overdispersed", "binary"],
)
def test_counts_are_poisson_unless_that_plainly_fails(law, kind):
    assert type(Segments().search(Run(law(np.random.default_rng(1))))[0].members[0]) is kind


@pytest.mark.deep
@pytest.mark.parametrize(
    "family",
    [
        Segments(CountLaws("poisson")),
        Segments(MarkovChains("ab", order=1)),
        Segments(RationalPmfs("ab"), changes=0),
        Segments(RationalPmfs("abc"), changes=4),
    ],
    ids=repr,
)
def test_other_families_of_segments_keep_their_contract(family):
    check_family(family, members=500)


def test_the_list_has_each_description_once_and_may_end():
    coins = list(itertools.islice(RationalPmfs("ab"), 3))
    listed = list(itertools.islice(Segments(RationalPmfs("ab"), changes=1), 300))
    assert len(set(listed)) == 300
    assert {Segmented([2], pair) for pair in itertools.permutations(coins, 2)} <= set(listed)
    assert len(list(Segments(RationalPmfs("a")))) == 1


def test_counts_are_shown_and_watched_by_segment():
    run = Run(COINS.sample(600, seed=1))
    assert [(v.context, sum(v.counts.values())) for v in COINS._visits(run)] == [
        (("from", 0), 500),
        (("from", 500), 100),
    ]
    stream = COINS.members[0].sample(800, seed=1)
    monitor = Monitor(COINS)
    monitor.observe_many(stream)
    assert 500 < monitor.refuted_at < 560
    assert monitor.worst[0].context == (check(COINS, Run(stream)).worst[0].context,)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("segments", "Segments()"),
        ("segments:changes=1", "Segments(changes=1)"),
        ("segments:of=poisson", "Segments(CountLaws('poisson'))"),
        ("segments:of=markov,order=2", "Segments(MarkovChains(order=2))"),
    ],
)
def test_the_family_can_be_typed(text, expected):
    assert repr(parse_families([text], None)) == expected


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Segments(MarkovChains()), "not of MarkovChains"),
        (lambda: Segments(CountLaws()), "not of CountLaws"),
        (lambda: Segments("ab"), "expected a family"),
        (lambda: Segments(changes=-1), "number of changes"),
        (lambda: iter(Segments()), "has no list"),
        (lambda: parse_families(["segments:of=zipf"], None), "not of 'zipf'"),
    ],
)
def test_bad_input_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_symbols_that_no_member_gives_refute_the_family():
    assert identify("abab", Segments(CountLaws("poisson"))).status == "refuted"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"changes": [700, 400]}, "rising changes"),
        ({"changes": [400]}, "one member more"),
        ({"changes": [], "members": [RATES._document()]}, "all Poisson laws"),
    ],
)
def test_a_damaged_file_is_refused(damage, cause, tmp_path):
    RATES.save(path := tmp_path / "model.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(InputError, match=cause):
        load(path)
