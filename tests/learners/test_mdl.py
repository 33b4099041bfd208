"""MdlLearner guesses the shortest description."""

import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Binomial, MarkovChain, MdlLearner, Measure, Poisson, Run, Zipf
from pyident.families import CoListed, CountLaws, Listed, MarkovChains, RationalPmfs
from pyident.support.progress import listening
from tests.learners import feeding
from tests.learners.feeding import BirthDeath, Sloppy, exact, fed, guesses, row
from tests.reference import learners

STICKY = MarkovChain({0: {0: 3, 1: 1}, 1: {0: 1, 1: 2}})
ECHO = MarkovChain({(a, b): {a: 4, 1 - a: 1} for a in (0, 1) for b in (0, 1)})
pmfs = st.one_of(feeding.weights(3).map(lambda w: row(*w)), feeding.weights(3).map(Sloppy))


def surprisals(models, size):
    tables = [exact(model) for model in models]
    return np.array(
        [[-math.log2(q[x]) if q.get(x) else math.inf for q in tables] for x in range(size)]
    )


@functools.cache
def rational_rows(size, count):
    family = RationalPmfs(range(size))
    models = list(itertools.islice(family, count))
    return models, np.array([family.bits(model) for model in models]), surprisals(models, size)


def assert_is_brute_force(size, count, stream, cuts=()):
    models, lengths, costs = rational_rows(size, count)
    family, counts = RationalPmfs(range(size)), Counter()
    learner = fed(MdlLearner(family), stream, cuts)
    for x, guess in zip(stream, guesses(learner), strict=True):
        lengths = lengths + costs[x]
        counts[x] += 1
        best = models[np.argmax(lengths < lengths.min() + 1e-9)]
        if guess != best:  # then it is further down the list than brute force went, and better
            assert guess not in models
            assert family.bits(guess) - guess.log2prob(counts) < lengths.min()
    return learner


@settings(max_examples=40)
@given(feeding.streams(2, 900), feeding.cuts)
def test_coins(stream, cuts):
    assert_is_brute_force(2, 3000, stream, cuts)


@settings(max_examples=30)
@given(st.sampled_from([3, 4, 6]), st.data(), feeding.cuts)
def test_dice(size, data, cuts):
    assert_is_brute_force(size, 4000, data.draw(feeding.streams(size, 240)), cuts)


def test_a_long_stream_that_wavers():
    learner = assert_is_brute_force(2, 3000, row(1000, 1414).sample(30_000, seed=0))
    assert len(learner.changes) > 30


def test_ties_go_to_the_earlier():
    assert_is_brute_force(6, 4000, [0, 1, 2] * 30 + [3, 4] * 30)
    first, second = row(1, 2), row(2, 1)
    learner = fed(MdlLearner(Listed([first, second], prior=[1, 1])), [0, 1, 1, 0, 0, 1], ())
    assert guesses(learner) == [first, first, first, first, second, first]


@given(feeding.lists(pmfs, 12), feeding.streams(3, 400), feeding.cuts)
def test_lists(listing, stream, cuts):
    steps, _ = listing
    models = [model for model in steps if model is not None]
    lengths = np.array([math.log2(i * (i + 1)) for i in range(1, len(models) + 1)])
    costs = surprisals(models, 3)
    for n, guess in enumerate(guesses(fed(MdlLearner(Listed(steps)), stream, cuts)), 1):
        lengths = lengths + costs[stream[n - 1]]
        best = learners.shortest(lengths[: sum(step is not None for step in steps[:n])])
        assert guess == (None if best is None else models[best])


def test_an_endless_list():
    def coins():
        return (row(1, tails) for tails in itertools.count(1))

    stream, models = row(1, 6).sample(1500, seed=1), list(itertools.islice(coins(), 1500))
    lengths, costs = np.log2([i * (i + 1) for i in range(1, 1501)]), surprisals(models, 2)
    for n, guess in enumerate(guesses(fed(MdlLearner(Listed(coins)), stream, ())), 1):
        lengths = lengths + costs[stream[n - 1]]
        assert guess == models[lengths[:n].argmin()]


