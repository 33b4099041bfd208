"""The forms of laws: their conclusions on real tables, their certificates and their promises."""

import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from pyident import Draws, InputError, Monitor, Poisson, check, identify
from pyident.base.form import Estimate
from pyident.families import CountLaws, Grammars, RationalPmfs
from pyident.forms.urns import urns_for
from pyident.io.read import read_data
from pyident.verdict.report import interval_text
from tests.forms import streams
from tests.reference import forms
from tests.verdict.simulation import assert_rare

KICKS = {0: 109, 1: 65, 2: 22, 3: 3, 4: 1}


@pytest.fixture
def table(shared_data):
    return lambda name: read_data(next((shared_data / "counts").glob(f"*{name}*"))).data


@pytest.mark.parametrize(
    ("name", "family", "bits", "p", "distance"),
    [
        ("HorseKicks", CountLaws("poisson"), -0.8, 0.83, 0.20),
        ("Federalist", CountLaws("poisson"), 12.4, 0, None),
        ("Federalist", CountLaws("negative_binomial"), -1.4, 0.74, 0.19),
        ("ruge", CountLaws("poisson"), -2.3, 0.09, 0.083),
        ("Saxony", CountLaws("binomial", trials=12), 54.1, 0, 0.075),
        ("Saxony", CountLaws("beta_binomial", trials=12), -2.3, 0.16, 0.054),
        ("Weldon", CountLaws("binomial", trials=12), -3.5, 0.52, 0.022),
        ("Butterfly", CountLaws("poisson", low=1, high=24), 1018, 0, None),
        ("Butterfly", CountLaws("log_series", low=1, high=24), -1.7, 0.54, 0.23),
    ],
)
def test_published_tables(table, name, family, bits, p, distance):
    result = check(family, table(name))
    assert result.refuted == (bits > 4.32) == (identify(table(name), family).status == "refuted")
    assert result.deficiency == pytest.approx(bits, abs=1)
    assert result.p_value == pytest.approx(p, abs=0.1 if p else 0.002)
    assert distance is None or result.distance == pytest.approx(distance, rel=0.1)


@pytest.mark.parametrize(
    ("name", "form", "parameter", "low", "high"),
    [
        ("HorseKicks", "Poisson", "mean", 0.44, 0.815),
        ("ruge", "Poisson", "mean", 3.744, 4.002),
        ("Saxony", "Beta-binomial of 12 trials", "p", 0.509, 0.53),
        ("Weldon", "Binomial of some number of trials", "trials", 12, 13),
        ("Butterfly", "Log-series on 1 to 24", "p", 0.976, 1),
        ("moby", "A power-law tail from 7", "exponent", 1.89, 2.01),
    ],
)
def test_a_report_leads_with_the_simplest_form_that_stands(table, name, form, parameter, low, high):
    verdict = identify(table(name))
    assert str(verdict).startswith(f"{form} is not refuted.")
    assert verdict.form.estimates[parameter][1:] == pytest.approx((low, high), abs=0.01)
    assert all(earlier.deficiency > 4.32 for earlier in verdict.forms[:-1])


def test_every_published_table_gets_a_statement_on_forms(shared_data):
    for path in (shared_data / "counts").iterdir():
        assert "is not refuted" in " ".join(
            str(identify(read_data(path).data)).split("\n\n")[0].split()
        )


def test_the_report_in_plain_words():
    verdict = identify(KICKS)
    assert str(verdict).startswith("Poisson is not refuted. Mean 0.61 (0.44 to 0.82).")
    assert pickle.loads(pickle.dumps(verdict)).form.estimates == verdict.form.estimates
    assert "valid only if the sample size was fixed in advance" in " ".join(
        str(verdict.form).split()
    )


def test_a_last_bin_is_read_as_a_tail():
    # Poisson with mean 3, cut at 4: as a value, the 4 would refute it.
    counts = {0: 498, 1: 1494, 2: 2240, 3: 2240}
    assert check(CountLaws("poisson"), {**counts, 4: 3528}).refuted
    for label in "4 or more", "4+", ">3":
        result = check(CountLaws("poisson"), {**counts, label: 3528})
        assert not result.refuted
        assert result.estimates["mean"].value == pytest.approx(3, abs=0.001)
        assert result.p_value > 0.9
        assert float(result.model.approx(label, Fraction(1, 10**9))) == pytest.approx(
            0.3528, abs=1e-3
        )


