"""Decimals that nearly sum to 1 are scaled, with a warning."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from pyident import (
    Automaton,
    Categorical,
    ContextTree,
    Grammar,
    InputError,
    MarkovChain,
    Mixture,
    Poisson,
    RandomField,
    UnifilarMachine,
    load,
)
from pyident.families import Listed

EVEN = {"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "A")}}


@pytest.mark.parametrize(
    "make",
    [
        lambda a, b: Categorical({"a": a, "b": b}),
        lambda a, b: Categorical({"a": str(a), "b": Decimal(str(b))}),
        lambda a, b: MarkovChain({"a": {"a": a, "b": b}, "b": {"a": 1}}),
        lambda a, b: MarkovChain({"a": {"b": 1}, "b": {"a": 1}}, initial={"a": a, "b": b}),
        lambda a, b: ContextTree({"": {"a": a, "b": b}}),
        lambda a, b: Automaton({0: {"a": (a, 0), None: b}}),
        lambda a, b: UnifilarMachine(EVEN, initial={"A": a, "B": b}),
        lambda a, b: Grammar({"S": {"a S": a, "b": b}}),
        lambda a, b: RandomField((2, 2), {0: a, 1: b}),
        lambda a, b: Mixture({Poisson(1): a, Poisson(2): b}),
        lambda a, b: Listed([Poisson(1), Poisson(2)], prior=[a, b]).bits(Poisson(1)),
    ],
)
def test_a_slip_is_scaled_with_one_warning_at_the_users_line(make):
    with pytest.warns(UserWarning, match=r"sum to 1\.1, not to 1") as caught:
        slipped = make(0.5, 0.6)
    assert [warning.filename for warning in caught] == [__file__]
    assert slipped == make(5, 6)


@pytest.mark.parametrize(
    "weights",
    [
        [0.1] * 10,
        np.full(3, 1 / 3, np.float32),
        [Fraction(1, 2), "3/5"],
        [1, 0.1],
        [0.1, 0.2],
        [2.5, 1.5],
    ],
)
def test_ratios_and_rounding_are_no_slip(weights, recwarn):
    Categorical(dict(enumerate(weights)))
    assert not recwarn


@pytest.mark.parametrize("model", [Categorical({0: 1, 1: 2}), Automaton({0: {0: (1, 0), None: 2}})])
def test_a_file_is_refused_without_a_warning(model, tmp_path):
    model.save(path := tmp_path / "model.json")
    path.write_text(path.read_text().replace("2/3", "0.7"))
    with pytest.raises(InputError, match="do not sum to 1"):
        load(path)
