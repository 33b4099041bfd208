"""The best rows and the total evidence, against a listing of the rows."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pyident import _core
from tests.reference import rows

# The largest denominator listed, for each size of support.
LISTED = {1: 1, 2: 70, 3: 26, 4: 16, 5: 14}
SLACK = 1e-7


class Case(NamedTuple):
    counts: list
    priors: list  # for 0, 1, ... unseen outcomes: of the likeliest support, and of them all
    named: int
    stated: int  # the kernel is told only the sum of the later priors
    alphabet: int | None = None

    def supports(self):
        if self.alphabet:
            return _core.Supports.within(self.alphabet, len(self.counts))
        best, total = np.log2(self.priors[: self.stated]).T
        beyond = sum(total for _, total in self.priors[self.stated :])
        return _core.Supports(best, total, math.log2(beyond) if beyond else -math.inf, self.named)

    def listing(self):
        for unseen in range(len(self.priors)):
            size = len(self.counts) + unseen
            yield from ((unseen, weights) for weights in rows.rows_up_to(LISTED[size], size))


def closed(counts, alphabet):
    priors = rows.closed_supports(alphabet, len(counts))
    return Case(counts, priors, alphabet, len(priors), alphabet)


@st.composite
def cases(draw):
    count = draw(
        st.sampled_from(
            [st.integers(1, 6), st.integers(1, 300), st.integers(1, 10**4), st.floats(0.01, 4)]
        )
    )
    counts = draw(st.lists(count, min_size=1, max_size=4))
    spare = draw(st.integers(0, min(5 - len(counts), 3)))
    if draw(st.booleans()):
        return closed(counts, len(counts) + spare)
    totals = [2.0 ** -draw(st.integers(2, 12)) for _ in range(spare + 1)]
    priors = [(totals[0], totals[0]), *((t / draw(st.integers(1, 9)), t) for t in totals[1:])]
    return Case(counts, priors, draw(st.integers(0, spare)), draw(st.integers(1, spare + 1)))


def check_best(counts, priors, found, floor, listed, keep):
    costs = [cost for _, cost in found]
    assert costs == sorted(costs)
    assert 0 < len({tuple(weights) for weights, _ in found}) == len(found) <= keep
    for weights, cost in found:
        assert min(weights) > 0
        assert math.gcd(*weights) == 1
        prior = priors[len(weights) - len(counts)][0]
        expected = rows.cost(counts, weights, prior, rows.precise_kl_bits)
        assert cost == pytest.approx(expected, rel=1e-12, abs=1e-9 + 1e-14 * math.sqrt(sum(counts)))
        listed.pop(tuple(weights), None)
    assert floor <= min(listed.values(), default=math.inf) + SLACK


@given(cases(), st.integers(1, 10), st.sampled_from([0, 3, 30, 4096]))
@example(closed([5], 1), 3, 4096)
@example(closed([7, 7, 7, 7], 4), 2, 4096)
def test_no_row_left_out_is_below_the_floor(case, keep, steps):
    found, floor = _core.best_rows(case.counts, case.supports(), keep, steps)
    listed = {w: rows.cost(case.counts, w, case.priors[j][0]) for j, w in case.listing()}
    check_best(case.counts, case.priors, found, floor, listed, keep)
    assert max(len(weights) for weights, _ in found) <= len(case.counts) + case.named
    if case.alphabet and steps == 4096:
        assert floor >= found[-1][1] - SLACK


@settings(max_examples=80)
@given(cases())
@example(closed([0.5, 0.5], 2))
@example(closed([0.25], 2))
@example(closed([1, 1, 1], 4))
def test_the_evidence_lies_between_its_bounds(case):
    costs = [(j, rows.cost(case.counts, w, case.priors[j][1])) for j, w in case.listing()]
    listed = rows.log2_mass(cost for _, cost in costs)
    seen = rows.log2_mass(cost for unseen, cost in costs if unseen == 0)
    sizes = range(len(case.counts), len(case.counts) + len(case.priors))
    rest = sum(
        t * rows.prior_past(LISTED[m], m) for m, (_, t) in zip(sizes, case.priors, strict=True)
    )
    supports, best = case.supports(), min(cost for _, cost in costs)
    found = [
        _core.row_evidence(case.counts, supports, bits, work)
        for bits in (best, math.inf)
        for work in (0, 60, 300, 2000, 10_000, 100_000)
    ]
    lows, highs, highs_seen = np.array(found).T
    assert max(listed, lows.max()) <= highs.min() + SLACK
    assert lows.max() <= math.log2(2**listed + rest) + SLACK
    assert seen <= highs_seen.min() + SLACK
    assert np.all(highs_seen <= highs + SLACK)


def test_one_draw_has_half_the_prior_of_the_rows():
    """Only rows in lowest terms count, so their priors sum to less than 1."""
    listed = 1 / 4 + sum(float(rows.row_prior(sum(w), 2)) for w in rows.rows_up_to(70, 2)) / 4
    low, high, _ = _core.row_evidence([1], _core.Supports.within(2, 1), math.inf, 100_000)
    assert listed <= 2**low <= 2**high <= listed + rows.prior_past(70, 2) / 4


@st.composite
def large_counts(draw):
    """Near a ratio whose denominator is at most 600."""
    weights = draw(st.lists(st.integers(1, 4) | st.integers(1, 200), min_size=2, max_size=3))
    scale = round(10 ** draw(st.floats(2, 12)))
    return [scale * w + round(draw(st.floats(-4, 4)) * math.sqrt(scale * w)) for w in weights]


@given(large_counts(), st.sampled_from([20, 4096]))
def test_the_sieve_drops_no_row_that_matters(counts, steps):
    case = closed(counts, len(counts))
    listed = {w: rows.cost(counts, w, 1 / 2) for w in rows.rows_near(counts, 1000)}
    mass = rows.log2_mass(listed.values())
    found, floor = _core.best_rows(counts, case.supports(), 8, steps)
    check_best(counts, case.priors, found, floor, listed, 8)
    for bits in found[0][1], math.inf:
        for work in 500, 5000, 50_000:
            assert mass <= _core.row_evidence(counts, case.supports(), bits, work)[1] + SLACK


@settings(max_examples=25)
@given(st.lists(st.integers(1, 3) | st.integers(1, 60), min_size=9, max_size=11), st.integers(0, 1))
def test_wide_rows(counts, spare):
    case = closed(counts, len(counts) + spare)
    listed, costs = {}, []
    for size, (one, total) in enumerate(case.priors, len(counts)):
        for weights in rows.rows_up_to(size + 4, size):
            listed[weights] = rows.cost(counts, weights, one)
            costs.append(rows.cost(counts, weights, total))
    found, floor = _core.best_rows(counts, case.supports(), 8, 4096)
    check_best(counts, case.priors, found, floor, listed, 8)
    bounds = [_core.row_evidence(counts, case.supports(), found[0][1], 4**k) for k in range(4, 10)]
    lows, highs, _ = np.array(bounds).T
    assert max(rows.log2_mass(costs), lows.max()) <= highs.min() + SLACK


@pytest.mark.parametrize("counts", [[], [0, 1], [-1], [5e-324], [math.nan], [math.inf]])
def test_counts_must_be_positive(counts):
    supports = _core.Supports.within(2, 2)
    with pytest.raises(ValueError, match="count"):
        _core.best_rows(counts, supports, 1, 1)
    with pytest.raises(ValueError, match="count"):
        _core.row_evidence(counts, supports, 0, 1)
