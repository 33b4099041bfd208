"""Confidence is neither lost through a loose bound, nor won by examining too little."""

import itertools
import math

import numpy as np
import pytest

from pyident import (
    Categorical,
    Corpus,
    Draws,
    MarkovChain,
    Run,
    SimpleMeasure,
    UnifilarMachine,
    Zipf,
    families,
    identify,
)
from pyident.base.model import is_like
from pyident.base.search import Budget
from pyident.families.simple.machines import as_machine

CHAIN = MarkovChain(
    {
        x: dict(zip("abcd", np.roll([1, 2, 3, 4], i).tolist(), strict=True))
        for i, x in enumerate("abcd")
    }
)


@pytest.mark.parametrize(
    ("n", "effort"), [(60_000, 1 / 16), pytest.param(10**6, 1, marks=pytest.mark.deep)]
)
def test_contexts_that_the_work_does_not_reach_are_not_examined(n, effort):
    family = families.MarkovChains() | families.ContextTrees()
    verdict = identify(Run(CHAIN.sample(n, seed=0)), family, effort=effort)
    assert (verdict.model, verdict.status, verdict.structure_settled) == (CHAIN, "leading", True)


@pytest.mark.parametrize(
    ("size", "n"), [(60, 4000), pytest.param(250, 10**5, marks=pytest.mark.deep)]
)
def test_wide_tables_and_larger_alphabets_take_nothing_by_a_loose_bound(size, n):
    run = Run(np.random.default_rng(0).integers(size, size=n))
    verdict = identify(run, families.MarkovChains())
    assert is_like(verdict.model, Categorical(dict.fromkeys(range(size), 1)))
    assert (verdict.status, verdict.exhaustive) == ("leading", False)


@pytest.mark.parametrize(
    ("exponent", "n"), [(1.25, 30_000), pytest.param(1.5, 10**6, marks=pytest.mark.deep)]
)
def test_tables_with_unseen_outcomes_take_nothing_from_a_heavy_tail(exponent, n):
    draws = np.random.default_rng(1).zipf(exponent, n)
    verdict = identify(draws[draws < 10**15], families.RationalPmfs() | families.CountLaws("zipf"))
    assert (verdict.model, verdict.exhaustive) == (Zipf(exponent), False)
    assert verdict.confidence > 0.8


def test_a_wide_row_without_a_simple_truth_gains_no_confidence():
    random = np.random.default_rng(0)
    counts = random.multinomial(2000, random.dirichlet(np.ones(300)))
    assert identify(dict(enumerate(counts.tolist())), families.RationalPmfs()).confidence < 1e-6


TINY = {
    Draws: ["a", "aa", "ab", "abc", [0, 0]],
    Run: ["a", "aa", "ab", "abc", [0, 0]],
    Corpus: [[""], ["", ""], ["ab", "ab"], ["abcabd"]],
}


@pytest.mark.parametrize(
    ("kind", "family"),
    [
        (Draws, families.RationalPmfs()),
        (Draws, families.SimplePmfs()),
        (Run, families.MarkovChains()),
        (Run, families.ContextTrees()),
        (Run, families.Automata()),
        (Run, families.SimpleMeasures()),
        (Corpus, families.Automata()),
        (Corpus, families.Grammars()),
    ],
)
def test_tiny_data_is_undecided_on_an_open_alphabet(kind, family):
    assert {identify(kind(data), family).status for data in TINY[kind]} == {"undecided"}


def test_a_little_more_data_closes_the_alphabet():
    assert identify("ab" * 20, families.SimpleMeasures()).status == "leading"
    assert identify(["ab"] * 30, families.Grammars()).status == "leading"


def test_a_machine_that_leads_into_the_guess_counts_with_it():
    guess = (
        families.Automata()
        ._search(Run("baaaabaaaabaabaabaabbbbbaabbaaaabbbb"), Budget())
        .candidates[0]
    )
    assert guess.cost - guess.marginal == pytest.approx(0.07, abs=0.01)


def test_a_machine_that_leads_into_another_process_is_a_rival():
    verdict = identify(Run("a" + "ab" * 4), families.Automata())
    assert (len(verdict.model.states), len(verdict.rivals[0].model.states)) == (1, 3)
    assert verdict.confidence < 0.3


@pytest.mark.parametrize("loop", ["abcd", "aabbcc", [0] * 11 + [1]])
def test_a_program_and_its_chain_count_as_one(loop):
    verdict = identify(Run(loop * 50))
    assert verdict.status == "leading"
    assert min(rival.bits_behind for rival in verdict.rivals) > 10


@pytest.mark.parametrize(
    ("program", "model"),
    [
        ("x + 1", Categorical({"a": 1, "b": 2})),
        ("x * s1 + 1", MarkovChain({"a": {"a": 1, "b": 1}, "b": {"a": 1, "b": 2}})),
        (
            "x * (n % 2) + 1",
            UnifilarMachine({0: {"a": (1, 1), "b": (1, 1)}, 1: {"a": (1, 0), "b": (2, 0)}}),
        ),
    ],
)
def test_a_program_with_finitely_many_states_is_like_its_machine(program, model):
    assert is_like(SimpleMeasure(program, "ab"), model)
    assert not is_like(SimpleMeasure(f"{program} + n // 1000", "ab"), model)


def test_the_machine_of_a_program_gives_the_programs_rows():
    parts = ["n", "x", "s1", "3", "(n % 3)", "(n // 2)", "(n * n)", "(n - 5)", "(n // (n % 3))"]
    compared = 0
    for a, op, b in itertools.product(parts, ["+", "*", "//", "-", "%"], parts):
        program = SimpleMeasure(f"x * (({a} {op} {b}) % 4) + 1", "ab")
        if machine := as_machine(program._weights, "ab"):
            run = Run(program.sample(100, seed=0))
            # The machine does not know where in its period the run begins.
            assert machine.log2prob(run) > program.log2prob(run) - 10
            compared += 1
    assert compared > 100


def test_starts_that_cannot_give_the_runs_raise_no_error(monkeypatch):
    monkeypatch.setattr(UnifilarMachine, "log2prob", lambda self, data: -math.inf)
    verdict = identify(Run("ab" * 9, "ba" * 9), families.Automata())
    assert (verdict.model, verdict.status) == (None, "undecided")
