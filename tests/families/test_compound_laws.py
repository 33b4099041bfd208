"""The beta-binomial, the log-series and the compound laws, against SciPy and mpmath."""

import itertools
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from pyident import Categorical, InputError, LimitError
from pyident.data.bins import as_bin, bins_of
from pyident.families.laws import (
    BetaBinomial,
    Binned,
    Binomial,
    Blend,
    Geometric,
    Hurdle,
    LogSeries,
    NegativeBinomial,
    Poisson,
    Truncated,
    Uniform,
    ZeroInflated,
    Zipf,
)
from pyident.testing import check_model

K = np.arange(13)
POISSON = stats.poisson(3.5)
ORACLES = {
    BetaBinomial(12, "3/2", "7/3"): stats.betabinom(12, 1.5, 7 / 3).pmf(K),
    BetaBinomial(9, "1/2", "1/5"): stats.betabinom(9, 0.5, 0.2).pmf(K),
    LogSeries("9/10"): stats.logser(0.9).pmf(K),
    ZeroInflated(Poisson("7/2"), "1/4"): (K == 0) / 4 + 0.75 * POISSON.pmf(K),
    Hurdle(Poisson("7/2"), "1/5"): np.where(K, 0.8 * POISSON.pmf(K) / POISSON.sf(0), 0.2),
    Blend(Poisson("7/2"), Binomial(5, "1/3"), "2/5"): (
        0.4 * POISSON.pmf(K) + 0.6 * stats.binom(5, 1 / 3).pmf(K)
    ),
    Blend(Categorical({0: 3, 2: 1}), Geometric("1/3", start=4), "1/2"): (
        (3 * (K == 0) + (K == 2)) / 8 + stats.geom(1 / 3, 3).pmf(K) / 2
    ),
    Truncated(Poisson("7/2"), 2, 9): (
        ((K >= 2) & (K <= 9)) * POISSON.pmf(K) / (POISSON.cdf(9) - POISSON.cdf(1))
    ),
    Truncated(Poisson("7/2"), 10): (K >= 10) * POISSON.pmf(K) / POISSON.sf(9),
    Truncated(Zipf("3/2"), 0, 5000): stats.zipfian(1.5, 5000).pmf(K),
}
BINNED = Binned(Poisson("7/2"), ["6 or more", 0, "1", "3-5"])


@pytest.mark.parametrize("law", ORACLES, ids=str)
def test_floats_fractions_and_exact_values_agree_with_scipy(law):
    expected = pytest.approx(ORACLES[law], rel=1e-11)
    assert np.exp2(law._log2(K.tolist())) == expected
    assert [float(law.approx(k, Fraction(1, 2**70))) for k in K] == expected
    if law._range[1] != 5000:
        assert [float(law.prob(k)) for k in K] == expected


def test_a_bin_has_the_mass_of_its_counts_and_the_rest_stay_outcomes():
    masses = [*POISSON.pmf([0, 2, 1]), POISSON.cdf(5) - POISSON.cdf(2), POISSON.sf(5)]
    assert list(BINNED.outcomes()) == [0, 2, "1", "3-5", "6 or more"]
    assert [float(BINNED.prob(x)) for x in BINNED.outcomes()] == pytest.approx(masses)
    assert BINNED._below(list(BINNED.outcomes())) == pytest.approx(np.cumsum([0, *masses[:-1]]))
    assert [BINNED.prob(x) for x in (1, 4, 7, "2", "3 to 5")] == [0] * 5
    endless = Binned(Poisson(2), ["0-1"]).outcomes()
    assert list(itertools.islice(endless, 3)) == ["0-1", 2, 3]


SLOW = [
    Truncated(Poisson(2), 300),
    Truncated(LogSeries("99/100"), 400),
    Hurdle(NegativeBinomial("3/2", "1/3"), "1/5"),
    Binned(Geometric("1/3"), ["<2", "5-9"]),
]


@pytest.mark.parametrize(
    "law",
    [*list(ORACLES)[:-1], BINNED, *(pytest.param(law, marks=pytest.mark.deep) for law in SLOW)],
    ids=str,
)
def test_it_keeps_the_contract_of_a_model(law):
    check_model(law)


def _poisson_tail(rate, low):
    return mpmath.log(mpmath.gammainc(low, 0, rate, regularized=True))


@pytest.mark.parametrize(
    ("law", "label", "ln"),
    [
        (Poisson(2), "2000+", lambda: _poisson_tail(2, 2000)),
        (Poisson(10**6), "1003000+", lambda: math.log(stats.poisson(1e6).sf(1002999))),
        (Poisson(Fraction(1, 10**15)), "1+", lambda: _poisson_tail(mpmath.mpf(10) ** -15, 1)),
        (Poisson(10**15), f"5-{10**16}", lambda: 0),
        (Binomial(10**6, "1/2"), "<=490000", lambda: stats.binom(10**6, 0.5).logcdf(490000)),
        (Geometric("1/3"), f"{10**9}+", lambda: 10**9 * math.log(2 / 3)),
        (
            Zipf("3/2"),
            f"{10**12}+",
            lambda: mpmath.log(mpmath.zeta(1.5, 10**12) / mpmath.zeta(1.5)),
        ),
        (
            Zipf(2),
            f"{10**15}-{10**15 + 999}",
            lambda: math.log(1000e-30 * 6 / math.pi**2),
        ),
        (
            LogSeries(1 - Fraction(1, 10**9)),
            "1000+",
            lambda: math.log1p(-stats.logser(1 - 1e-9).pmf(range(1, 1000)).sum()),
        ),
    ],
    ids=lambda x: "exact" if callable(x) else str(x),
)
def test_far_tails_keep_their_digits(law, label, ln):
    found = Binned(law, [label]).log2prob([label]) * math.log(2)
    assert found == pytest.approx(float(ln()), rel=1e-8, abs=1e-12)


