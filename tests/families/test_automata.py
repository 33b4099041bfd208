"""Automata and unifilar machines as models, and their list."""

import itertools
import json
import math
import pickle
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pyident import (
    Automaton,
    Categorical,
    InputError,
    LimitError,
    MarkovChain,
    Run,
    UnifilarMachine,
    families,
    load,
)
from pyident.base.model import is_like
from pyident.support import limits
from pyident.testing import check_model
from tests.reference.automata import probability

EVEN = {"A": {0: (1, "A"), 1: (1, "B")}, "B": {1: (1, "A")}}
WORDS = [w for size in range(6) for w in itertools.product("ab", repeat=size)]


@st.composite
def graphs(draw, endless):
    states = range(draw(st.integers(1, 4)))
    moves = st.tuples(st.integers(1, 2), st.sampled_from(states))
    rows = {
        s: draw(st.dictionaries(st.sampled_from("ab"), moves, min_size=endless)) for s in states
    }
    if endless:
        return rows
    stops = {s: draw(st.integers(not row, 1)) for s, row in rows.items()}
    return {s: {**row, None: stops[s]} for s, row in rows.items()}


def automaton(rows):
    try:
        return Automaton(rows)
    except InputError as error:
        assume("no string can end" not in str(error))
        raise


def doubled(rows, order):
    """The same distribution: each state in two copies that take turns, renamed and shuffled."""
    copies = {
        (s, copy): {x: m if x is None else (3 * m[0], (m[1], 1 - copy)) for x, m in row.items()}
        | {x: 3 * m for x, m in row.items() if x is None}
        for s, row in rows.items()
        for copy in (0, 1)
    }
    names = [(0, 0), *order.sample(sorted(copies), len(copies))]
    return {name: copies[name] for name in names}


@settings(max_examples=60)
@given(graphs(endless=False), st.randoms())
def test_an_automaton_is_its_distribution(rows, random):
    model = automaton(rows)
    exact = [probability(rows, {0: 1}, (*word, None)) for word in WORDS]
    assert [model.prob(word) for word in WORDS] == exact
    assert 2 ** -model.surprisal(WORDS) == pytest.approx(list(map(float, exact)))
    possible = [word for word, p in zip(WORDS, exact, strict=True) if p]
    assert list(map(tuple, itertools.islice(model.outcomes(), len(possible)))) == possible
    assert list(filter(model.to_dfa().accepts_input, WORDS)) == possible
    assert Automaton(doubled(rows, random)) == model == eval(repr(model))
    assert Automaton({state: model.row(state) for state in model.states}) == model
    # Minimal: no two states have the same future.
    own = {state: model.row(state) for state in model.states}
    futures = {tuple(probability(own, {s: 1}, (*w, None)) for w in WORDS) for s in own}
    assert len(futures) == len(own)


@settings(max_examples=60)
@given(graphs(endless=True), st.randoms(), st.sampled_from(WORDS))
def test_a_machine_sums_over_its_starts(rows, random, prefix):
    initial = {state: 1 + state for state in rows}
    model = UnifilarMachine(rows, initial=initial)
    exact = [probability(rows, initial, word) for word in WORDS]
    assert [model.prob(word) for word in WORDS] == exact
    assert [2 ** model.log2prob(word) for word in WORDS[1:]] == pytest.approx(exact[1:])
    assert [model.to_dfa().accepts_input(word) for word in WORDS[::7]] == [
        p > 0 for p in exact[::7]
    ]
    if mass := probability(rows, initial, prefix):
        assert model.next(prefix).prob("a") == probability(rows, initial, (*prefix, "a")) / mass
    copies = doubled(rows, random)
    assert UnifilarMachine(copies, initial={s: initial[s[0]] for s in copies}) == model
    assert eval(repr(model)) == model


@pytest.mark.parametrize(
    "model",
    [
        Automaton({0: {"the": (1, 1)}, 1: {"old": ("1/3", 1), "cat": ("2/3", 2)}, 2: {None: 1}}),
        Automaton({0: {7: (1, 0), None: 3}}),
        Automaton({0: {None: 1}}),
        UnifilarMachine(EVEN, initial={"A": 2, "B": 1}),
    ],
    ids=str,
)
def test_a_model_keeps_its_contract(model):
    check_model(model)
    assert pickle.loads(pickle.dumps(model)) == model


