import math
import pickle
from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyident import Corpus, Draws, InputError, LimitError, Run
from pyident.data.transitions import transitions
from pyident.support import limits

numbers = st.lists(st.integers(0, 100), min_size=1, max_size=30)
outcomes = st.sampled_from(
    [-1, 0, 10**30, Fraction(1, 3), "", "0", "é", b"0", (), (0, "a"), ("a", (0,))]
)
several_runs = st.lists(st.text("abc", min_size=1, max_size=9), min_size=1, max_size=4)


@given(numbers)
def test_every_container_gives_the_same_plain_counts(values):
    arrays = [np.array(values, kind) for kind in ("i1", "u1", ">i4", "u8", "f4", "g", "O")]
    series = [pd.Series(values, dtype=kind) for kind in ("int64", "Int64", "float", "category")]
    others = [iter(values), np.repeat(values, 2)[::-2], Counter(values), map(Decimal, values)]
    for container in values, *arrays, *series, *others:
        counts = Draws(container).counts
        assert list(counts.items()) == sorted(Counter(values).items())
        assert {type(x) for x in [*counts, *counts.values()]} == {int}


@given(st.lists(outcomes, min_size=1, max_size=12), st.randoms(use_true_random=False))
def test_draws_ignore_order_and_zero_counts(values, random):
    draws, shuffled = Draws(values), Draws(random.sample(values, len(values)))
    padded = Draws({**Counter(values), "never": 0})
    assert (draws.n, draws.counts) == (len(values), Counter(values))
    assert list(draws.counts) == list(shuffled.counts)
    assert len({draws, shuffled, padded, pickle.loads(pickle.dumps(draws))}) == 1
    assert padded.counts["never"] == 0
    assert draws != Draws([*values, values[0]])


def test_rows_are_joint_outcomes():
    expected = {(1, 2): 2, (3, 4): 1}
    rows = [[1, 2], [3, 4], [1, 2]]
    for container in rows, np.array(rows), pd.DataFrame(rows):
        assert Draws(container).counts == expected


def test_value_counts_are_counts():
    for values in list("aab"), [7, 7, 2]:
        counts = pd.Series(values).value_counts()
        assert Draws(counts) == Draws(counts.astype(float)) == Draws(values)


def test_decimals_that_repeat_are_outcomes():
    assert Draws([0.5, 1.5, Decimal("0.5"), 1.5, 2.0]).counts == {0.5: 2, 1.5: 2, 2: 1}


def nested(depth):
    return [nested(depth - 1)] if depth else 0


BAD = [
    ([], "empty"),
    ("", "empty"),
    ({"a": 0}, "empty"),
    (np.array([], int), "empty"),
    ({"a": -1}, "negative"),
    ({"a": -(10**5000)}, "negative"),
    ({"a\nb": 1.5}, "fractional"),
    ({"a": Fraction(1, 2)}, "fractional"),
    ({"a": math.nan}, "not a finite"),
    ({"a": math.inf}, "not a finite"),
    ({"a": Decimal("sNaN")}, "not a finite"),
    ({"a": "3"}, "not a number"),
    ({"a": True}, "not a number"),
    ({"a": 10**15, "b": 1}, "too many observations"),
    ({"a": Decimal("1e999999")}, "too many observations"),
    ([1, math.nan], "NaN"),
    ([Decimal("NaN")], "NaN"),
    (np.array([math.nan], np.longdouble), "NaN"),
    ([(1, math.inf)], "infinity"),
    ([None], "missing"),
    ([pd.NA], "missing"),
    ([pd.NaT], "missing"),
    (np.ma.array([1, 2], mask=[0, 1]), "missing"),
    (np.linspace(0, 1, 50), "continuous"),
    ([Decimal(i) / 7 for i in range(99)], "continuous"),
    ([{"a": 1}], "not hashable"),
    ({1, 2}, "no order"),
    (5, "expected a sequence"),
    ([10**1000], "digits"),
    ([Fraction(1, 10**1000)], "digits"),
    ([nested(40)], "nesting"),
    (np.arange(limits.OUTCOMES + 1), "distinct outcomes"),
    (pd.Series({"a": 30, "b": 10}), "counts or observations"),
    (pd.Series({"a": 30.0, "b": 10.0}), "counts or observations"),
    (pd.DataFrame({"x": [5, 5, 7]}).groupby("x").size(), "counts or observations"),
    (pd.Series([0, 1, 3, 2], name="count")[lambda s: s > 0], "counts or observations"),
    (Counter("aab").most_common(), "outcomes and their counts"),
    (pd.DataFrame({"k": [0, 1], "count": [30, 10]}), "outcomes and their counts"),
]


