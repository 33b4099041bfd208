"""The tests of "no change" and "k changes": their bounds, intervals and error rates."""

import itertools
import math
import pickle

import numpy as np
import pytest
from scipy import optimize, special

from pyident import Monitor, Run, check, identify
from pyident.families import CountLaws, MarkovChains, RationalPmfs, Segments
from pyident.families.segments import bounds, locating
from pyident.families.segments.reading import Reading
from tests.verdict.simulation import assert_rare, looks

POISSON, BAR = CountLaws("poisson"), math.log2(20)


def counts(rates, sizes, seed):
    return np.random.default_rng(seed).poisson(np.repeat(rates, sizes))


def test_the_coal_disasters_changed_once(shared_data):
    path = shared_data / "runs" / "coal_disasters.csv"
    years, disasters = np.loadtxt(path, int, delimiter=",", skiprows=1).T
    none, one = identify(Run(disasters), Segments()).forms
    assert (none.form, none.refuted, round(none.deficiency)) == ("No change", True, 36)
    assert (one.form, one.refuted, none.p_value) == ("One change", False, 0.001)
    assert [years[index - 1] for index in one.estimates["change_1"]] == [1891, 1878, 1912]


@pytest.mark.parametrize("order", [None, 0])
def test_each_term_of_the_mixture_is_bounded_closely_from_below(order):
    series = Reading(Run(counts([0.5, 1], [30, 50], 1).clip(max=2)), order).series
    sides = np.array([before := series.upto(np.array([30]))[0], series.total - before])

    def ln_ratio(z, scale):
        if order is None:
            means, totals = sides[:, 0] * np.exp(z[0]), sides[:, 1]
            rising = special.gammaln(scale + totals) - special.gammaln(scale)
            return sum(
                rising + scale * np.log(scale) + means - (scale + totals) * np.log(scale + means)
            )
        row = special.softmax([0, *z])
        urns = special.gammaln(scale * row + sides) - special.gammaln(scale * row)
        sizes = special.gammaln(scale + sides.sum(axis=1)) - special.gammaln(scale)
        return (urns - sides * np.log(row)).sum() - sizes.sum()

    low, _ = series.centred(sides[:1], sides[1:])
    for j in range(6):
        least = optimize.minimize(ln_ratio, [0.0, 0.0], 4.0**j).fun - math.log(8)
        assert least - 0.01 < low[j, 0] <= least + 1e-7


@pytest.mark.parametrize(("order", "changes"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_the_e_value_has_a_mean_of_at_most_one(order, changes):
    family, mean = Segments(MarkovChains(order=order), changes=changes), 0.0
    for run in itertools.product([0, 1], repeat=5):
        ones = [0.3 if i < 2 or not changes else 0.9 for i in range(5)]
        mass = math.prod(p if x else 1 - p for p, x in zip(ones, run, strict=True))
        mean += mass * 2 ** family._forms(Run(run))[0].evidence(BAR).low
    assert 0 < mean <= 1


@pytest.mark.parametrize(
    ("order", "count", "table"), [(None, 1, 2**22), (None, 3, 2**9), (1, 2, 1)]
)
def test_the_blocks_keep_every_likely_change_and_bound_the_best(order, count, table, monkeypatch):
    monkeypatch.setattr(bounds, "_TABLE", table)
    run = Run(counts([0.4, 1.5, 0.2, 0.8], [300, 9, 250, 142], 2).clip(max=9 - 8 * bool(order)))
    series = Reading(run, order).series
    points = np.arange(series.length + 1)
    fits = locating.pair_scores(series, points, locating.likelihood(series))
    np.fill_diagonal(fits, 0)
    forward, backward = [fits[0]], [fits[:, -1]]
    for _ in range(count - 1):
        forward.append((forward[-1][:, None] + fits).max(axis=0))
        backward.append((fits + backward[-1]).max(axis=1))
    profiles = np.add(forward, backward[::-1])
    blocks = bounds.Blocks(series, count, floor := profiles.max() - 4)
    assert profiles.max() - 1e-6 <= blocks.upper < profiles.max() + 1
    for change, profile in enumerate(profiles):
        likely, (low, high) = points[profile >= floor].clip(1), blocks.span(change)
        assert low <= likely.min() <= likely.max() <= high


def test_the_simplest_form_that_stands_is_given_with_its_intervals():
    result = check(Segments(), Run(counts([2, 4, 1], [7000, 5000, 8000], 1)))
    assert (result.form, result.refuted) == ("Two changes", False)
    truths = {"change_1": 7000, "change_2": 12_000, "mean_1": 2, "mean_2": 4, "mean_3": 1}
    assert list(result.estimates) == list(truths)
    for name, truth in truths.items():
        assert 0.85 * truth < result.estimates[name].low <= truth
        assert truth <= result.estimates[name].high < 1.15 * truth
    assert pickle.loads(pickle.dumps(result)).estimates == result.estimates


def test_a_change_that_does_not_show_may_be_anywhere():
    estimates = check(Segments(changes=1), Run(counts([2], [100], 1))).estimates
    assert estimates["change_1"][1:] == (1, math.inf)
    assert estimates["mean_2"][1:] == (0, math.inf)


def test_a_monitor_notices_a_change_soon():
    monitor = Monitor(Segments(POISSON, changes=0))
    monitor.observe_many(counts([2, 5], [100, 40], 1))
    assert 100 < monitor.refuted_at < 125


@pytest.mark.parametrize("run", [[0], [0, 0, 0], [3, 10**15], "a", "ab", [[1, 2], [2]]], ids=str)
@pytest.mark.parametrize("family", [None, MarkovChains(order=2)], ids=repr)
@pytest.mark.parametrize("changes", [0, 2])
def test_the_shortest_runs_get_a_report(run, family, changes):
    verdict = identify(Run(run), Segments(family, changes=changes))
    assert verdict.forms[0].model.log2prob(Run(run)) > -math.inf
    assert verdict.forms[0].form in str(verdict) + str(verdict.forms[0])


@pytest.mark.deep
@pytest.mark.parametrize("family", [POISSON, RationalPmfs(), MarkovChains(order=1)], ids=repr)
def test_false_alarms_and_small_p_values_are_rare(family):
    form, top = Segments(family, changes=0), 99 if family is POISSON else 2
    streams = [counts([math.sqrt(2)], [300], seed).clip(max=top) for seed in range(100)]
    assert_rare(
        any(form._forms(Run(x[:n]))[0].evidence(BAR).low >= BAR for n in looks(300, 0.2))
        for x in streams
    )
    assert_rare(check(form, Run(x[:60])).p_value <= 0.05 for x in streams)


@pytest.mark.deep
def test_intervals_seldom_ever_miss():
    truths = {"change_1": 50, "mean_1": math.e, "mean_2": math.sqrt(0.5)}

    def misses(stream):
        for n in looks(150, 0.2):
            result = check(Segments(POISSON, changes=1), Run(stream[:n]))
            if result.refuted or any(
                not low <= truths[name] <= high for name, (_, low, high) in result.estimates.items()
            ):
                return True
        return False

    assert_rare(misses(counts([math.e, math.sqrt(0.5)], [50, 100], seed)) for seed in range(100))
