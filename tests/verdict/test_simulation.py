"""The check that the simulations share can fail, and does so as often as it says."""

import bisect

import numpy as np
import pytest
from scipy import stats

from tests.verdict.simulation import assert_rare


def fails(events):
    try:
        assert_rare(events)
    except AssertionError:
        return True
    return False


def test_a_rate_of_a_fifth_fails():
    with pytest.raises(AssertionError, match=r"20 of 100 streams, .* at most 11"):
        assert_rare(i % 5 == 0 for i in range(100))
    samples = np.random.default_rng(0).random((200, 100)) < 0.2
    assert sum(map(fails, samples)) > 190


def test_it_fails_as_often_as_it_says():
    for n in [*range(100, 140), 200, 400, 1000]:
        least = bisect.bisect_left(range(n), True, key=lambda hits, n=n: fails(np.arange(n) < hits))
        chance = {rate: stats.binom.sf(least - 1, n, rate) for rate in (0.05, 0.15, 0.2)}
        assert chance[0.05] <= 0.01
        assert chance[0.15] >= 0.8
        assert chance[0.2] >= 0.98


@pytest.mark.parametrize("n", [0, 6, 99])
def test_too_few_streams_are_refused(n):
    with pytest.raises(ValueError, match="too few"):
        assert_rare([False] * n)
