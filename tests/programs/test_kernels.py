import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import InputError, _core
from pyident.programs import Program, tabulate
from pyident.programs.language import BINDS, from_tokens, walk
from pyident.support.steps import attempt
from tests.programs.drawing import PROGRAMS
from tests.reference import programs as plain

S, Y = [1, 0, 2, 2, 1, 0, 0], [5, 1]
SCENE = _core.Scene(np.array(S), 3, np.array(Y))
INPUTS = [(0, 0, 0), (3, 3, 1), (7, 7, 2), (2**32, 5, 1), (2**64 - 1, 7, 0)]


def behaviour(node, inputs=INPUTS, steps=60):
    return [plain.value(node, n, x, S[:known], Y, steps) for n, known, x in inputs]


@settings(max_examples=400)
@given(PROGRAMS, st.integers(0, 60))
def test_both_evaluators_agree_with_the_plain_one(program, steps):
    found = _core.evaluate(program._tokens, SCENE, INPUTS, steps)
    expected = behaviour(program._node, steps=steps)
    assert [None if status else value for value, status in found] == expected
    for (n, known, x), (value, status) in zip(INPUTS, found, strict=True):
        if status != 2:  # an overflow leaves the answer to Python
            exact = attempt(program.evaluation(n, x=x, s=S[:known], y=Y), steps + 1)[1]
            assert exact == [value] * (status == 0)


@pytest.mark.parametrize("first", [0, 10**6, 10**12])
def test_the_table_is_that_of_the_plain_interpreter_on_any_threads(first):
    expected = [behaviour(Program.unrank(first + i)._node) for i in range(2000)]
    for threads in 1, 3:
        values, statuses = _core.tabulate(first, 2000, SCENE, INPUTS, 60, threads)
        assert np.ma.MaskedArray(values, statuses != 0).tolist() == expected


def test_the_bank_has_each_behaviour_once_by_a_shortest_program():
    inputs, shortest = [(n, n, n % 2) for n in range(8)], {}
    for bits in range(19):
        for node in plain.programs(bits):
            parts = list(walk(node))
            if not any(p.op in BINDS or None in behaviour(p, inputs) for p in parts):
                shortest.setdefault(tuple(behaviour(node, inputs)), bits)
    listed = _core.behaviours(SCENE, inputs, 10**6, 18, 1)
    found = [Program._of(from_tokens(tokens)) for tokens in listed]
    assert {tuple(behaviour(p._node, inputs)): p.bits for p in found} == shortest
    assert len(found) == len(shortest)


def test_more_work_or_more_threads_only_add_to_the_bank():
    few, many = (_core.behaviours(SCENE, INPUTS, work, 60, 1) for work in (40_000, 100_000))
    assert many[: len(few)] == few != many == _core.behaviours(SCENE, INPUTS, 100_000, 60, 4)


def test_tabulate_refuses_what_it_cannot_do():
    assert tabulate(range(0), [1]).shape == (0, 1)
    for ranks, inputs in (range(0, 9, 2), [1]), (range(10**30), [1]), (range(9), range(65)):
        with pytest.raises(InputError):
            tabulate(ranks, inputs)
