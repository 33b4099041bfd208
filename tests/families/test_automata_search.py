"""What ``identify`` finds with automata, and how far its figures can be trusted."""

import itertools
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Automaton, Corpus, LimitError, Run, UnifilarMachine, families, identify
from pyident.base.model import is_like
from pyident.base.search import Budget
from pyident.support import limits
from tests.families import pautomac
from tests.families.languages import REBER, often
from tests.families.soundness import check_bounds, kl_bits, together

EVEN = UnifilarMachine({"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "A")}})
GOLDEN = UnifilarMachine({"A": {0: (1, "B"), 1: (1, "A")}, "B": {1: (1, "A")}})
# Two fair bits and then their sum. No word fixes its state at once.
XOR = UnifilarMachine(
    {
        "": {0: (1, "0"), 1: (1, "1")},
        "0": {0: (1, "even"), 1: (1, "odd")},
        "1": {0: (1, "odd"), 1: (1, "even")},
        "even": {0: (1, "")},
        "odd": {1: (1, "")},
    }
)
LISTS = {
    endless: (family, members, [family.bits(model) for model in members])
    for endless in (False, True)
    for family in [families.Automata("ab", endless=endless)]
    for members in [list(itertools.islice(family, 300))]
}


@settings(max_examples=30)
@given(st.booleans(), st.integers(0, 299), st.sampled_from([1, 5, 40]))
def test_a_search_keeps_its_bounds_and_beats_the_list(endless, place, n):
    family, members, bits = LISTS[endless]
    data = (Run if endless else Corpus)(members[place].sample(n, seed=place))
    result = family._search(data, Budget())
    divergences = [kl_bits(model, data) for model in members]
    costs = np.add(bits, divergences)
    check_bounds(result, Budget(), members, costs, divergences)
    assert result.cost <= costs.min() + 1e-6
    assert result.examined <= together(c.marginal for c in result.candidates) + 1e-6
    for model, cost, _, _ in result.candidates:
        assert cost == pytest.approx(family.bits(model) + kl_bits(model, data))


@pytest.mark.parametrize("n", [10**3, 10**4, 10**5, 10**6])
def test_rebers_grammar_comes_out_exactly(n):
    verdict = identify(often(REBER, n, seed=n), families.Automata())
    assert (verdict.model, len(verdict.model.states)) == (REBER, 6)
    assert verdict.structure_settled


@pytest.mark.parametrize(("truth", "states"), [(EVEN, 2), (GOLDEN, 2), (XOR, 5)])
def test_a_process_comes_out_with_its_states(truth, states):
    verdict = identify(Run(truth.sample(5000, seed=1)), families.Automata())
    assert (verdict.model, len(verdict.model.states), verdict.status) == (truth, states, "leading")
    assert verdict.predictive.log2prob(Run([0, 1, 0, 0, 0, 1, 1, 1])) > -200


@pytest.mark.parametrize("name", ["even.dat", "golden-mean.dat"])
def test_the_published_processes_have_two_states(shared_data, name):
    run = (shared_data / "runs" / name).read_text().strip()
    assert len(identify(run, families.Automata()).model.states) == 2


def test_runs_may_start_anywhere_or_all_alike():
    anywhere = Run(*(EVEN.sample(40, seed=seed) for seed in range(60)))
    assert is_like(identify(anywhere, families.Automata()).model, EVEN)
    fixed = UnifilarMachine({s: XOR.row(s) for s in XOR.states}, initial={0: 1})
    alike = Run(*(fixed.sample(12, seed=seed) for seed in range(200)))
    assert identify(alike, families.Automata()).model == fixed


@pytest.mark.parametrize("seed", range(4))
def test_a_random_automaton_is_found_or_bettered(seed):
    pick = random.Random(seed)
    truth = Automaton(
        {
            state: {x: (pick.randint(1, 3), pick.randrange(25)) for x in pick.sample("abcde", 2)}
            | {pick.choice("abcde"): (1, (state + 1) % 25), None: state % 3 == 0}
            for state in range(25)
        }
    )
    corpus = Corpus(truth.sample(2000, seed=seed))
    verdict = identify(corpus, families.Automata(), effort=0.25)
    assert verdict.family_bits["Automata"] <= pautomac.total_bits(truth, corpus) + 1e-6


@pytest.mark.parametrize("problem", [6, 7, 9, 24, 42])
def test_a_pautomac_problem_is_solved(shared_data, problem):
    folder = shared_data / "pautomac"
    corpus = Corpus(pautomac.strings(folder, problem, "train"))
    verdict = identify(corpus, families.Automata())
    score = pautomac.score(folder, problem, verdict.predictive)
    assert score == pytest.approx(pautomac.fitted_scores(folder)[problem], rel=1e-4)
    assert pautomac.bits_above_truth(folder, problem, corpus, verdict.model) <= 0


def test_counts_at_the_limit_give_the_same_automaton():
    truth = Automaton({0: {"a": (1, 1), "b": (2, 2)}, 1: {"b": (1, 2), None: 4}, 2: {None: 1}})
    counts = {x: int(truth.prob(x) * 9 * 10**14) for x in truth.outcomes()}
    assert identify(counts, families.Automata()).model == truth


def test_a_declared_alphabet_holds_the_data_or_is_refuted():
    assert identify(["ab", "c"], families.Automata("ab")).status == "refuted"
    assert identify(["ab"] * 20, families.Automata("abc")).predictive.prob("cc") > 0
    assert identify([""] * 20, families.Automata()).model == Automaton({0: {None: 1}})


@pytest.mark.parametrize("limit", ["AUTOMATON_TOKENS", "SEARCHED_TOKENS"])
def test_past_a_limit_the_other_families_are_left(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    verdict = identify(["ab"] * 20, families.Automata() | families.RationalPmfs())
    assert (verdict.family, verdict.family_bits["Automata"]) == ("RationalPmfs", np.inf)
    assert not verdict.exhaustive
    with pytest.raises(LimitError, match="automata"):
        identify(["ab"] * 20, families.Automata())


@pytest.mark.parametrize(
    "rows",
    [
        {0: {"a": (1, 1), "b": (1, 0)}, 1: {"b": (1, 0)}},
        {
            0: {"a": (2, 1), "b": (3, 2), "c": (2, 2)},
            1: {"a": (2, 1), "b": (3, 0), "c": (3, 2)},
            2: {"b": (1, 1)},
        },
    ],
)
def test_many_runs_add_no_states_for_their_starts(rows):
    truth = UnifilarMachine(rows)
    runs = Run(*(truth.sample(50, seed=seed) for seed in range(400)))
    assert is_like(identify(runs, families.Automata()).model, truth)


def test_cycles_and_long_strings_need_many_states_at_once():
    assert len(identify("babaaaabaa" * 500, families.Automata()).model.states) == 10
    assert identify({"a" * 300: 10**4}, families.Automata()).model.prob("a" * 300) == 1


def test_a_run_of_a_thousand_symbols_gets_a_machine():
    run = Run(list(range(1001)) * 2)
    assert families.Automata()._search(run, Budget(0.01, weigh=False)).cost < np.inf


def test_a_family_of_words_splits_texts():
    verdict = identify(["the", "the cat the"] * 50, families.Automata(["the", "cat"]))
    assert verdict.model.prob(("the", "cat", "the")) == 0.5


@pytest.mark.parametrize(
    ("data", "family"),
    [
        (Run("a"), families.Automata()),
        (Corpus([""]), families.Automata()),
        ([((0,), (0,))], families.RandomFields()),
    ],
)
def test_one_observation_does_not_close_an_open_alphabet(data, family):
    assert identify(data, family).status == "undecided"
