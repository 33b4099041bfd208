"""The doubts that a verdict on a run raises about stationarity and agreement between runs."""

import numpy as np
import pytest

from pyident import Categorical, MarkovChain, Run, identify
from pyident.families import Automata, ContextTrees, MarkovChains, SimpleMeasures
from pyident.forms.stationarity import doubts
from tests.verdict.simulation import assert_rare

DIFFER = "The runs differ from each other: try compare."


def chain(stay):
    return MarkovChain({0: {0: stay, 1: 10 - stay}, 1: {0: 10 - stay, 1: stay}})


def even(n, seed, p=0.5):
    """The even process, which no chain of any order gives: ones come in pairs."""
    pairs = np.random.default_rng(seed).random(n) < p
    return np.repeat(pairs.astype(int), pairs + 1)[:n]


def periodic(n, seed):
    return (np.random.default_rng(seed).random(n) < np.resize([0.1, 0.6, 1], n)).astype(int)


def test_the_coal_disasters_are_not_stationary(shared_data):
    path = shared_data / "runs" / "coal_disasters.csv"
    run = Run(np.loadtxt(path, int, delimiter=",", skiprows=1)[:, 1])
    assert doubts(identify(run).model, run, 0.05) == [
        "The probabilities change along the run, near symbol 41: try Segments."
    ]


@pytest.mark.parametrize("family", [MarkovChains(order=1), ContextTrees(), Automata()], ids=repr)
def test_a_change_is_found_by_contexts_or_by_states(family):
    guess = family.search(Run(even(2000, 1)))[0]
    (doubt,) = doubts(guess, Run([*even(1500, 2)[:-2], 0, *even(500, 3, 0.15)][3:]), 0.05)
    assert abs(int(doubt.split("symbol ")[1].split(":")[0].replace(",", "")) - 1500) < 60


def test_unlike_participants_are_told_apart():
    for seed in range(20):
        runs = Run([chain(stay).sample(200, seed=[seed, stay]) for stay in (3, 5, 6, 7)])
        assert DIFFER in doubts(chain(5), runs, 0.05)


@pytest.mark.parametrize(
    ("draw", "family"),
    [
        (lambda n, seed: chain(8).sample(n, seed=seed), MarkovChains()),
        (even, Automata()),
        (periodic, Automata()),
    ],
    ids=["chain", "hidden states", "periodic"],
)
@pytest.mark.parametrize("runs", [1, 5])
def test_false_alarms_are_rare(draw, family, runs):
    guess = family.search(Run(draw(3000, 0)))[0]
    samples = (Run([draw(500 // runs, [seed, i]) for i in range(runs)]) for seed in range(100))
    assert_rare(bool(doubts(guess, run, 0.05)) for run in samples)


def test_what_cannot_be_tested_raises_no_doubt():
    assert doubts(Categorical({0: 1}), Run([0]), 0.05) == []
    assert doubts(chain(5), Run([0], [1]), 0.05) == []
    assert doubts(next(iter(SimpleMeasures("ab"))), Run("a" * 9), 0.05) == []
