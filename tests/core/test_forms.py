import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyident import _core
from tests.reference import forms

kappas = st.sampled_from([1, 4, 100, 1e4, 1e9])
tables = st.integers(2, 4).flatmap(
    lambda width: st.lists(
        st.lists(st.integers(0, 40), min_size=width, max_size=width).filter(any),
        min_size=1,
        max_size=4,
    )
)


@given(st.floats(1e-9, 1e12), st.integers(0, 300))
def test_the_rising_ratio_and_its_slope(balls, count):
    rising = math.fsum(math.log1p(i / balls) for i in range(count))
    assert _core.ln_rising_ratio(balls, count) == pytest.approx(rising, rel=1e-9, abs=1e-12)
    assert _core.pseudo_count(balls, count) == pytest.approx(
        forms.pseudo_count(balls, count), rel=1e-9
    )


@given(
    st.lists(st.tuples(st.integers(1, 60), st.floats(1e-6, 0.2)), min_size=1, max_size=5), kappas
)
def test_the_ratio_of_an_urn(cells, kappa):
    counts, p = zip(*cells, strict=True)
    found = _core.ln_urn_ratios(counts, np.log([p]), [kappa])
    assert found.item() == pytest.approx(forms.ln_ratio(counts, p, kappa), abs=1e-6)


def least(rows, kappa, rounds):
    table = np.array(rows)[:, np.any(rows, axis=0)]
    ends = np.count_nonzero(table, axis=1).cumsum()
    return _core.ln_least_urn_ratio(
        table[table > 0], table.nonzero()[1], ends, [len(ends)], kappa, rounds
    )


@given(tables, kappas)
def test_the_least_ratio_of_rows_is_certified(rows, kappa):
    low, high = least(rows, kappa, 60)
    reached = forms.least_ln_ratio(rows, kappa)
    assert high - 1e-5 <= low <= high <= reached + 1e-6
    assert high >= reached - 0.01
    # Stopped early, the bounds still hold.
    early = least(rows, kappa, 1)
    assert early[0] - 1e-6 <= high <= early[1] + 1e-6


def test_the_least_ratio_keeps_its_digits_at_huge_counts():
    rows = np.array([[3e13 + 2e7, 7e13 - 2e7], [3e13 - 2e7, 7e13 + 2e7]])
    low, high = least(rows, 1e13, 60)
    chi_squared = 2 * 2e7**2 / (1e14 * 0.21)
    assert high == pytest.approx(chi_squared / 2 * 10 / 11 - math.log(11), abs=0.05)
    assert low > high - 0.5