def test_a_value_outside_the_range_refutes_a_form():
    for family in CountLaws("binomial", trials=3), CountLaws("zipf"), CountLaws("poisson", high=2):
        result = check(family, KICKS)
        assert (result.refuted, result.deficiency, result.estimates) == (True, math.inf, {})
        assert "impossible" in str(result)


@pytest.mark.parametrize(
    ("family", "data"), [(CountLaws("poisson"), ["a", "b"]), (Grammars(), ["ab"])]
)
def test_a_family_without_a_form_for_the_data_is_refused(family, data):
    with pytest.raises(InputError, match="no form"):
        check(family, data)


X = np.arange(9)
LAWS = {
    "geometric": ({"start": 0}, lambda z: stats.geom.pmf(X + 1, special.expit(z[0])), 1),
    "negative_binomial": ({}, lambda z: stats.nbinom.pmf(X, np.exp(z[0]), special.expit(z[1])), 2),
    "beta_binomial": ({"trials": 8}, lambda z: stats.betabinom.pmf(X, 8, *np.exp(z)), 2),
    "zero_inflated_poisson": (
        {},
        lambda z: (
            special.expit(z[0]) * (X == 0)
            + special.expit(-z[0]) * stats.poisson.pmf(X, np.exp(z[1]))
        ),
        2,
    ),
    "poisson_mixture": (
        {},
        lambda z: special.softmax([z[0], 0]) @ stats.poisson.pmf(X, np.exp(z[1:, None])),
        3,
    ),
    "binomial_mixture": (
        {"trials": 8},
        lambda z: special.softmax([z[0], 0]) @ stats.binom.pmf(X, 8, special.expit(z[1:, None])),
        3,
    ),
}


@pytest.mark.parametrize("law", LAWS)
@settings(max_examples=4)
@given(st.lists(st.integers(0, 150), min_size=9, max_size=9).filter(lambda c: sum(c) > 100))
def test_no_member_is_below_the_certified_minimum(law, counts):
    pins, pmf, size = LAWS[law]
    (form,) = CountLaws(law, **pins)._forms(Draws(dict(enumerate(counts))))
    form.work = 200_000
    low, high = form.evidence(4.32)

    def bits(z):
        return forms.ln_mixture(
            counts, pmf(np.clip(z, -12, 12)), *urns_for(sum(counts))
        ) / math.log(2)

    starts = np.random.default_rng(0).normal(0, 1.5, (2, size))
    reached = min(optimize.minimize(bits, z, method="L-BFGS-B").fun for z in starts)
    assert low <= reached + 1e-3
    assert high <= reached + 0.05 or law.endswith("mixture")


@pytest.mark.parametrize(
    ("law", "truth"),
    [
        ("poisson_mixture", stats.binom(8, 0.5).pmf(X)),  # too narrow for any mixture
        ("beta_binomial", stats.hypergeom(20, 10, 8).pmf(X)),
        ("beta_binomial", stats.binom.pmf(X, 8, [[0.05], [0.6]]).mean(axis=0)),
        ("binomial_mixture", stats.binom.pmf(X, 8, [[0.03], [0.5], [0.97]]).mean(axis=0)),
    ],
)
def test_a_law_with_several_modes_can_be_refuted(law, truth):
    counts = dict(enumerate(np.round(5000 * truth).astype(int).tolist()))
    assert check(CountLaws(law, **LAWS[law][0]), counts).refuted


@pytest.mark.parametrize("n", [10**3, 10**8, 10**12, 10**15])
@pytest.mark.parametrize(
    ("truth", "laws"),
    [
        (
            stats.poisson(math.pi),
            [
                "poisson",
                "negative_binomial",
                "zero_inflated_poisson",
                "hurdle_poisson",
                "poisson_mixture",
                "binomial",
            ],
        ),
        (stats.poisson(1e4 * math.e), ["poisson", "negative_binomial"]),
        (stats.poisson(1e-3 / math.e), ["poisson", "negative_binomial"]),
        (stats.binom(12, 1 / math.e), ["binomial", "beta_binomial", "binomial_mixture"]),
        (stats.nbinom(0.1 * math.e, 0.02), ["negative_binomial"]),
        (stats.geom(1 / math.pi, loc=-1), ["geometric", "negative_binomial"]),
    ],
)
def test_a_true_form_stands_at_any_size_and_on_its_boundary(truth, laws, n):
    low, high = truth.ppf([1e-16, 1 - 1e-15]).astype(int)
    p = truth.pmf(values := np.arange(low, high + 1))
    drawn = np.random.default_rng(0).multinomial(n, p / p.sum())
    counts = {x: count for x, count in zip(values.tolist(), drawn.tolist(), strict=True) if count}
    for law in laws:
        pins = {"trials": 12} if law in ("beta_binomial", "binomial_mixture") else {}
        result = check(CountLaws(law, **pins), counts)
        assert result.deficiency < 4.32, law
        if "mean" in (estimates := result.estimates if n < 10**15 and len(counts) < 100 else {}):
            assert estimates["mean"].low <= truth.mean() <= estimates["mean"].high


