"""Figures show the result's own numbers, and tables are plain."""

import json
import math
import subprocess
import sys

import numpy as np
import pandas
import pytest
from matplotlib.figure import Figure

from pyident import (
    Categorical,
    Corpus,
    InputError,
    MarkovChain,
    Poisson,
    Run,
    check,
    compare,
    families,
    identify,
)

KICKS = {0: 109, 1: 65, 2: 22, 3: 3, 4: 1}
TABLE = {("a", "x"): 300, ("a", "y"): 100, ("b", "x"): 100, ("b", "y"): 300}
COIN = Categorical({"H": 1, "T": 1})
FLIPS = Categorical({"H": 3, "T": 1}).sample(120, seed=1)
STICKY = Run(MarkovChain({"a": {"a": 9, "b": 1}, "b": {"a": 1, "b": 9}}).sample(200, seed=1))
STEP = Poisson(2).sample(60, seed=1) + Poisson(7).sample(40, seed=2)


def texts(figure):
    return [text.get_text() for text in figure.findobj(lambda x: hasattr(x, "get_text"))]


def test_a_rootogram_hangs_the_counts_from_the_fit():
    (axes,) = identify(KICKS).plot().axes
    bars = axes.containers[0]
    assert [bar.get_height() ** 2 for bar in bars] == pytest.approx(list(KICKS.values()))
    expected = [200 * math.exp(-0.61) * 0.61**k / math.factorial(k) for k in KICKS]
    assert [(bar.get_y() + bar.get_height()) ** 2 for bar in bars] == pytest.approx(expected)


def test_a_table_shows_where_independence_fails():
    (axes,) = identify(TABLE).plot().axes
    assert axes.get_title().endswith(": refuted")
    cells = {text.get_position(): text.get_text() for text in axes.texts}
    assert (cells[0, 0], cells[1, 0]) == ("300\n+7.1", "100\n-7.1")


def test_a_change_is_drawn_on_the_series_with_its_interval():
    result = check(families.Segments(changes=1), Run(STEP))
    place, low, high = result.estimates["change_1"]
    (axes,) = result.plot().axes
    dots, rule = axes.lines
    assert (list(dots.get_ydata()), rule.get_xdata()[0]) == (STEP, place - 0.5)
    (band,) = axes.patches
    corners = band.get_patch_transform().transform(band.get_path().vertices)[:, 0]
    assert (corners.min(), corners.max()) == (low - 1, high)


def test_a_chain_is_drawn_as_a_graph():
    verdict = identify(STICKY, families.MarkovChains())
    assert verdict.model._drawn_as_graph
    assert texts(verdict.plot()) == texts(verdict.model.plot())


def test_a_comparison_shows_shares_and_intervals_in_given_axes():
    result = compare({"_A": {"yes": 300, "no": 700}, "B": {"yes": 420, "no": 580}})
    left, right = (figure := Figure()).subplots(1, 2)
    assert result.plot(ax=left) is result.plot("estimates", right) is figure
    assert [list(line.get_xdata()) for line in left.lines] == [[0.7, 0.3], [0.58, 0.42]]
    assert " _A" in texts(figure)
    spans = [tuple(line.get_xdata()) for scale in right.child_axes for line in scale.lines]
    assert all((low, high) in spans for _, low, high in result.estimates.values())


@pytest.mark.parametrize(
    ("tested", "data", "wrap"),
    [
        (COIN, FLIPS, list),
        (families.CountLaws("poisson"), STEP, list),
        (families.CountLaws("power_law_tail", start=3), STEP, list),
        (families.Tables([[0], [1]]), list(zip(FLIPS[1:], FLIPS, strict=False)), list),
        (families.MarkovChains(order=0), STICKY.sequences[0], Run),
        (families.Segments(families.CountLaws("poisson"), changes=0), STEP, Run),
    ],
)
def test_the_evidence_over_time_is_the_check_of_each_beginning(tested, data, wrap):
    looks = check(tested, wrap(data)).records("evidence")
    assert looks[-1]["n"] == len(data)
    for look in looks[-1], looks[len(looks) // 2]:
        assert look["bits"] == pytest.approx(check(tested, wrap(data[: look["n"]])).deficiency)


@pytest.mark.parametrize("family", [None, families.CountLaws("poisson")])
def test_groups_grow_in_step(family):
    look = compare({"A": STEP[:50], "B": STEP[50:]}, family).records("evidence")[-4]
    half = look["n"] // 2
    then = compare({"A": STEP[:half], "B": STEP[50 : 50 + half]}, family)
    assert look["bits"] == pytest.approx(then.deficiency)


def test_the_evidence_is_drawn_up_to_what_is_impossible():
    result = check(COIN, [*FLIPS, "edge"])
    curve, cross, bar, _ = result.plot("evidence").axes[0].lines
    assert list(curve.get_ydata()) == [look["bits"] for look in result.records("evidence")]
    assert (cross.get_xdata()[0], bar.get_ydata()[0]) == (121, pytest.approx(math.log2(20)))


@pytest.mark.parametrize("data", [{"H": 90, "T": 30}, sorted(FLIPS)])
def test_data_without_an_order_has_no_history(data):
    assert check(COIN, data).records("evidence") == []
    with pytest.raises(InputError, match=r"in their order.*: it has fit, model"):
        check(COIN, data).plot("evidence")


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(InputError, match="one of counts, estimates, evidence, not 'rivals'"):
        check(COIN, "HT").records("rivals")
    nothing = identify("ab", families.RationalPmfs("xy"))
    assert (nothing.records(), nothing.records("rivals")) == ([], [])
    assert "Mismatch" in nothing._repr_html_()


def test_counts_have_a_column_for_each_variable():
    frame = pandas.DataFrame(list(TABLE), columns=["sex", "observed"])
    result = check(families.Tables([[0], [1]]), frame.loc[np.repeat(range(4), [3, 1, 1, 3])])
    row = {"sex": "a", "observed (variable)": "x", "probability": 0.25, "observed": 3}
    assert result.records()[0] == pytest.approx({**row, "expected": 2, "residual": 0.5**0.5})


@pytest.mark.parametrize(
    ("data", "family"),
    [
        ({1: 5, "one": 7, (1, 2): 3}, None),
        (STICKY, families.MarkovChains()),
        (Corpus({"a": 40, "aa": 20, "aaa": 10, "": 80}), families.Automata()),
    ],
)
def test_every_table_is_plain_with_one_type_in_a_column(data, family):
    verdict = identify(data, family)
    assert sum(row["observed"] for row in verdict.records()) >= verdict.n - 1
    for table in "counts", "estimates", "forms", "rivals", "families", "evidence":
        rows = verdict.records(table)
        assert json.loads(json.dumps(rows)) == rows
        for name in pandas.DataFrame(rows).columns:
            assert len({type(row[name]) for row in rows} - {type(None)}) <= 1


def test_the_html_view_has_the_report_and_one_figure():
    view = identify(KICKS)._repr_html_()
    assert "Poisson is not refuted." in view
    assert view.count("<img") == 1


def test_matplotlib_is_loaded_only_to_draw():
    program = (
        "import sys; from pyident import identify; import pyident.cli\n"
        "verdict = identify([1, 2, 1, 0]); str(verdict), verdict.records()\n"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
