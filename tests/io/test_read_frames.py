"""``pyident.read``, and the containers of other libraries."""

import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pyident import Corpus, Draws, InputError, Run, compare, identify, read
from pyident.io.read.body import parse_body
from pyident.io.read.lines import filled_lines
from pyident.io.read.sheet import Sheet

TRIALS = {
    "who": ["a", "b", "a", "b", "a", "b"],
    "t": [3, 1, 1, 2, 2, 3],
    "key": ["L", "L", "R", "L", "R", "R"],
    "hit": [True, False, True, True, False, True],
    "dose": [1.125, 2.0, 1.125, 2.0, 2.0, None],
    "seen": [[1], [2], [], [1], [1], [3]],
}
JOINT = Draws(zip(TRIALS["who"], TRIALS["key"], strict=True))


@pytest.fixture(params=["pandas", "polars", "arrow", "parquet"])
def frame(request, tmp_path):
    if request.param == "parquet":
        pd.DataFrame(TRIALS, index=[9, 3, 4, 8, 1, 0]).to_parquet(tmp_path / "trials")
        return tmp_path / "trials"
    return {"pandas": pd.DataFrame, "polars": pl.DataFrame, "arrow": pa.table}[request.param](
        TRIALS
    )


def test_frames_of_every_library_read_alike(frame):
    assert read(frame, columns=["who", "key"]) == JOINT
    assert read(frame, columns="key", by="who", time="t") == Run("RRL", "LLR")
    assert list(map(repr, read(frame, columns="hit").counts)) == ["False", "True"]
    assert read(frame, columns="key", groups="who") == {"a": Draws("LRR"), "b": Draws("LLR")}
    with pytest.raises(InputError, match=r"6: a value is missing.*drop_missing=True"):
        read(frame, columns="dose")
    with pytest.warns(UserWarning, match="Dropped 1 row of 6"):
        assert read(frame, columns="dose", drop_missing=True) == Draws({1.125: 2, 2: 3})


@pytest.mark.parametrize("series", [pd.Series, pl.Series, pa.array])
def test_a_series_is_a_column(series):
    assert read(series(["x", "y", "y"])) == Draws(series(["x", "y", "y"])) == Draws("xyy")


def test_what_pandas_counts_is_read_as_counts():
    trials = pd.DataFrame(TRIALS)
    for margins in False, True:
        table = pd.crosstab(trials.who, trials.key, margins=margins)
        assert read(table) == Draws(table) == JOINT
        assert read(table, groups="key") == {"L": Draws("abb"), "R": Draws("aab")}
    assert read(trials.value_counts(["who", "key"])) == JOINT
    sizes = trials.groupby("t").size()
    assert read(trials.t.value_counts()) == read(sizes, kind="counts") == Draws(trials.t)
    assert read(pd.Series([0, 0, 0, 2, 1, 1]).value_counts()) == Draws({0: 3, 1: 2, 2: 1})
    with pytest.raises(InputError, match='pass kind="counts"'):
        read(sizes)
    assert read(pl.DataFrame(TRIALS)["key"].value_counts()) == Draws(TRIALS["key"])


def test_the_rows_of_a_saved_cross_tabulation_are_groups(tmp_path):
    pd.crosstab(TRIALS["who"], TRIALS["key"], rownames=["who"]).to_csv(tmp_path / "table")
    assert read(tmp_path / "table", groups="who") == {"a": Draws("LRR"), "b": Draws("LLR")}


def test_no_column_or_index_is_lost_in_silence(tmp_path):
    for kind in pl.Categorical, pl.Enum(["a", "b"]):
        frame = pl.DataFrame({"id": [1, 2, 3], "x": pl.Series(list("aba"), dtype=kind)})
        assert read(frame) == Draws("aba")
    with pytest.raises(InputError, match="'seen', holds lists"):
        read(pl.DataFrame(TRIALS).select("t", "seen"))
    pd.DataFrame({"count": [9, 5]}, pd.RangeIndex(2, name="goals")).to_parquet(tmp_path / "goals")
    assert read(tmp_path / "goals") == Draws({0: 9, 1: 5})


