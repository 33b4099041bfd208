import itertools
import math
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Categorical, Draws, InputError, LimitError, RandomField, identify
from pyident.base.search import Budget
from pyident.coding import rows
from pyident.data.images import is_images
from pyident.families import RandomFields, RationalPmfs
from pyident.testing import check_model
from tests.families.soundness import BUDGETS, SLACK, check_bounds, entropy, kl_bits
from tests.reference import fields as reference

ratios = st.builds(Fraction, st.integers(1, 5), st.integers(1, 5))
EXTREME = st.sampled_from([Fraction(10**12), Fraction(1, 10**12)])
FAMILIES = [
    RandomFields("ab", shape=(2, 2)),
    RandomFields("ab", shape=(1, 3)),
    RandomFields("abc", shape=(2, 1)),
    RandomFields("abcd", shape=(1, 1)),
]


@settings(max_examples=30)
@given(
    st.sampled_from([((1, 1), 3), ((1, 4), 3), ((3, 1), 2), ((2, 3), 2), ((3, 2), 2), ((2, 2), 3)]),
    st.lists(st.integers(1, 4), min_size=3, max_size=3),
    ratios | EXTREME,
    ratios | EXTREME,
)
def test_the_transfer_matrix_agrees_with_listing_every_image(kind, weights, across, down):
    shape, size = kind
    colours = dict(zip("abc"[:size], weights, strict=False))
    field = RandomField(shape, colours, coupling=(across, down))
    expected = reference.probabilities(shape, colours, across, down)
    assert {image: field.prob(image) for image in field.outcomes()} == expected
    assert list(field.outcomes()) == sorted(expected)
    assert field.surprisal(list(expected)) == pytest.approx(
        [-math.log2(p) for p in expected.values()], abs=1e-9
    )
    assert {x for x, p in expected.items() if p >= 0.02} <= set(field._above(0.02)) <= set(expected)
    assert eval(repr(field)) == field


def test_a_field_keeps_the_contract_of_a_pmf():
    check_model(RandomField((2, 3), {"x": 2, ("y",): 1}, coupling=(3, "1/2")))
    check_model(RandomField((2, 2), {"x": 2, "y": 1, 3: 1}, coupling=("1/3", 2)))


def test_the_widest_grid_and_the_strongest_weights_do_not_overflow():
    field = RandomField((12, 12), {0: 1, 1: 10**12}, coupling=(10**12, Fraction(1, 10**12)))
    (image,) = field.sample(1, seed=0)
    assert all(len(set(row)) == 1 for row in image)
    assert -10 < field.log2prob([image]) <= 0


def test_equal_distributions_are_equal_and_foreign_images_impossible():
    assert RandomField((1, 9), coupling=(2, 5)) == RandomField((1, 9), coupling=2)
    assert RandomField((3, 3), "a", coupling=2) == Categorical({(("a",) * 3,) * 3: 1})
    field = RandomField((1, 2), coupling=3)
    assert field == Categorical({((a, b),): 1 + 2 * (a == b) for a in (0, 1) for b in (0, 1)})
    foreign = [((0, 2),), ((0,), (1,)), (0, 1), "01", ((0, 1), (0,))]
    assert [field.prob(x) for x in foreign] == [0] * 5
    assert field._log2([*foreign, ((1, 1),)]).tolist() == pytest.approx(
        [-math.inf] * 5 + [math.log2(3 / 8)]
    )


def test_a_drawing_shows_the_grid_and_keeps_text_as_text():
    field = RandomField((2, 3), ['"', "_"], coupling=(2, "1/3"))
    dot = field.to_dot()
    assert (dot.count('[label="2"]'), dot.count('[label="1/3"]')) == (4, 3)
    assert 'colours \\"=1/2' in dot
    assert r"\_" in RandomField((2, 2), {"_": 2, "a": 1})._repr_latex_()


@pytest.mark.parametrize(
    ("arguments", "error", "problem"),
    [
        ({"shape": 4}, InputError, "a pair of rows and columns"),
        ({"shape": (0, 4)}, InputError, "whole number from 1"),
        ({"shape": (13, 13)}, LimitError, "partition function"),
        ({"shape": (1000, 1000)}, LimitError, "pixels"),
        ({"shape": (1, 1), "colours": range(9)}, LimitError, "colours"),
        ({"shape": (2, 2), "coupling": 0}, InputError, "positive"),
        ({"shape": (2, 2), "coupling": (1, 2, 3)}, InputError, "pair"),
        ({"shape": (2, 2), "coupling": 10**13}, LimitError, "1,000,000,000,000"),
    ],
)
def test_a_bad_field_is_refused(arguments, error, problem):
    with pytest.raises(error, match=problem):
        RandomField(**arguments)


def test_the_list_misses_no_short_field():
    family, simple = RandomFields("ab"), [1, 2, "1/2", 3]
    listed = set(itertools.islice(family, 1500))
    shapes = [(1, 1), (1, 2), (3, 1), (2, 2), (2, 3)]
    short = set()
    for shape, weight, *coupling in itertools.product(shapes, [0, *simple], simple, simple):
        field = RandomField(shape, {"a": 1, "b": weight}, coupling=coupling)
        short.update([field] * (family.bits(field) < 14))
    assert len(short) > 30
    assert short <= listed
    assert len(list(RandomFields("a", shape=(2, 2)))) == 1
    assert RandomFields("ab", shape=(2, 2)).bits(RandomField((2, 3), "ab")) == math.inf
    assert family.bits(RandomField((2, 2), "ac")) == math.inf