def test_a_start_that_is_unlikely_for_long_is_not_lost():
    rows = {"A": {0: (1, "A")}, "B": {0: (1, "B"), 1: (1, "B")}}
    assert UnifilarMachine(rows).log2prob(Run([0] * 5000 + [1])) == pytest.approx(-5002)
    assert UnifilarMachine(EVEN).approx([0] * 10**6, Fraction(1, 2**100)) == 0


def test_a_verdict_knows_the_same_distribution_in_another_form():
    golden = UnifilarMachine({"A": {0: (1, "B"), 1: (1, "A")}, "B": {1: (1, "A")}})
    assert is_like(golden, MarkovChain({0: {1: 1}, 1: {0: 1, 1: 1}}))
    assert not is_like(UnifilarMachine(EVEN), MarkovChain({0: {1: 1}, 1: {0: 1, 1: 1}}))
    finite = Automaton({0: {"a": (1, 1)}, 1: {"b": (2, 2), None: 1}, 2: {None: 1}})
    assert is_like(finite, Categorical({"a": 1, "ab": 2}))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Automaton({}), "mapping from states"),
        (lambda: Automaton({"s": {"a": (1, "t")}}), "row of 's': 'a' leads to 't'"),
        (lambda: Automaton({"s": {"a": 1}}), "needs a pair"),
        (lambda: Automaton({"s": {"a": (-1, "s"), None: 1}}), "negative"),
        (lambda: Automaton({"s": {None: 0}}), "none is positive"),
        (lambda: Automaton({"s": {"a": (1, "t"), None: 1}, "t": {"a": (1, "t")}}), "state 't'"),
        (lambda: UnifilarMachine({"s": {"a": (1, "s"), None: 1}}), "never end"),
        (lambda: UnifilarMachine(EVEN, initial={"C": 1}), "may start in 'C'"),
        (lambda: UnifilarMachine(EVEN).row(2), "no state 2"),
        (lambda: families.Automata().search([1, 2]), "neither text nor"),
        (lambda: list(families.Automata()), "declare its alphabet"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_string_that_hardly_ends_is_not_sampled_for_ever(monkeypatch):
    monkeypatch.setattr(limits, "SAMPLED_STRING", 1000)
    with pytest.raises(LimitError, match="sampled string"):
        Automaton({0: {"a": (10**12, 0), None: 1}}).sample(1, seed=0)


def test_a_file_whose_probabilities_were_changed_is_refused(tmp_path):
    Automaton({0: {"a": (1, 0), None: 2}}).save(path := tmp_path / "model.json")
    assert json.loads(path.read_text())["states"] == [{"edges": [["a", ["1/3", 0]]], "stop": "2/3"}]
    path.write_text(path.read_text().replace("2/3", "1/3"))
    with pytest.raises(InputError, match="do not sum to 1"):
        load(path)


def test_tokens_stay_text():
    model = Automaton({0: {'"]; x\\N&': (1, 0), "$_{": (1, 0), None: 1}})
    assert '0 -> 0 [label="\\"]; x\\\\N&amp;: 1/3"];' in model.to_dot()
    assert r"\$\_\{" in model._repr_latex_()


@pytest.mark.parametrize("endless", [False, True])
def test_the_list_holds_every_cheap_graph(endless):
    family = families.Automata("ab", endless=endless)
    listed = {model: family.bits(model) for model in itertools.islice(family, 2500)}
    assert len(listed) == 2500
    assert math.fsum(2**-bits for bits in listed.values()) < 1
    moves = [None, *itertools.product((1, 2), (0, 1))]
    rows = [
        {x: move for x, move in zip("ab", pair, strict=True) if move}
        | ({} if endless else {None: s})
        for pair in itertools.product(moves, repeat=2)
        for s in ((0,) if endless else (0, 1))
        if any(pair) or s
    ]
    found = 0
    for pair in itertools.product(rows, repeat=2):
        try:
            model = (UnifilarMachine if endless else Automaton)(dict(enumerate(pair)))
        except InputError:
            continue
        if len(model.states) == 2 and family.bits(model) < 14:
            found += 1
            assert (UnifilarMachine._of(model._graph) if endless else model) in listed
    assert found > 10
