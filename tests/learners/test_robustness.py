"""Bad input, errors and interrupts in mid-stream, and memory."""

import itertools
import math
import pickle
import sys
import tracemalloc
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from pyident import (
    Draws,
    FrequencyLearner,
    InputError,
    KolmogorovSmirnovLearner,
    LimitError,
    MarkovLearner,
    MdlLearner,
    Pmf,
    RelativeFrequencyLearner,
    Run,
    TypicalityLearner,
)
from pyident.families import CoListed, CountLaws, Listed, MarkovChains, RationalPmfs
from pyident.learners import candidates
from pyident.support import limits
from tests.learners.feeding import BareBirthDeath, Sloppy, Slow, fed, row

COINS = RationalPmfs([0, 1])
STREAM = row(2, 5).sample(400, seed=0)
BOUNDED = {
    "frequency": lambda: FrequencyLearner(COINS),
    "markov": lambda: MarkovLearner(MarkovChains([0, 1])),
    "mdl": lambda: MdlLearner(COINS),
    "mdl of chains": lambda: MdlLearner(MarkovChains([0, 1], order=1)),
    "kolmogorov-smirnov": lambda: KolmogorovSmirnovLearner(COINS),
}
DECLARED = {**BOUNDED, "relative": lambda: RelativeFrequencyLearner(COINS)}
declared = pytest.mark.parametrize("make", DECLARED.values(), ids=DECLARED)