@pytest.mark.parametrize(("bad", "cause"), BAD, ids=[cause for _, cause in BAD])
def test_bad_draws_get_one_line_naming_the_cause(bad, cause):
    with pytest.raises(InputError, match=cause) as error:
        Draws(bad)
    assert str(error.value).isprintable()
    assert len(str(error.value)) < 200


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (Run, "empty"),
        (lambda: Run("", []), "empty"),
        (lambda: Run({"a": 1}), "no order"),
        (lambda: Run([1], [math.nan]), "NaN"),
        (lambda: Run([0.1, 0.2, 0.3]), "continuous"),
        (lambda: Corpus("ab"), "not one string"),
        (lambda: Corpus(["ab", 3]), "neither text"),
        (lambda: Corpus({"ab": -1}), "negative"),
    ],
)
def test_bad_runs_and_corpora_name_the_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_runs_share_the_limit_on_outcomes():
    with pytest.raises(LimitError, match="distinct outcomes"):
        Run(np.arange(limits.OUTCOMES), [-1])


def test_a_corpus_with_any_token_sequence_holds_tuples():
    expected = {(): 1, ("a", "b"): 2}
    assert Corpus(["ab", ["a", "b"], ""]).counts == expected
    assert Corpus({"ab": 1, ("a", "b"): 1, "": 1}).counts == expected
    assert Corpus(["ab", ""]).counts == {"": 1, "ab": 1}
    assert Corpus(["ab"]) != Draws(["ab"])


@given(several_runs)
def test_a_run_keeps_its_sequences(texts):
    run, lists = Run(*texts), [list(text) for text in texts]
    assert run.sequences == tuple(map(tuple, texts))
    assert (run.n, run.counts) == (len("".join(texts)), Counter("".join(texts)))
    alike = [Run(lists), Run([*map(np.array, lists)]), Run([*map(pd.Series, lists)])]
    assert len({run, *alike, Run("", *texts), pickle.loads(pickle.dumps(run))}) == 1
    assert (run == Run("".join(texts))) == (len(texts) == 1)


@given(several_runs, st.integers(0, 4), st.integers(0, 3))
def test_transitions_count_each_symbol_after_its_context(texts, order, more):
    table = {}
    for text in texts:
        for i, symbol in enumerate(text):
            table.setdefault(tuple(text[max(i - order, 0) : i]), Counter())[symbol] += 1
    assert transitions(Run(*texts), order).table == table
    assert transitions(Run(*texts), order + more).at(order).table == table


def test_a_table_of_one_column_holds_plain_outcomes():
    frame = pd.DataFrame({"k": [3, 1, 3]})
    assert (
        Draws(frame) == Draws(frame.to_numpy()) == Draws(frame.value_counts()) == Draws([3, 1, 3])
    )
    assert Run(frame.to_numpy()) == Run([3, 1, 3])


@given(st.lists(st.tuples(*[st.sampled_from([-(2**63), -1, 0, 7, 2**63 - 1])] * 3), min_size=1))
def test_the_rows_of_an_integer_array_are_joint_outcomes(rows):
    assert Draws(np.array(rows)).counts == Counter(rows)