@pytest.mark.parametrize(
    ("law", "count"),
    [
        (BetaBinomial(10**15, 10**12, 3 * 10**12), 250_000_100_000_000),
        (BetaBinomial(12, 10**18, 10**18), 3),
        (BetaBinomial(10**18, Fraction(1, 10**18), 2), 10**18 - 1),
        (LogSeries(Fraction(1, 10**18)), 1),
        (LogSeries(1 - Fraction(1, 10**18)), 10**19),
    ],
    ids=str,
)
def test_large_parameters_keep_their_digits(law, count):
    with mpmath.workprec(400):
        expected = float(law._precise_ln(count, mpmath.mp) / mpmath.log(2))
    assert law.log2prob([count]) == pytest.approx(expected, rel=1e-10, abs=1e-13)


@pytest.mark.parametrize(
    ("law", "limit"),
    [
        (Truncated(Geometric("1/1000"), 10**6), stats.expon(10**6, 1000)),
        (Truncated(Zipf("5/4"), 10**9), stats.pareto(0.25, scale=10**9)),
    ],
    ids=["geometric", "zipf"],
)
def test_a_far_tail_is_sampled_without_rejection(law, limit):
    assert stats.kstest(list(map(float, law.sample(300, seed=1))), limit.cdf).pvalue > 0.01


def test_a_sum_that_is_too_long_is_refused():
    with pytest.raises(LimitError, match="too many likely counts"):
        Truncated(Poisson(10**15), 10**15).log2prob([10**15])


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (BetaBinomial(5, 1, 1), Uniform(0, 5)),
        (Truncated(Poisson(2), 0, 2), Categorical({0: 1, 1: 2, 2: 2})),
        (Truncated(Poisson(2), 0), Poisson(2)),
        (Truncated(Truncated(Poisson(2), 1), 3), Truncated(Poisson(2), 3)),
        (Truncated(Zipf(2), 3), Zipf(2, start=3)),
        (Truncated(NegativeBinomial(1, "1/3"), 2), Geometric("1/3", start=2)),
        (Truncated(Hurdle(Poisson(2), "1/3"), 1), Truncated(Poisson(2), 1)),
        (Blend(Poisson(1), Poisson(2), "1/3"), Blend(Poisson(2), Poisson(1), "2/3")),
        (Blend(Poisson(1), Poisson(1), "1/3"), ZeroInflated(Poisson(1), 0)),
        (Hurdle(Zipf(2), "1/3"), Blend(Categorical({0: 1}), Zipf(2), "1/3")),
        (Binned(Geometric("1/2"), [0, "1+"]), Categorical({0: 1, "1+": 1})),
        (Binned(Poisson(2), [0, 1]), Poisson(2)),
    ],
    ids=str,
)
def test_equal_distributions_are_equal(a, b):
    assert (a, hash(a)) == (b, hash(b))


def test_a_compound_prints_its_parts():
    law = Truncated(Blend(Categorical({1: 3, 2: 1}), Zipf(2, start=4), "2/3"), 2)
    assert (
        str(law) == "Truncated(Blend({1=3/4, 2=1/4}, Zipf(exponent=2, start=4), weight=2/3), low=2)"
    )
    assert str(BINNED) == "Poisson(rate=7/2) in the bins 0, 1, 3-5, 6 or more"
    assert [eval(repr(model)) for model in (law, BINNED)] == [law, BINNED]
    assert ZeroInflated(Poisson(2), "1/4")._repr_latex_() == (
        r"$\mathrm{ZeroInflated}(\mathrm{Poisson}(\text{rate} = 2), \text{share} = \tfrac{1}{4})$"
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: BetaBinomial(3, 0, 1), "alpha must be above 0"),
        (lambda: LogSeries(1), "strictly between"),
        (lambda: ZeroInflated(2, "1/2"), "law must be a law of counts"),
        (lambda: ZeroInflated(Poisson(1), 2), "share must lie from 0 to 1"),
        (lambda: Hurdle(Uniform(0, 0), "1/2"), "no counts from 1 on"),
        (lambda: Blend(Categorical({"a": 1}), Poisson(1), "1/2"), "first must be a law"),
        (lambda: Truncated(Poisson(1), 3, 2), "below low"),
        (lambda: Truncated(Blend(Uniform(0, 1), Uniform(5, 6), "1/2"), 2, 4), "from 2 to 4"),
        (lambda: Binned(Poisson(1), ["0", "many"]), "'many' is no bin"),
        (lambda: Binned(Poisson(1), ["0-3", "3+"]), "overlap"),
    ],
)
def test_bad_parameters_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        ([7, "7", " 7 "], (7, 7)),
        (["10 or more", "10+", ">=10", "≥ 10", ">9", "More Than 9", "10ORMORE"], (10, None)),
        (["3-5", "3\N{EN DASH}5", "3 to 5", "3 - 5"], (3, 5)),
        (["2 or fewer", "2 or less", "<=2", "<3"], (0, 2)),
        ([-1, "-1", 1.5, "1.5", True, "5-3", "<0", "1 2", "#", "", "many", (1,), "9" * 40], None),
    ],
)
def test_bins_are_read_as_people_write_them(spellings, expected):
    assert list(map(as_bin, spellings)) == [expected] * len(spellings)


def test_bins_keep_their_order_and_may_not_overlap():
    assert bins_of(["4+", 0, "1-2"]) == [(4, None), (0, 0), (1, 2)]
    assert [bins_of(x) for x in (["2+", 5], ["1-3", "3-4"], [1, "1"], [1, "a"])] == [None] * 4