def assert_refuses(match, call, *arguments, **options):
    with pytest.raises(InputError, match=match) as caught:
        call(*arguments, **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("kind", [FrequencyLearner, MdlLearner, KolmogorovSmirnovLearner])
def test_an_open_family_or_no_family_is_refused(kind):
    assert_refuses("declare its alphabet", kind, RationalPmfs())
    assert_refuses("declare its alphabet", kind, CountLaws() | RationalPmfs())
    assert_refuses("expected a family", kind, [row(1, 1)])


def test_a_family_of_the_wrong_kind_is_refused():
    assert_refuses("declare its alphabet", MarkovLearner, MarkovChains())
    assert_refuses("declare its alphabet", MdlLearner, MarkovChains())
    assert_refuses("independent draws", FrequencyLearner, MarkovChains("ab"))
    assert_refuses("order 2", MarkovLearner, MarkovChains("ab", order=2), order=1)
    assert_refuses("order", MarkovLearner, MarkovChains("ab"), order=-1)
    assert_refuses("effort", MdlLearner, COINS, effort=0)


@declared
def test_what_is_no_stream_is_refused(make):
    learner = make()
    for table in {0: 3}, Counter([0, 1]), Draws({0: 3}), {0, 1}, pd.Series([1, 1]).value_counts():
        assert_refuses("table of counts", learner.observe_many, table)
    for single in 1, None, np.array(1):
        assert_refuses("expected a sequence", learner.observe_many, single)
    for bad, cause in (2, "2 is not in"), (math.nan, "NaN"), (None, "missing"), ({}, "hashable"):
        assert_refuses(cause, learner.observe, bad)
    assert learner.n == 0


@declared
@pytest.mark.parametrize(("bad", "cause"), [(7, "7 is not in"), (math.nan, "NaN")])
@pytest.mark.parametrize("form", [list, np.array, iter])
def test_what_comes_before_a_bad_observation_counts(make, bad, cause, form):
    learner = make()
    assert_refuses(cause, learner.observe_many, form([*STREAM[:37], bad, *STREAM[37:]]))
    assert learner.n == 37
    learner.observe_many(STREAM[37:80])
    assert learner.changes == fed(make(), STREAM[:80], ()).changes


@pytest.mark.parametrize("form", [Draws, Run, pd.Series, tuple, lambda x: np.array(x, float)])
def test_other_forms_of_a_stream(form):
    learner = FrequencyLearner(COINS)
    learner.observe_many(form(STREAM))
    assert learner.changes == fed(FrequencyLearner(COINS), STREAM, ()).changes


def test_a_stream_of_many_chunks_is_read_whole_and_left_as_it_was():
    stream = np.random.default_rng(0).integers(0, 2, 100_000, np.int32)
    stream[0], learner = 1, RelativeFrequencyLearner(COINS)
    ones = int(stream.sum())
    learner.observe_many(stream)
    assert learner.guess.prob(1) == Fraction(ones, 100_000)
    assert stream.sum() == ones


def test_measurements_are_refused_early():
    learner = FrequencyLearner(CountLaws())
    assert_refuses("continuous", learner.observe_many, np.random.default_rng(0).random(10_000))
    assert learner.n < 100


def test_too_many_states(monkeypatch):
    monkeypatch.setattr(limits, "STATES", 10)
    learner = MarkovLearner(Listed([row(1, 1)]))
    with pytest.raises(LimitError, match="too many states"):
        learner.observe_many(range(100))
    assert learner.n == 10


@pytest.mark.parametrize("family", [RationalPmfs(range(6)), CountLaws()], ids=["blocks", "models"])
def test_a_truth_that_is_not_listed_meets_a_limit(family, monkeypatch):
    monkeypatch.setattr(limits, "CANDIDATES", 300)
    monkeypatch.setattr(candidates, "_ONE_BY_ONE", 300)
    learner = FrequencyLearner(family)
    with pytest.raises(LimitError, match="may not be listed"):
        learner.observe_many(row(31, 1, 1, 1, 17, 9).sample(50_000, seed=0))
    assert 300 < learner.n < 50_000


@declared
@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_nothing_that_a_failing_source_gave_is_lost(make, error):
    def source():
        yield from STREAM[:70]
        raise error

    learner = make()
    with pytest.raises(error):
        learner.observe_many(source())
    assert learner.n == 70
    assert learner.changes == fed(make(), STREAM[:70], ()).changes


@pytest.mark.parametrize("kind", [FrequencyLearner, MarkovLearner, MdlLearner])
def test_an_error_in_a_list_or_a_model_loses_nothing(kind):
    calls, failing = itertools.count(), set()

    def tick():
        if (call := next(calls)) in failing:
            raise RuntimeError(call)

    class Flaky(Pmf):
        def __init__(self, *weights):
            self.weights = weights

        def approx(self, x, eps):
            tick()
            return Sloppy(self.weights).approx(x, eps)

    def models():
        for weights in (9, 1), (1, 1), (1, 9), (2, 5):
            tick()
            yield Flaky(*weights)

    whole, learner = fed(kind(Listed(models)), STREAM, ()), kind(Listed(models))
    start, errors = next(calls), 0
    failing.update(start + k for k in (1, 3, 11, 20, 34, 50))
    while True:
        try:
            learner.observe_many(STREAM[learner.n :])
            break
        except RuntimeError:
            errors += 1
    assert errors == len(failing)
    assert [(n, m and m.weights) for n, m in learner.changes] == [
        (n, m and m.weights) for n, m in whole.changes
    ]


class Plain(Pmf):
    """It has no ==, and the list makes a new one each time that it is run."""

    def approx(self, x, eps):
        return Sloppy((2, 5)).approx(x, eps)


def plain():
    yield Plain()
    yield row(1, 1)


@pytest.mark.parametrize("kind", [FrequencyLearner, MarkovLearner, MdlLearner])
def test_a_model_made_anew_is_no_change_of_mind(kind):
    learner = fed(kind(Listed(plain)), [0, 1, 1, 1] * 50, [(20, "list", True)] * 5)
    assert sum(isinstance(model, Plain) for _, model in learner.changes) == 1


def interrupted_at(line, call):
    """Raises KeyboardInterrupt, as Ctrl-C could, at the learner's given line. True if it did."""
    lines = itertools.count()

    def on_line(frame, event, _):
        if event == "line" and next(lines) == line:
            raise KeyboardInterrupt
        return on_line

    def on_call(frame, *_):
        return on_line if frame.f_globals["__name__"].startswith("pyident.learners") else None

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(before)
    return False


INTERRUPTED = {
    **DECLARED,
    "slow": lambda: FrequencyLearner(CoListed([Slow((9, 1), 2), Sloppy((2, 5))], [None])),
    "typicality": lambda: TypicalityLearner(Listed([row(9, 1), row(2, 5)])),
    "measures": lambda: MdlLearner(Listed([BareBirthDeath(Fraction(1, 3)), row(1, 1), row(2, 5)])),
}


@pytest.mark.parametrize("make", INTERRUPTED.values(), ids=INTERRUPTED)
def test_an_interrupt_at_any_line_loses_nothing(make):
    whole, interrupts = fed(make(), STREAM, ()), 0
    for stride in 1, 7, 31:
        learner = make()

        def resume(learner=learner):
            learner.observe_many(STREAM[learner.n :])

        for line in itertools.count(0, stride):
            if line > 150 * stride or not interrupted_at(line, resume):
                break
            interrupts += 1
        resume()
        assert learner.n == len(STREAM)
        assert learner.changes == whole.changes
    assert interrupts > 3


@pytest.mark.parametrize("make", BOUNDED.values(), ids=BOUNDED)
def test_memory_does_not_grow_with_the_stream(make):
    stream, learner = np.random.default_rng(0).integers(0, 2, 10**6), make()
    learner.observe_many(stream[:100_000])
    size = len(pickle.dumps(learner))
    tracemalloc.start()
    try:
        learner.observe_many(stream[100_000:])
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 100_000
    assert peak < 600_000
    assert len(pickle.dumps(learner)) < size + 1000
