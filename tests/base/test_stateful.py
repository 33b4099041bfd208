"""A user's measure with a state, and the predictor that every measure has."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import (
    Categorical,
    ImpossiblePrefixError,
    InputError,
    MarkovChain,
    Mixture,
    Monitor,
    Poisson,
    Run,
    SimpleMeasure,
    StatefulMeasure,
    UnifilarMachine,
    check,
    identify,
)
from pyident.base.following import Follower
from pyident.families import Listed
from pyident.testing import check_model
from pyident.theory import BlackSwan

EMITS = {"a": (4, 1), "b": (1, 4)}


@dataclass(frozen=True)
class Hidden(StatefulMeasure):
    """Two hidden states that stay with odds ``stay`` to 1. The state is the forward vector."""

    stay: int
    kind: str = "integers"

    def outcomes(self):
        return iter("ab")

    def start(self):
        return self.stored(1, 1)

    def row(self, state):
        return {x: state[0] * first + state[1] * second for x, (first, second) in EMITS.items()}

    def step(self, state, symbol):
        first, second = (mass * emits for mass, emits in zip(state, EMITS[symbol], strict=True))
        return self.stored(self.stay * first + second, first + self.stay * second)

    def stored(self, first, second):
        if self.kind == "floats":
            return np.array([first, second]) / (first + second)
        if self.kind == "fractions":
            return Fraction(first) / (first + second), Fraction(second) / (first + second)
        return first, second


def over_all_paths(stay, prefix):
    return sum(
        math.prod(Fraction(EMITS[x][s], 5) for x, s in zip(prefix, path, strict=True))
        * math.prod(Fraction(stay if s == t else 1, stay + 1) for s, t in itertools.pairwise(path))
        / 2
        for path in itertools.product((0, 1), repeat=len(prefix))
    )


@dataclass(frozen=True)
class Fixed(StatefulMeasure):
    weights: tuple

    def outcomes(self):
        return iter("ab")

    def start(self):
        return None

    def row(self, state):
        return dict(self.weights)

    def step(self, state, symbol):
        assert dict(self.weights)[symbol]


class Branching(StatefulMeasure):
    def start(self):
        return 0

    def row(self, state):
        return Poisson(1 + Fraction(state, 2))

    def step(self, state, symbol):
        return min(symbol, 3)


@given(
    st.integers(1, 9),
    st.text("ab", min_size=1, max_size=7),
    st.sampled_from(["integers", "fractions"]),
)
def test_a_hidden_markov_model_is_exact(stay, prefix, kind):
    model, expected = Hidden(stay, kind), over_all_paths(stay, prefix)
    assert model.prob(prefix) == expected
    assert model.next(prefix).prob("a") == over_all_paths(stay, prefix + "a") / expected
    assert model.log2prob(prefix) == pytest.approx(math.log2(expected))
    assert Hidden(stay, "floats").log2prob(prefix) == pytest.approx(math.log2(expected))


@pytest.mark.parametrize("model", [Hidden(9), Hidden(9, "fractions"), Branching()], ids=str)
def test_it_keeps_the_contract_of_a_measure(model):
    check_model(model)


@pytest.mark.parametrize("kind", ["integers", "floats"])
def test_states_that_never_recur_are_tested_by_the_symbol_before(kind):
    run = Run(Hidden(19, kind).sample(6000, seed=0))  # the exact weights pass 10,000 digits
    assert not check(Hidden(19, kind), run).refuted
    checked, monitor = check(Hidden(2, kind), run), Monitor(Hidden(2, kind))
    monitor.observe_many(run)
    assert (checked.refuted, monitor.refuted) == (True, True)
    assert checked.worst == monitor.worst
    switches = [
        gap for gap in checked.worst if gap.context == ("after", "a") and gap.outcome == "b"
    ]
    assert switches[0].observed == "".join(run.sequences[0]).count("ab") < switches[0].expected
    assert identify(run, Listed([Hidden(19, kind)])).resolution == 1


def test_a_follower_keeps_a_bounded_number_of_states():
    follower = Follower(BlackSwan(10**6))
    for _ in range(10_000):
        follower.take("a")
    assert len(follower.rows) < 5000
    assert sum(sum(v.counts.values()) for v in follower.visited()) == 10_000


@settings(max_examples=10)
@given(st.integers(1, 4), st.integers(1, 5), st.sampled_from(["integers", "floats"]))
def test_the_bets_against_it_are_fair(stay, n, kind):
    model, checked, watched = Hidden(stay, kind), 0, 0
    for run in itertools.product("ab", repeat=n):
        (monitor := Monitor(model)).observe_many(run)
        checked += 2 ** (model.log2prob(Run(run)) + check(model, Run(run)).deficiency)
        watched += 2 ** (model.log2prob(Run(run)) + monitor.deficiency)
    assert 0.5 < min(checked, watched) <= max(checked, watched) <= 1


class Clock:
    time = 0


class Alternating(StatefulMeasure):
    """Its state is one object, which is hashable and changes in place."""

    def outcomes(self):
        return iter("ab")

    def start(self):
        return Clock()

    def row(self, state):
        return {"a": 2, "b": 3} if state.time % 2 else {"a": 3, "b": 2}

    def step(self, state, symbol):
        state.time += 1
        return state


def test_a_state_that_changes_in_place_is_not_counted_in_its_first_row():
    model = Alternating()
    result = check(model, Run(model.sample(2000, seed=0)))
    assert not result.refuted
    assert all(abs(gap.observed - gap.expected) < 70 for gap in result.worst)


def test_float_weights_may_sum_past_the_largest_float():
    assert Fixed((("a", 1e308), ("b", 1e308))).log2prob("ab") == -2


def test_an_impossible_symbol_refutes_it_and_takes_no_step():
    model = Fixed((("a", 1), ("b", 0)))
    (monitor := Monitor(model)).observe_many("aaba")
    assert (monitor.refuted_at, check(model, "aaba").deficiency) == (3, math.inf)
    assert model.surprisal("aaba").tolist() == [0, 0, math.inf, math.inf]
    with pytest.raises(ImpossiblePrefixError):
        model.next("ab")


def test_weights_are_read_as_a_categorical_reads_them():
    weights = ("a", 1 / 3), ("b", "2/3")
    assert Fixed(weights).next("") == Categorical({"a": 1, "b": 2})
    assert Fixed(weights).prob("ab") == Fraction(2, 9)


@pytest.mark.parametrize(
    ("weight", "cause"), [(-1, "negative"), (0, "none is positive"), (math.nan, "finite")]
)
def test_a_bad_row_is_refused(weight, cause):
    with pytest.raises(InputError, match=cause):
        Fixed((("a", weight),)).sample(1)


CHAIN = MarkovChain({"ab": {"a": 1}, "ba": {"a": 1, "b": 2}, "aa": {"b": 1}})
MACHINE = UnifilarMachine({0: {"a": (1, 0), "b": (1, 1)}, 1: {"b": (1, 0)}})
MEASURES = [CHAIN, MACHINE, Hidden(3), BlackSwan(2), SimpleMeasure("count(x) + 1", "ab")]


@pytest.mark.parametrize("model", [*MEASURES, Mixture(dict.fromkeys(MEASURES, 1))], ids=str)
@given(prefix=st.text("aabbc", max_size=8))
def test_the_predictor_of_every_measure_gives_its_probabilities(model, prefix):
    total = sum(log2 for _, log2, _ in model._follow(prefix))
    assert 2**total == pytest.approx(float(model.prob(prefix)))


def test_the_predictive_of_a_stateful_guess_allows_every_symbol():
    predictive = identify(Run("a" + "b" * 49), Listed([BlackSwan(1)])).predictive
    assert predictive.prob("ba") == Fraction(2, 102) / 4
