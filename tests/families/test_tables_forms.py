"""Independence, conditional independence and Hardy-Weinberg equilibrium as forms."""

import itertools
import math
import pickle

import numpy as np
import pytest
from scipy import stats

from pyident import Draws, InputError, check, identify
from pyident.families import HardyWeinberg, Tables
from pyident.io.read import read_data
from tests.verdict.simulation import assert_rare, looks

APART, GIVEN_THIRD = Tables([[0], [1]]), Tables([[0, 2], [1, 2]])
CUBE = list(itertools.product(range(2), repeat=3))


@pytest.fixture
def berkeley(shared_data):
    path = shared_data / "counts" / "datasets_UCBAdmissions.csv"
    return lambda *columns: read_data(path, columns=columns).data


def test_berkeley_is_dependent_when_pooled_and_in_department_a(berkeley):
    pooled = check(APART, berkeley("Gender", "Admit"))
    assert (pooled.form, pooled.refuted) == ("Independence of Gender and Admit", True)
    odds = pooled.estimates["odds_ratio"]
    assert (1 / odds.high, 1 / odds.value, 1 / odds.low) == pytest.approx((1.45, 1.84, 2.35), 0.03)
    assert check(APART, {x[:2]: n for x, n in berkeley().counts.items() if x[2] == "A"}).refuted


def test_berkeley_given_the_department_is_missed_but_has_a_small_p_value(berkeley):
    found = identify(berkeley()).form
    assert (found.form, found.refuted) == ("Independence of Admit and Gender given Dept", False)
    assert found.p_value < 0.005
    assert check(Tables([["Admit", "Dept"], ["Gender", "Dept"]]), berkeley()).form == found.form


@pytest.mark.parametrize("width", [2, 3, 4, 6])
def test_the_forms_rise_from_independence_to_the_saturated_model(width):
    data = Draws(np.random.default_rng(0).integers(3, size=(500, width)))
    forms = pickle.loads(pickle.dumps(Tables()._forms(data)))
    sizes = [form.size for form in forms]
    assert (sizes, sizes[0], sizes[-1]) == (sorted(sizes), 2 * width, 3**width - 1)
    assert forms[-1].evidence(1) == (0, 0)
    assert len({form.name for form in forms}) == len(forms)


@pytest.mark.parametrize("width", [4, 6])
def test_the_simplest_form_of_a_chain_is_the_chain(width):
    flips = np.random.default_rng(0).random((3000, width)) < [0.5] + [0.5**1.5] * (width - 1)
    found = check(Tables(), flips.cumsum(axis=1) % 2)
    assert found.model.margins == [[v, v + 1] for v in range(width - 1)]


def test_a_dependence_that_no_pair_shows_refutes_all_but_the_saturated_model():
    counts = {x: 300 if sum(x) % 2 else 100 for x in CUBE}
    assert check(Tables(), counts).form == "The saturated model"
    assert check(Tables("independence"), counts).refuted


def test_the_p_value_is_near_that_of_g_squared():
    table = np.array([[300, 240, 200], [260, 270, 230]])
    classical = stats.chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert check(APART, dict(np.ndenumerate(table))).p_value == pytest.approx(classical, abs=0.015)


def test_the_estimates_of_a_two_by_two_table():
    found = check(APART, {("a", "hit"): 30, ("a", "miss"): 70, ("b", "hit"): 40, ("b", "miss"): 60})
    assert {name: estimate.value for name, estimate in found.estimates.items()} == pytest.approx(
        {
            "odds_ratio": 30 * 60 / (70 * 40),
            "difference": -0.1,
            "P(variable 1=a)": 0.5,
            "P(variable 2=hit)": 0.35,
        }
    )
    assert all(low < value < high for value, low, high in found.estimates.values())
    assert 0.05 < found.distance < 1


@pytest.mark.parametrize("counts", [{(0, 0): 1}, {(0, 0): 5, (0, 1): 2}, {(0, 0): 3, (1, 1): 2}])
@pytest.mark.parametrize("family", [Tables(), Tables(levels=[range(2)] * 2)])
def test_a_table_with_empty_cells_gets_an_answer(family, counts):
    assert "is not refuted" in str(check(family, counts))


def test_hardy_weinberg_equilibrium():
    found = check(HardyWeinberg(), {"MM": 500, "MN": 410, "NN": 90})
    assert (found.form, found.refuted) == ("Hardy-Weinberg equilibrium", False)
    value, low, high = found.estimates["allele_frequency"]
    assert 0.66 < low < value == pytest.approx(0.705)
    assert value < high < 0.75
    assert float(found.model.prob("MN")) == pytest.approx(2 * 0.705 * 0.295, abs=1e-3)
    assert identify({"AA": 159, "Aa": 321, "aa": 159}).form.form == found.form
    assert check(HardyWeinberg(), {"AA": 40, "aa": 40}).refuted


@pytest.mark.parametrize("counts", [{"AA": 9}, {"aa": 9}, {"Aa": 1}])
def test_one_genotype_alone_does_not_refute_equilibrium(counts):
    assert "is not refuted" in str(check(HardyWeinberg(["AA", "Aa", "aa"]), counts))


def test_a_fourth_genotype_is_named():
    with pytest.raises(InputError, match="three genotypes: AB"):
        check(HardyWeinberg(["AA", "Aa", "aa"]), {"AA": 3, "AB": 1})


def ever_refuted(family, cells, probabilities, seed):
    stream = np.random.default_rng(seed).choice(len(cells), 1000, p=probabilities)
    samples = (np.bincount(stream[:n], minlength=len(cells)).tolist() for n in looks(1000, 0.15))
    return any(check(family, dict(zip(cells, counts, strict=True))).refuted for counts in samples)


@pytest.mark.deep
def test_true_forms_are_seldom_refuted_however_often_one_looks():
    p, q = 1 / math.e, 1 / math.sqrt(2)
    coins = [[p, 1 - p], [q, 1 - q]]
    cube = [coins[0][c] * coins[c][a] * coins[1 - c][b] for a, b, c in CUBE]
    assert_rare(ever_refuted(GIVEN_THIRD, CUBE, cube, seed) for seed in range(100))
    genotypes, shares = ["AA", "Aa", "aa"], [p * p, 2 * p * (1 - p), (1 - p) ** 2]
    assert_rare(ever_refuted(HardyWeinberg(), genotypes, shares, seed) for seed in range(100))
