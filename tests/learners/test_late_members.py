"""A user's list is not judged by its first members, and `identifies` tells the truth."""

import itertools
import pickle
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import (
    Categorical,
    FrequencyLearner,
    InputError,
    MarkovChain,
    MarkovLearner,
    MdlLearner,
    Mixture,
    Run,
    StatefulMeasure,
    TypicalityLearner,
    Uniform,
    identify,
)
from pyident.families import ContextTrees, Listed, MarkovChains, RationalPmfs, SimpleMeasures


@cache
def coin(a, b=1):
    return Categorical({"a": a, "b": b})


@cache
def echo(order, alphabet="ab"):
    """It tends to repeat the symbol so far back. To shorter contexts, its symbols look uniform."""
    states = itertools.product(alphabet, repeat=order)
    rows = {s: {x: 9 * len(alphabet) if x == s[0] else 2 for x in alphabet} for s in states}
    return MarkovChain({s if order > 1 else s[0]: row for s, row in rows.items()})


class Alternating(StatefulMeasure):
    def outcomes(self):
        return iter("ab")

    def start(self):
        return 0

    def row(self, state):
        return coin(1, 9) if state else coin(9)

    def step(self, state, symbol):
        return 1 - state


@dataclass
class Late:
    """An endless list of coins, with one other model at a position."""

    model: object
    position: int

    def __call__(self):
        coins = map(coin, itertools.count(1))
        return itertools.chain(itertools.islice(coins, self.position - 1), [self.model], coins)


def late(model, position, endless):
    listed = Late(model, position)
    return Listed(listed if endless else list(itertools.islice(listed(), position)))


@pytest.mark.parametrize("endless", [False, True])
@pytest.mark.parametrize("learner", [MdlLearner, MarkovLearner])
@pytest.mark.parametrize(("order", "position"), [(1, 65), (2, 65), (3, 700), (2, 2500)])
def test_a_chain_is_found_at_any_position(learner, order, position, endless):
    student = learner(late(truth := echo(order), position, endless))
    student.observe_many(truth.sample(300_000 if position > 700 else 20_000, seed=0))
    assert student.guess == truth
    assert student.identifies


@pytest.mark.parametrize(("position", "endless"), [(65, True), (1500, True), (5000, False)])
def test_identify_reads_a_plain_sequence_as_a_run_for_a_late_chain(position, endless):
    drawn = (truth := echo(2)).sample(3000, seed=1)
    assert identify(drawn, late(truth, position, endless)).model == truth


def test_a_late_measure_that_is_no_chain_is_found_and_ends_the_guarantee():
    learner = MdlLearner(late(truth := Alternating(), 100, True), effort=0.05)
    assert learner.identifies
    learner.observe_many(truth.sample(300, seed=0))
    assert learner.guess is truth
    assert not learner.identifies


@pytest.mark.parametrize("learner", [MdlLearner, MarkovLearner])
def test_orders_that_rise_for_ever_do_not_outrun_the_data(learner):
    def listed():
        yield from map(coin, range(1, 65))
        yield from (echo(order) if order < 8 else deep(order) for order in range(1, 65))
        yield from map(coin, itertools.count(65))

    def deep(order):
        return MarkovChain({"a" * order: {"a": 1}})

    student = learner(Listed(listed))
    student.observe_many(echo(2).sample(20_000, seed=0))
    assert student.guess == echo(2)


@pytest.mark.parametrize("learner", [MdlLearner, MarkovLearner])
@settings(max_examples=8)
@given(cuts=st.lists(st.integers(0, 1500) | st.sampled_from([255, 256, 257, 1024]), max_size=5))
def test_batches_and_pickling_change_nothing_while_the_order_rises(learner, cuts):
    family, stream = late(echo(2), 70, True), echo(2).sample(1500, seed=2)
    whole, parts = learner(family), learner(family)
    whole.observe_many(stream)
    for start, end in itertools.pairwise([0, *sorted(cuts), len(stream)]):
        parts.observe_many(stream[start:end])
        parts = pickle.loads(pickle.dumps(parts))
    assert parts.changes == whole.changes
    assert whole.guess == echo(2)


def test_runs_stay_apart_when_the_stream_is_counted_again():
    cycle = MarkovChain({"ab": {"a": 1}, "ba": {"b": 1}})
    learner = MdlLearner(late(cycle, 80, True))
    learner.observe_many(Run(*["ababa"] * 200))
    assert learner.guess == cycle


def test_a_stream_of_many_symbols_is_counted_again_rightly():
    cycle = MarkovChain({i: {(i + 1) % 300: 1} for i in range(300)})
    wide = [Uniform(0, 299 + i) for i in range(70)]
    learner = MdlLearner(Listed(lambda: [*wide, cycle]))
    learner.observe_many([i % 300 for i in range(2000)])
    assert learner.guess == cycle


def test_a_list_whose_late_members_are_past_a_limit_still_serves():
    learner = MdlLearner(
        Listed(lambda: (coin(Fraction(10) ** (10 * i)) for i in itertools.count()))
    )
    learner.observe_many("ab" * 3000)
    assert learner.guess == coin(1)


def test_a_learner_of_draws_refuses_a_late_chain_in_a_sequence():
    with pytest.raises(InputError, match="holds measures"):
        FrequencyLearner(late(echo(1), 1000, False))


@pytest.mark.parametrize("learner", [MdlLearner, MarkovLearner])
@pytest.mark.parametrize("family", [MarkovChains("abcde"), ContextTrees("abcde")], ids=repr)
def test_a_learner_that_follows_only_low_orders_does_not_claim_to_identify(learner, family):
    student, truth = learner(family), echo(2, "abcde")
    student.observe_many(truth.sample(1000, seed=0))
    assert student.guess is None or student.guess.order < 2
    assert not student.identifies


def test_identifies_is_said_of_the_learner_and_family_at_hand():
    pinned = MdlLearner(MarkovChains("abcde", order=2))
    pinned.observe_many(echo(2, "abcde").sample(300, seed=0))
    assert pinned.identifies
    assert pinned.guess.order == 2
    assert MdlLearner.identifies
    assert MdlLearner(RationalPmfs("ab")).identifies
    assert MarkovLearner(MarkovChains("ab", order=2)).identifies
    assert not MdlLearner(SimpleMeasures("ab")).identifies
    assert not MdlLearner(RationalPmfs("ab") | MarkovChains("ab")).identifies
    short = MarkovLearner(late(echo(2), 100, True), order=1)
    short.observe_many("ab" * 200)
    assert not short.identifies


def test_typicality_does_not_claim_to_identify_beside_a_mixture():
    fair, bent = Categorical({"a": 1, "b": 1}), Categorical({"a": 3, "b": 1})
    assert TypicalityLearner(Listed([fair, bent])).identifies
    student = TypicalityLearner(Listed([Mixture({fair: 1, bent: 1}), bent]))
    assert not student.identifies
    student.observe_many(bent.sample(300, seed=0))
    assert student.guess != bent

    student = TypicalityLearner(Listed(lambda: [*[None] * 70, Mixture({fair: 1, bent: 1}), bent]))
    student.observe_many(bent.sample(300, seed=0))
    assert not student.identifies