@settings(max_examples=25)
@given(
    st.dictionaries(
        st.integers(0, 6) | st.integers(0, 10**9),
        st.integers(1, 3) | st.integers(1, 10**9),
        min_size=1,
        max_size=4,
    )
)
def test_any_counts_get_a_report(counts):
    verdict = identify(counts)
    assert verdict.form is verdict.forms[-1]
    assert "nan" not in str(verdict) + str(verdict.form)
    assert all(low <= value <= high for value, low, high in verdict.form.estimates.values())


@pytest.mark.parametrize("name", streams.CASES)
def test_every_form_has_its_parameters_and_a_fitting_member(name):
    case = streams.CASES[name]
    result = check(case.family, drawn := case.draw(np.random.default_rng(0), 2000))
    assert not result.refuted
    assert case.truth.keys() <= result.estimates.keys()
    assert streams.misses(result.estimates, case.truth) == set()
    assert all(
        result.estimates[x].high - result.estimates[x].low < 1.5 * case.truth[x] for x in case.truth
    )
    assert not check(result.model, drawn).refuted


@pytest.mark.parametrize(
    "name",
    [
        name if name == "Poisson" else pytest.param(name, marks=pytest.mark.deep)
        for name in streams.CASES
    ],
)
def test_a_true_form_is_rarely_refuted_or_missed(name):
    case = streams.CASES[name]
    slow = len(case.truth) > 1
    found = [
        streams.errors(case, [20, 300] if slow else [10, 40, 150, 600], seed) for seed in range(100)
    ]
    assert_rare([refuted for refuted, _ in found])
    for parameter in case.truth:
        assert_rare([parameter in missed for _, missed in found])


def test_the_p_value_is_about_uniform_under_the_form():
    random = np.random.default_rng(0)
    ps = [check(CountLaws("poisson"), random.poisson(math.e, 300)).p_value for _ in range(150)]
    assert stats.kstest(ps, "uniform").pvalue > 0.01


def test_the_distance_bounds_the_true_one():
    truth, x = stats.nbinom(3, 0.5), np.arange(200)
    for n in 30, 3000, 300_000:
        result = check(CountLaws("poisson"), truth.rvs(n, random_state=0))
        true = np.abs(truth.pmf(x) - stats.poisson.pmf(x, float(result.model.rate))).sum() / 2
        assert true <= result.distance <= true + 6 / math.sqrt(n)


def test_a_monitor_follows_a_form():
    drawn = np.random.default_rng(0).negative_binomial(2, 0.5, 400)
    whole, parts = Monitor(CountLaws("poisson")), Monitor(CountLaws("poisson"))
    assert (whole.refuted, whole.deficiency, whole.worst, whole.estimates) == (False, 0, (), {})
    whole.observe_many(drawn)
    for x in drawn.tolist():
        parts.observe(x)
    assert 10 < whole.refuted_at == parts.refuted_at < 400
    assert check(CountLaws("poisson"), Counter(drawn[: whole.refuted_at].tolist())).refuted
    result = check(CountLaws("poisson"), drawn)
    assert (whole.deficiency, whole.worst, whole.estimates) == (
        result.deficiency,
        result.worst,
        result.estimates,
    )
    (true := Monitor(CountLaws("poisson"))).observe_many(Poisson(2).sample(400, seed=0))
    assert not true.refuted


def test_a_monitor_refuses_what_it_cannot_follow():
    with pytest.raises(InputError, match="no form"):
        Monitor(RationalPmfs())
    with pytest.raises(InputError, match="ordered"):
        Monitor(CountLaws("poisson"), ordered=True)
    (monitor := Monitor(CountLaws("poisson"))).observe_many([1, 2, -1])
    assert (monitor.refuted_at, monitor.deficiency) == (3, math.inf)


def test_an_estimate_at_its_bound_is_printed_in_few_digits():
    assert interval_text(Estimate(5e-10, 0.0, 0.0720604)) == "0.000 (0.000 to 0.073)"