@cache
def listed(family):
    members = list(itertools.islice(family, 500))
    images = sorted({image for member in members for image in member.outcomes()})
    logs = np.array([member._log2(images) for member in members])
    return members, np.array([family.bits(member) for member in members]), images, logs


@settings(max_examples=30)
@given(st.sampled_from(FAMILIES), st.sampled_from(BUDGETS), st.booleans(), st.data())
def test_the_search_bounds_every_listed_field(family, budget, is_open, data):
    members, bits, images, logs = listed(family)
    truth = members[data.draw(st.integers(0, 499))]
    drawn = st.builds(truth.sample, st.sampled_from([1, 5, 60, 2000]), seed=st.integers(0, 9))
    counts = Counter(data.draw(drawn | st.lists(st.sampled_from(images), min_size=1, max_size=9)))
    if is_open:
        family = RandomFields()
        bits = np.array([family.bits(member) for member in members])
    draws = Draws(counts)
    result = family._search(draws, budget)
    divergences = -logs[:, [images.index(x) for x in counts]] @ np.array(list(counts.values()))
    divergences -= entropy(counts.values())
    check_bounds(result, budget, members, bits + divergences, divergences)
    for model, cost, *_ in result.candidates:
        assert cost == pytest.approx(family.bits(model) + kl_bits(model, draws), abs=SLACK)
    if not is_open and budget.effort == 1 and len(family._colours) == 2:
        assert result.floor >= result.cost - SLACK


def check_one_pixel(heads, tails):
    draws = Draws({(("a",),): heads, (("b",),): tails})
    result = RandomFields("ab", shape=(1, 1))._search(draws, Budget())
    best = RationalPmfs(draws.counts)._search(draws, Budget()).cost
    coins = rows.evidence([heads, tails], rows.subsets(2, 2), best, 1)
    assert result.floor - SLACK <= best or result.cost == pytest.approx(best)
    assert coins.least - 2 < result.evidence <= coins.most + SLACK


@pytest.mark.parametrize(("heads", "tails"), [(1, 1), (3, 40), (5474, 1850), (51_234, 48_766)])
def test_fields_of_one_pixel_have_the_evidence_of_coins(heads, tails):
    check_one_pixel(heads, tails)


@pytest.mark.deep
@settings(max_examples=20)
@given(st.integers(1, 10**5), st.integers(1, 10**5))
def test_fields_of_one_pixel_have_the_evidence_of_coins_for_any_counts(heads, tails):
    check_one_pixel(heads, tails)


@pytest.mark.parametrize(
    ("colours", "coupling"),
    [
        ((1, 1), 2),
        ((1, 1), "2/3"),
        ((1, 1), (2, "3/2")),
        ((2, 3), "5/3"),
        ((7, 5), ("1/3", "5/2")),
        ((3, 1), (1, "4/3")),
        ((1, 2), 1),
    ],
)
def test_an_ising_field_is_recovered_exactly(colours, coupling):
    field = RandomField((4, 4), dict(zip((-1, 1), colours, strict=True)), coupling=coupling)
    result = RandomFields([-1, 1])._search(
        Draws(field.sample(5000, seed=1)), Budget(keep=1, weigh=False)
    )
    assert result.candidates[0].model == field
    assert result.floor > result.cost


def test_a_wide_potts_field_is_recovered_with_little_effort():
    field = RandomField((4, 7), {0: 1, 1: 2, 2: 1}, coupling=(2, "1/2"))
    result = RandomFields()._search(Draws(field.sample(2000, seed=1)), Budget(effort=0.02))
    assert result.candidates[0].model == field


def test_the_verdict_supports_a_field_and_refutes_what_is_none():
    field = RandomField((3, 3), coupling=(2, 3))
    verdict = identify(field.sample(20_000, seed=1), RandomFields([0, 1]))
    assert (verdict.model, verdict.status) == (field, "supported")
    even = {x: 50 for x in RandomField((2, 3)).outcomes() if sum(map(sum, x)) % 2 == 0}
    assert identify(even, RandomFields()).status == "refuted"


@pytest.mark.parametrize("outcome", [((0, 1) * 10,) * 20, (tuple(range(9)),), (0, 1), "ab", ((),)])
def test_what_no_field_can_give_leaves_a_union_to_the_others(outcome):
    family = RandomFields() | RationalPmfs()
    assert family.search({outcome: 9})[0] == Categorical({outcome: 1})
    with pytest.raises(LimitError) if is_images([outcome]) else nullcontext():
        assert RandomFields().search({outcome: 9}) == []


def test_images_are_tuples_of_rows_of_one_shape():
    assert is_images([((0, 1), (1, 1)), (("a", 0), (0, 0))])
    others = [], [(0, 1)], [()], [((0,), (0, 1))], [((0,),), ((0,), (0,))], [((0,),), "a"]
    assert not any(map(is_images, others))
