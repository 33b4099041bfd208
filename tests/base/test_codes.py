import math
from fractions import Fraction
from itertools import combinations, islice, product

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyident import InputError
from pyident.coding import codes
from pyident.coding.labels import OpenSupports, alphabet_bits, label_bits, set_codes
from pyident.coding.rows import all_rows, row_prior
from pyident.coding.strings import rank, unrank
from pyident.data.outcomes import in_order
from pyident.support.information import logdiffexp, logsumexp
from pyident.support.rationals import as_fraction, ln, log2_ratio
from tests.reference import rows

LABELS = [*range(9), -1, -2, "", "a"]


def mass(lengths):
    return math.fsum(2.0**-bits for bits in lengths)


def test_the_prior_on_naturals_sums_to_one():
    assert sum(map(codes.natural_prior, range(99))) == 1 - Fraction(1, 100)


@pytest.mark.parametrize("alphabet", [1, 2, 3, 8, 26])
def test_the_prior_on_supports_sums_to_one(alphabet):
    sizes = range(1, alphabet + 1)
    assert sum(codes.support_prior(k, alphabet) * math.comb(alphabet, k) for k in sizes) == 1


@given(
    st.integers(2, 6),
    st.integers(6, 3000) | st.builds(lambda a, b: 8 * 2**a * 5**b, *[st.integers(0, 200)] * 2),
)
def test_the_prior_of_a_row_is_the_reference_one(size, denominator):
    assert codes.composition_prior(size, denominator) == rows.row_prior(denominator, size)


@pytest.mark.parametrize("size", [2, 3, 10])
def test_compositions_obey_kraft(size):
    total = math.fsum(
        codes.composition_prior(size, d) * math.comb(d - 1, size - 1) for d in range(size, 1100)
    )
    assert 0.95 < total <= 1


def test_positive_rationals_obey_kraft():
    values = {Fraction(a, d) for d in range(1, 20) for a in range(1, 12 * d)}
    assert 0.5 < math.fsum(map(codes.rational_prior, values)) <= 1


@pytest.mark.parametrize("alphabet", ["a", "ab", "abc", "abcdef"])
def test_the_list_of_rows_has_the_reference_prior(alphabet):
    for row in islice(all_rows(alphabet), 300):
        size = len(row._weights)
        support = rows.closed_supports(len(alphabet), size)[0][0]
        assert row_prior(row, len(alphabet)) == support * rows.row_prior(row._denominator, size)


@given(st.lists(st.floats(0, 40), min_size=1, max_size=4), st.floats(0, 40), st.floats(0, 1e4))
def test_pooling_adds_probabilities_and_unpooling_never_loses_any(costs, part, shift):
    marginal = logsumexp(cost + shift for cost in costs) - shift
    assert marginal == pytest.approx(-math.log2(mass(costs)), abs=1e-9)
    left = logdiffexp(logsumexp([marginal, part]), part)
    assert left <= marginal + 1e-9
    assert left > marginal - 1e-3 or marginal > part + 15


def test_labels_sets_and_alphabets_obey_kraft():
    labels = [*range(-300, 300), "", *map(chr, range(3000)), 0.5, (), (0,)]
    assert 0.7 < mass(map(label_bits, labels)) <= 1
    sets = [in_order(s) for size in range(1, 7) for s in combinations(LABELS, size)]
    assert 0.4 < mass(bits for s in sets for bits in set_codes(s)) <= 1
    assert mass(map(alphabet_bits, sets)) <= 1


@pytest.mark.parametrize("seen", [[0], [3], [0, 1], [2, 3], [1, 5], [0, 8], [-1, 0], ["a"]])
def test_the_bounds_on_open_supports_hold_for_every_set(seen):
    bounds, unseen = OpenSupports(seen), [x for x in LABELS if x not in seen]
    for added in range(len(unseen) + 1):
        sets = (in_order([*seen, *extras]) for extras in combinations(unseen, added))
        lengths = [bits for s in sets for bits in set_codes(s)]
        assert bounds.best[added] <= min(lengths) + 1e-9
        assert 2.0 ** -bounds.total[added] >= mass(lengths) * (1 - 1e-9)
    assert bounds.best[0] == pytest.approx(min(set_codes(seen)))


@pytest.mark.parametrize("seen", [[0], [5, 7], [2, 90]])
def test_the_bound_beyond_the_listed_supports_holds_for_long_intervals(seen):
    bounds = OpenSupports(seen)
    least = len(seen) + len(bounds.best)
    intervals = (
        1 + codes.bits(codes.natural_prior(first) * codes.natural_prior(size - 1))
        for first in range(seen[0] + 1)
        for size in range(max(least, seen[-1] + 1 - first), 600)
    )
    assert 0 < mass(intervals) <= 2.0**-bounds.beyond


@given(st.sets(st.integers(0, 9), min_size=1), st.integers(0, 12))
def test_extras_are_unseen_and_complete_an_interval_when_they_can(seen, count):
    support = sorted({*seen, *OpenSupports(sorted(seen)).extras(count)})
    assert len(support) == len(seen) + count
    assert (len(set_codes(support)) == 2) == (len(support) > max(seen) - min(seen))


@pytest.mark.parametrize("alphabet", ["a", "01", ["x", "10", 3]])
def test_strings_are_numbered_by_length_then_alphabetically(alphabet):
    strings = [s for length in range(5) for s in product(alphabet, repeat=length)]
    assert [rank(s, alphabet) for s in strings] == list(range(len(strings)))
    assert [unrank(i, alphabet) for i in range(len(strings))] == strings


@given(st.integers(0, 10**200))
def test_huge_numbers_survive_the_bijection(number):
    assert rank(unrank(number, "abc"), "abc") == number


def test_the_bijection_refuses_what_it_does_not_cover():
    for call in lambda: rank("c", "ab"), lambda: unrank(-1, "ab"), lambda: unrank(1, ""):
        with pytest.raises(InputError):
            call()


@given(st.integers(1, 10**400), st.integers(1, 10**400), st.integers(0, 3))
def test_logarithms_keep_their_digits(above, below, gap):
    with mpmath.workdps(900):
        for a, b in (above, below), (above % 10**200 + 1, above % 10**200 + 1 + gap):
            exact = mpmath.log(mpmath.mpf(a) / b)
            assert log2_ratio(a, b) == pytest.approx(float(exact / mpmath.ln2), rel=1e-14, abs=0)
            close = ln(Fraction(a, b), 40)
            assert abs(mpmath.mpf(close.numerator) / close.denominator - exact) < 1e-40


@given(st.fractions(0, 100, max_denominator=10**4))
def test_a_float_is_read_as_the_simple_fraction_that_it_rounds(value):
    assert as_fraction(float(value), "p") == as_fraction(str(value), "p") == value


@pytest.mark.parametrize("bad", ["x", "1/0", "1e99999999", "9" * 5000, math.nan, None, 1j])
def test_what_is_no_usable_number_is_refused_by_name(bad):
    with pytest.raises(InputError, match="the rate"):
        as_fraction(bad, "the rate")
