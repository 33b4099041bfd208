"""Inputs on which a plain reading of the counts would give a false or an empty answer."""

import math

import numpy as np
import pytest

from pyident import InputError, Monitor, Run, check, compare
from pyident.base.form import Estimate
from pyident.families import CountLaws, HardyWeinberg, Segments
from pyident.verdict.report import estimates_text


@pytest.mark.parametrize(
    ("family", "cycle", "at"),
    [
        (CountLaws("binomial", trials=2), [1, 2, 3], 3),
        (CountLaws("zipf"), [0, 1, 2], 1),
        (CountLaws("poisson", high=3), [0, 1, 7], 3),
    ],
)
def test_an_impossible_value_refutes_a_monitored_form(family, cycle, at):
    monitor = Monitor(family)
    monitor.observe_many(cycle * 100)
    assert (monitor.refuted_at, monitor.deficiency) == (at, math.inf)


def test_a_monitor_can_be_read_before_the_outcomes_are_told_apart():
    monitor = Monitor(HardyWeinberg())
    for genotype in "AA", "AA", "Aa", "aa":
        monitor.observe(genotype)
        assert not monitor.refuted
        assert monitor.deficiency < 1
    assert monitor.estimates["allele_frequency"].value in (3 / 8, 5 / 8)


@pytest.mark.parametrize("other", [{0: 5, 1: 3, 2: 1, 3: 1}, {0: 5, "2 or more": 2}, {"0": 5}])
def test_groups_that_are_binned_differently_are_refused(other):
    with pytest.raises(InputError, match="overlap"):
        compare({"A": {0: 5, 1: 3, "2+": 2}, "B": other})


def test_labels_that_overlap_within_each_group_are_compared_as_labels():
    ages = {"18-25": 50, "25-35": 30}
    assert not compare({"A": ages, "B": ages}).refuted


def test_bins_that_overlap_are_no_evidence_against_a_law():
    with pytest.raises(InputError, match="'1-5' and '5\\+' overlap"):
        check(CountLaws("poisson"), {0: 3, "1-5": 4, "5+": 1})
    monitor = Monitor(CountLaws("poisson"))
    monitor.observe_many([0, 1, "2+"] * 10 + [2])
    with pytest.raises(InputError, match="overlap"):
        _ = monitor.refuted


def said(result):
    return " ".join(str(result).split())


def test_runs_with_no_context_in_common_say_so():
    assert "share no context" in said(compare({"A": Run("ab" * 500), "B": Run("cd" * 500)}))
    assert "share no context" not in said(compare({"A": Run("ab" * 500), "B": Run("ba" * 500)}))


def test_laws_that_start_at_unlike_values_are_named():
    groups = {"A": {0: 1, 1: 20, 2: 10}, "B": {1: 20, 2: 10}}
    assert "Geometric in A; Geometric from 1 in B" in said(compare(groups, CountLaws("geometric")))


def test_counts_that_are_read_as_labels_say_so():
    random = np.random.default_rng(0)
    run = Run(random.normal(np.repeat([100, 200], 100), 20).astype(int).tolist())
    assert "bin them" in said(check(Segments(changes=0), run))


def test_estimates_are_put_in_words_and_a_group_keeps_its_name():
    estimates = {"change_1": Estimate(5, 1, math.inf), "odds_ratio in a_b": Estimate(2, 1, 3)}
    assert estimates_text(estimates, 2) == (
        "Change 1: 5 (1 to infinity); odds ratio in a_b 2 (1 to 3)."
    )
