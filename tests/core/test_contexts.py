import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import _core
from pyident.prediction.factors import SHAPE
from tests.reference import contexts as reference

WIDTH = 4
SEQUENCE = st.lists(st.sampled_from([0, 0, 0, 1, 1, 2, 3]), min_size=1, max_size=25)


def random_factors(seed):
    return np.exp(np.random.default_rng(seed).normal(0, 0.4, SHAPE))


def laid_out(sequences):
    return np.concatenate(sequences).astype(np.int32), np.cumsum(list(map(len, sequences)))


def counted(sequences, times, ordered, width=WIDTH):
    counts = _core.ContextCounts(width, ordered, 0)
    return counts, counts.learn(*laid_out(sequences), np.array(times, float), 0, 1e12)


def assert_agrees(sequences, times, ordered, new, seed, width=WIDTH):
    factors, inertia = random_factors(seed), 1 + 5 * (seed % 3)
    reader = _core.ContextReader(counted(sequences, times, ordered, width)[0], factors, inertia)
    rows = reference.rows(sequences, times, factors.tolist(), inertia, width, ordered, new)
    for symbol, row in zip(new, rows, strict=True):
        assert reader.row() == pytest.approx(row, rel=1e-9, abs=0)
        assert math.fsum(reader.row()) == pytest.approx(1, abs=1e-13)
        assert reader.take(symbol) == pytest.approx(math.log2(row[symbol]), abs=1e-9)


@given(st.lists(st.tuples(SEQUENCE, st.sampled_from([1, 2, 70, 10**12])), min_size=1), SEQUENCE)
def test_strings_get_the_rows_of_the_definition(corpus, new):
    assert_agrees(*zip(*corpus, strict=True), False, new, len(new))


@settings(max_examples=15)
@given(st.lists(SEQUENCE, min_size=1, max_size=3), SEQUENCE)
def test_a_run_is_learned_as_the_definition_says(runs, new):
    assert_agrees(runs, [1] * len(runs), True, new[:10], len(new))


def test_contexts_stop_at_the_greatest_depth():
    period = [0, 1, 1, 0, 2]
    sequences = [period * 15 + [3] + period * 14, [0] * 70]
    for new in period * 15 + [3, 0], [0] * 68 + [1, 0]:
        assert_agrees(sequences, [1, 3], False, new, 0)
    assert_agrees([period * 15 + [3]], [1], True, period * 14, 1)


def test_many_symbols_and_old_contexts_reach_the_later_classes():
    symbols = np.random.default_rng(0).zipf(1.3, 3000) % 90
    assert_agrees([symbols.tolist()], [1], True, symbols[100:104].tolist(), 2, 90)


@given(st.lists(SEQUENCE, min_size=2, max_size=6), SEQUENCE)
def test_the_order_of_strings_does_not_matter(strings, new):
    def steps(sequences, times):
        reader = _core.ContextReader(counted(sequences, times, False)[0], random_factors(0), 1)
        return reader.log2_steps(*laid_out([new])).tolist()

    assert steps(strings, [2] * len(strings)) == steps(strings[::-1] * 2, [1] * 2 * len(strings))


@given(SEQUENCE, SEQUENCE, SEQUENCE)
def test_each_run_is_read_afresh(known, first, second):
    reader = _core.ContextReader(counted([known], [1], True)[0], random_factors(0), 1)
    alone = reader.log2_steps(*laid_out([second])).tolist()
    assert reader.log2_steps(*laid_out([first, second]))[len(first) :].tolist() == alone


def test_the_gradient_is_that_of_the_likelihood():
    random = np.random.default_rng(0)
    cases = counted([random.integers(3, size=300)], [1], True)[1]
    chosen, factors, direction = np.arange(len(cases)), random_factors(0), random.normal(size=SHAPE)
    up, down = (cases.fit(chosen, factors * np.exp(h * direction))[0] for h in (1e-6, -1e-6))
    assert len(cases) == 300
    assert cases.fit(chosen, factors)[1] @ direction.ravel() == pytest.approx((up - down) / 2e-6)


@pytest.mark.parametrize("ordered", [False, True])
def test_uniform_numbers_pick_symbols_in_proportion(ordered):
    counts = counted([[0, 1, 0, 2, 0, 1], [1, 1], [0, 0]], [1, 1, 1], ordered)[0]
    factors, picks = random_factors(3), []
    for uniform in (np.arange(1000) + 0.5) / 1000:
        reader = _core.ContextReader(counts, factors, 1)
        reader.take(0)
        row = reader.row()
        picks += reader.draw(np.array([uniform]), -1).tolist()
    assert np.bincount(picks, minlength=WIDTH) / 1000 == pytest.approx(row, abs=0.004)


def test_bad_arguments_are_refused():
    counts, cases = counted([[0, 1]], [1], True)
    reader = _core.ContextReader(counts, random_factors(0), 1)
    for problem, call in {
        "outside the alphabet": lambda: reader.log2_steps(*laid_out([[WIDTH]])),
        "do not divide": lambda: reader.log2_steps(np.zeros(2, np.int32), np.array([3])),
        "uniform number": lambda: reader.draw(np.array([1.0]), -1),
        "needs a factor": lambda: _core.ContextReader(counts, np.zeros(SHAPE), 1),
        "no such case": lambda: cases.fit(np.array([-1]), random_factors(0)),
        "needs a count": lambda: counted([[0], [1]], [1], True),
    }.items():
        with pytest.raises(ValueError, match=problem):
            call()
