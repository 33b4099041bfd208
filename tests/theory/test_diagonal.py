import itertools
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Categorical, InputError, LimitError, MarkovChain, Pmf, Poisson, check
from pyident.families import CoListed, MarkovChains, RationalPmfs
from pyident.testing import check_model
from pyident.testing.strategies import measures, pmfs
from pyident.theory import DiagonalMeasure, DiagonalPmf


class Rough(Pmf):
    """Uses all the error that it is allowed."""

    def __init__(self, pmf, sign):
        self.pmf, self.sign = pmf, sign

    def approx(self, x, eps):
        return self.pmf.prob(x) + self.sign * eps


class Endless(Pmf):
    def approx_steps(self, x, eps):
        while True:
            yield


@given(st.lists(st.none() | pmfs(range(10), max_weight=9), max_size=5), st.sampled_from([-1, 0, 1]))
def test_the_pmf_is_positive_and_far_from_every_listed_one(listed, sign):
    outside = DiagonalPmf([pmf and Rough(pmf, sign) for pmf in listed])
    for step, pmf in enumerate(listed, 1):
        if pmf:
            x = outside.witness(step)
            assert abs(outside.prob(x) - pmf.prob(x)) >= Fraction(3, 16) / 2**step
    masses = [outside.prob(x) for x in range(16)]
    assert min(masses) > 0
    assert sum(masses) == 1 - Fraction(1, 2**8)


@settings(max_examples=30)
@given(st.data(), st.sampled_from(["ab", "abc"]))
def test_the_measure_is_positive_and_far_from_every_listed_one(data, alphabet):
    listed = data.draw(st.lists(st.none() | measures(alphabet), max_size=4))
    outside = DiagonalMeasure(listed, alphabet=alphabet)
    for step, measure in enumerate(listed, 1):
        if measure:
            x = outside.witness(step)
            assert abs(outside.prob(x) - measure.prob(x)) >= Fraction(3, 16) / len(alphabet) ** step
    masses = [outside.prob(x) for x in itertools.product(alphabet, repeat=4)]
    assert min(masses) > 0
    assert sum(masses) == 1


@pytest.mark.parametrize("kind", [DiagonalPmf, DiagonalMeasure])
def test_adding_the_diagonal_to_the_list_leaves_another_outside(kind):
    listed = []
    for _ in range(6):
        outside = kind(listed)
        for step, earlier in enumerate(listed, 1):
            assert outside.prob(outside.witness(step)) != earlier.prob(outside.witness(step))
        listed.append(outside)


def test_they_keep_the_contract():
    check_model(DiagonalPmf(lambda: map(Poisson, itertools.count(1))))
    check_model(DiagonalMeasure(MarkovChains("ab", order=1)))


def test_it_is_total_on_lists_that_stall_or_hold_a_bad_candidate():
    assert DiagonalPmf(lambda: itertools.repeat(None)).prob(4) == Fraction(1, 16)
    listed = CoListed([Endless(), Categorical({2: 1})], [None] * 50 + [1])
    assert [DiagonalPmf(listed).prob(x) for x in (0, 2)] == [Fraction(1, 4), Fraction(1, 16)]
    assert DiagonalMeasure(listed).prob("ba") == Fraction(1, 4)


def test_far_outcomes_and_bad_input():
    outside = DiagonalPmf(RationalPmfs([0, 1]))
    assert outside.approx(10**30, Fraction(1, 10**9)) == outside.prob(-1) == outside.prob("a") == 0
    with pytest.raises(LimitError, match="step"):
        outside.prob(10**30)
    with pytest.raises(InputError, match="DiagonalMeasure"):
        DiagonalPmf([MarkovChain({0: {0: 1}})]).prob(0)
    with pytest.raises(InputError, match="two symbols"):
        DiagonalMeasure([], alphabet="a")
    with pytest.raises(InputError, match="starts a generator"):
        DiagonalPmf(iter([]))


def test_a_check_of_the_diagonal_measure_names_the_state_past_the_branches():
    assert check(DiagonalMeasure([]), "b" * 40).worst[0].context == ("past",)