@pytest.mark.parametrize("order", [1, None])
@pytest.mark.parametrize("truth", [STICKY, ECHO, row(1, 2)], ids=["sticky", "echo", "coin"])
def test_chains_wherever_the_guess_is_proved(order, truth):
    family, run = MarkovChains([0, 1], order=order), truth.sample(400, seed=2)
    models = list(itertools.islice(family, 500))
    lengths = np.array([family.bits(model) + model.surprisal(run).cumsum() for model in models])
    learner, proved = MdlLearner(family), 0
    for n, symbol in enumerate(run, 1):
        learner.observe(symbol)
        if learner._search_at == math.inf:
            proved += 1
            length = family.bits(learner.guess) - learner.guess.log2prob(run[:n])
            assert length < lengths[:, n - 1].min() + 1e-7
    assert proved > 300


@dataclass(frozen=True)
class Urn(Measure):
    """Pólya's, which is no chain."""

    def approx(self, x, eps):
        return Fraction(set(x) <= {0, 1}, (len(x) + 1) * math.comb(len(x), x.count(0)))


CASES = {
    "Poisson": (CountLaws(), Poisson("7/2"), 5000),
    "Zipf": (CountLaws("zipf"), Zipf(2), 5000),
    "binomial": (CountLaws("binomial", trials=12), Binomial(12, "1/3"), 5000),
    "order 1": (MarkovChains([0, 1]), STICKY, 20_000),
    "order 2": (MarkovChains([0, 1], order=2), ECHO, 20_000),
    "row or chain": (MarkovChains([0, 1], order=1) | RationalPmfs([0, 1]), row(1, 4), 9000),
    "chain or row": (RationalPmfs([0, 1]) | MarkovChains([0, 1], order=1), STICKY, 9000),
    "law or row": (RationalPmfs(range(3)) | CountLaws("poisson"), Poisson(1), 5000),
    "struck": (CoListed([row(99, 301), row(1, 1), row(1, 3)], [*[None] * 200, 1]), row(1, 3), 900),
    "countable": (
        Listed([BirthDeath(Fraction(k, 9)) for k in range(1, 5)]),
        BirthDeath(Fraction(4, 9)),
        5000,
    ),
    "beside an urn": (Listed([Urn(), row(1, 1), STICKY]), STICKY, 1500),
}


@pytest.mark.parametrize(("family", "truth", "n"), CASES.values(), ids=CASES)
def test_it_locks_on_however_the_stream_is_cut(family, truth, n):
    stream = truth.sample(n, seed=3)
    whole = fed(MdlLearner(family), stream, ())
    assert whole.guess == truth
    assert whole.changes[-1].n < 2 * n // 3
    cuts = [(3, "list", True), (90, "singly", True), (211, "array", True), (400, "generator", True)]
    assert fed(MdlLearner(family), stream, cuts).changes == whole.changes


def test_a_general_measure_can_win():
    learner = fed(MdlLearner(Listed([row(1, 1), STICKY, Urn()])), row(1, 9).sample(300, seed=4), ())
    assert learner.guess == Urn()


@pytest.mark.parametrize("others", [[], [Urn()]], ids=["counts", "stream"])
def test_each_run_starts_afresh(others):
    still = MarkovChain({0: {0: 1}, 1: {1: 1}})
    learner = MdlLearner(Listed([STICKY, still, *others]))
    learner.observe_many(Run(*[[i % 2] * 9 for i in range(20)]))
    assert (learner.n, learner.guess) == (180, still)


def test_decimals_in_an_alphabet_are_not_taken_for_measurements():
    learner = fed(MdlLearner(RationalPmfs([0.5, 1.5])), [0.5, 1.5, 1.5] * 50, ())
    assert learner.guess.prob(0.5) == Fraction(1, 3)


@pytest.mark.parametrize(
    ("family", "stream"),
    [
        (CountLaws("zipf"), Zipf("3/2").sample(20_000, seed=5)),
        (CountLaws("poisson"), row(5, 0, 0, 0, 0, 0, 0, 4).sample(20_000, seed=5)),
    ],
    ids=["many outcomes", "no member fits"],
)
def test_searches_grow_rare_even_if_no_proof_lasts(family, stream):
    learner, reports = MdlLearner(family), []
    learner.observe_many(stream[:10_000])
    with listening(reports.append):
        learner.observe_many(stream[10_000:])
    assert len(reports) < 50
    assert learner.guess is not None