def test_a_pivot_of_trials_stays_a_row_for_each_participant():
    long = pd.DataFrame({"participant": [1, 1, 1, 2, 2, 2], "trial": [1, 2, 3] * 2})
    wide = long.assign(hit=[0, 1, 1, 1, 0, 1]).pivot(index="participant", columns="trial")["hit"]
    assert Draws(wide) == Draws([(0, 1, 1), (1, 0, 1)])
    assert read(wide, kind="run") == Run([0, 1, 1], [1, 0, 1])


def test_pandas_columns_that_arrow_lacks():
    assert read(pd.Series([0, 1, "2+", 0])) == Draws([0, 1, "2+", 0])
    assert read(pd.cut(pd.Series([1, 2, 7]), [0, 5, 9])) == Draws({"(0, 5]": 2, "(5, 9]": 1})
    days = pd.to_datetime(["2024-02-01", "2024-01-02", "2024-03-01"], utc=True)
    assert read(pd.Series(["b", "a", "c"], index=days), time="time") == Run("abc")


def test_notes_name_arguments_and_keep_the_users_words():
    with pytest.warns(UserWarning, match="'--AS RUN' .* as '--as run'. tokens=\"words\" keeps"):
        data = read(pd.DataFrame({"x": ["--as run", "--as run", "--AS RUN"]}), kind="draws")
    assert data.notes[0] == "Read from the data frame (one value a line)."


def test_a_misplaced_source_is_refused():
    with pytest.raises(InputError, match="a list is neither a path nor a data frame"):
        read([1, 2])
    with pytest.raises(InputError, match=r"collect\(\) it"):
        read(pl.DataFrame(TRIALS).lazy())
    with pytest.raises(InputError, match="row 2: a string is missing"):
        read(pd.Series(["ab", None]), kind="corpus")


def test_groups_go_to_compare():
    counts = pd.DataFrame({"arm": list("AABB"), "cured": ["y", "n"] * 2, "n": [90, 10, 20, 80]})
    assert compare(read(counts, groups="arm")).refuted


def test_tensors_hold_numbers():
    assert (
        Draws(torch.tensor([0, 1, 1])) == Draws(list(torch.tensor([0, 1, 1]))) == Draws([0, 1, 1])
    )
    assert Draws(torch.tensor([2.0, 2.0], requires_grad=True)) == Draws([2, 2])
    rows = torch.tensor([[0, 1, 1], [1, 0, 0]])
    assert Run(rows) == Run(list(rows)) == Run(rows.numpy())
    assert Corpus(list(rows)) == Corpus([(0, 1, 1), (1, 0, 0)])


@pytest.mark.parametrize("values", [[3, 1, 3, 3], ["b", "a", "b"], [[0, 1], [0, 1], [1, 1]]])
def test_what_unique_counts_is_read_as_counts(values):
    tally = np.unique(values, axis=0, return_counts=True)
    assert Draws(tally) == Draws(values)
    assert identify(tally).n == len(values)


def test_the_rows_of_an_arrow_table_are_joint_outcomes():
    assert Draws(pa.table({"x": ["a", "a", "b"], "y": [1, 1, 1]})).counts == {
        ("a", 1): 2,
        ("b", 1): 1,
    }


@given(
    st.lists(st.tuples(*[st.text(' ,;"\ta\xe9\xa0', max_size=4)] * 2), min_size=1, max_size=4),
    st.sampled_from(",;\t "),
    st.booleans(),
)
def test_arrow_parses_a_body_as_its_sample_was_split(rows, separator, as_csv):
    text = io.StringIO()
    if as_csv:
        csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    lines = filled_lines(text.getvalue() or "\n".join(map(separator.join, rows)))
    if lines and (columns := parse_body(lines, separator, 2)):
        cells = list(zip(*(column.items for column in columns), strict=True))
        assert cells == Sheet(lines, separator).rows.items
