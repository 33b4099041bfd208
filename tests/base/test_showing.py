"""Every model gives records, a figure and an HTML view."""

import io
import itertools
import re
import subprocess
import sys
from fractions import Fraction

import matplotlib
import pandas as pd
import polars as pl
import pygraphviz
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

from pyident import (
    Automaton,
    Categorical,
    Chain,
    ContextTree,
    Grammar,
    LimitError,
    MarkovChain,
    Measure,
    Mixture,
    Pmf,
    Poisson,
    RandomField,
    UnifilarMachine,
    Uniform,
    Zipf,
)
from pyident.families import Tables
from pyident.families.laws import Binned
from pyident.families.segments.model import Segmented

LABELS = ["<script>", "$x$", "_a_b", '"\\N&amp;']
EVEN = UnifilarMachine({"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "A")}})
ROW = dict(zip(LABELS, [1, 2, 3, 4], strict=True))
FLAT = dict.fromkeys(LABELS, 1)
REBER = Automaton(
    {
        0: {"T": (1, 1), "V": (1, 2)},
        1: {"P": (1, 1), "T": (1, 3)},
        2: {"X": (1, 2), "V": (1, 4)},
        3: {"X": (1, 2), "S": (1, 5)},
        4: {"P": (1, 3), "S": (1, 5)},
        5: {None: 1},
    }
)
LABELLED = [
    Categorical(ROW),
    MarkovChain({a: {b: 1} for a, b in itertools.pairwise([*LABELS, LABELS[0]])}),
    ContextTree({(x,): ROW if x == "$x$" else FLAT for x in LABELS}),
    Automaton({i: {x: (1, (i + 1) % 4), None: 1} for i, x in enumerate(LABELS)}),
    Grammar({"S": {(x,): 1 for x in LABELS}}),
    RandomField((2, 2), LABELS),
    Segmented([5], [Categorical(ROW), Categorical(FLAT)]),
    MarkovChain(dict.fromkeys([*LABELS, *"abc"], FLAT | dict.fromkeys("abc", 1))),
]


class Queue(Chain):
    def start(self):
        return {0: 1}

    def row(self, state):
        return {state + 1: 1, max(state - 1, 0): 2}


class Stalling(Measure):
    def outcomes(self):
        return iter("ab")

    def approx_steps(self, x, eps):
        while len(x) > 1:
            yield
        return Fraction(1, 2 ** len(x))


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


@pytest.mark.parametrize("model", LABELLED, ids=lambda model: type(model).__name__)
def test_labels_stay_text_in_figures_dot_and_html(model):
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        model.plot().savefig(buffer := io.StringIO(), format="svg")
    drawn = "\n".join(re.findall(r">([^<]*)</text>", buffer.getvalue()))
    for label in "&lt;script&gt;", "$x$", "_a_b", r"\N&amp;amp;":
        assert label in drawn
    page = model._repr_html_()
    assert ("<script" in page, "&lt;script&gt;" in page, page.count("<img")) == (False, True, 1)
    if hasattr(model, "to_dot"):
        svg = pygraphviz.AGraph(string=model.to_dot()).draw(format="svg", prog="dot").decode()
        assert "&lt;script&gt;" in svg
        assert r"\N&amp;amp;" in svg


@pytest.mark.parametrize("inches", [None, (3, 2)])
def test_no_labels_of_the_reber_machine_overlap_at_any_size(inches):
    ax = inches and Figure(figsize=inches).subplots()
    figure = REBER.plot(ax)
    assert ax is None or figure is ax.figure
    figure.draw_without_rendering()
    labels = figure.axes[0].texts
    assert sorted(text.get_text()[0] for text in labels) == list("012345PPSSTTVVXX")
    boxes = [text.get_window_extent() for text in labels]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert inches or min(text.get_fontsize() for text in labels) > 9


def test_of_a_large_graph_the_likeliest_part_is_drawn_and_said():
    rows = {i: {"a": (99, (i + 1) % 500), "b": (1, 7 * i % 500), None: i % 3} for i in range(500)}
    drawn = texts(Automaton(rows).plot())
    assert any(re.fullmatch(r"only the likeliest \d\d of [\d,]+ arrows", x) for x in drawn)
    assert sum(x.startswith("a: ") for x in drawn) >= 26


def test_a_missing_character_is_named_at_the_users_line(monkeypatch):
    monkeypatch.setattr("pyident.drawing.fonts._installed", list)
    with pytest.warns(UserWarning, match="has 中, so") as caught:
        figure = MarkovChain({"中": {"中": 1}}).plot()
    assert [warning.filename for warning in caught] == [__file__]
    assert r"\u4e2d" in texts(figure)


@pytest.mark.parametrize(
    ("model", "first", "drawn"),
    [
        (Poisson(1), {"outcome": 0, "probability": 0.36788}, "outcome"),
        (Zipf(2), {"outcome": 1, "probability": 0.60793}, "100"),
        (Uniform(0, 10**12), {"outcome": 0, "probability": 1e-12}, "9e-12 in all"),
        (Binned(Uniform(2, 11), ["10+", "2-9"]), {"outcome": "2-9", "probability": 0.8}, "10+"),
        (Categorical({1: 1, "a": 1, (1, 2): 2}), {"outcome": "1", "probability": 0.25}, "(1, 2)"),
        (EVEN, {"state": 0, "token": 0, "probability": 0.5, "target": 0}, "1: 1/2"),
        (ContextTree({"": {"a": 1}}), {"state": "", "symbol": "a", "probability": 1}, "outcome"),
        (Grammar("S -> 'a' [1]"), {"left": "S", "right": "a", "probability": 1}, "S"),
        (RandomField((1, 2), coupling=2), {"parameter": "coupling in rows", "value": 2}, "sampled"),
        (Segmented([3], [Poisson(2), Poisson(1)]), {"start": 0, "rate": 2}, "Poisson rate"),
        (Mixture({Poisson(1): 1, EVEN: 3}), {"model": "Poisson(rate=1)", "weight": 0.25}, "0.75"),
        (Queue(), {"state": "", "symbol": 0, "probability": 1}, "reaches first"),
        (Stalling(), {"state": "", "symbol": "a", "probability": 0.5}, "beginnings"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_kind_has_a_table_and_a_figure(model, first, drawn):
    records = model.records()
    assert {k: float(f"{v:.5g}") if type(v) is float else v for k, v in records[0].items()} == first
    assert pd.DataFrame(records).shape == pl.DataFrame(records).shape == (len(records), len(first))
    assert any(drawn in text for text in texts(model.plot()))


def test_a_table_has_a_column_for_each_variable():
    (model, *_) = Tables([[0], [1]]).search({(a, b): 50 for a in "xy" for b in (0, 1)})
    assert model.records()[1] == {"variable 1": "x", "variable 2": 1, "probability": 0.25}
    assert "x/1" in texts(model.plot())


def test_showing_a_value_runs_none_of_the_users_code():
    class Broken(Pmf):
        def approx(self, x, eps):
            raise AssertionError

    assert "Broken" in Broken()._repr_html_()
    assert "Broken" in Mixture({Broken(): 1, Poisson(1): 1})._repr_html_()


def test_a_transition_matrix_has_a_row_for_each_state_it_leaves():
    chain = MarkovChain({"aa": {"a": 1, "b": 3}, "ab": {"a": 1}, "ba": {"a": 1, "b": 1}})
    matrix = pd.DataFrame(chain.transition_matrix()).set_index("from")
    assert list(matrix.index) == list(matrix.columns) == ["a a", "a b", "b a"]
    stationary = [float(chain.stationary().prob(state)) for state in chain.states]
    assert stationary @ matrix.to_numpy() == pytest.approx(stationary)
    assert pl.DataFrame(EVEN.transition_matrix()).rows() == [("0", 0.5, 0.5), ("1", 1, 0)]
    assert [row["end"] for row in REBER.transition_matrix()] == [0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("states", [(1, "1"), ("from", "to")])
def test_states_that_would_share_a_column_are_quoted(states):
    first, _ = MarkovChain(dict.fromkeys(states, dict.fromkeys(states, 1))).transition_matrix()
    assert first == {"from": repr(states[0]), **dict.fromkeys(map(repr, states), 0.5)}


def test_a_huge_matrix_is_refused():
    with pytest.raises(LimitError, match="use records"):
        MarkovChain({i: {0: 1} for i in range(2001)}).transition_matrix()


def test_nothing_that_draws_is_loaded_until_something_is_drawn():
    code = (
        "import sys; from pyident import identify, MarkovChain;"
        "chain = MarkovChain({0: {0: 1}}); chain.records(), chain.to_dot();"
        "print({'matplotlib', 'pygraphviz'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
