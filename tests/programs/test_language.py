import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import InputError, LimitError
from pyident.programs import Program
from pyident.programs.language import BITS
from pyident.support.steps import attempt
from tests.programs.drawing import PROGRAMS
from tests.reference import programs as plain


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("n - 3", lambda n: max(n - 3, 0)),
        ("7 // n + 7 % n", lambda n: 7 // n + 7 % n if n else 7),
        ("3 ** (n * n * n) ^ n", lambda n: 3 ** (n**3) ^ n),
        ("loop(n, 1, lambda i, a: a * (i + 1))", math.factorial),
        ("least(lambda r: (r + 1) * (r + 1) - n)", math.isqrt),
        ("loop(n, 0, lambda i, a: loop(i, a, lambda j, b: b + j))", lambda n: math.comb(n, 3)),
        ("loop(2, 0, lambda n, x: n + 5)", lambda n: 6),
        ("s1 + 10 * s3 + 100 * s[n] + count(4)", lambda n: 43 + 100 * [4, 4, 1, *[0] * 9][n]),
        ("y[n] if n == 1 else x", lambda n: 8 if n == 1 else 5),
    ],
)
def test_programs_compute_what_they_say(text, function):
    values = [Program(text)(n, x=5, s=[4, 4, 1], y=[9, 8]) for n in range(12)]
    assert values == list(map(function, range(12)))


@settings(max_examples=200)
@given(PROGRAMS)
def test_text_and_code_give_the_program_back(program):
    assert Program(str(program)) == Program.from_code(program.code) == program
    for wrong in program.code[:-1], program.code + "0":
        with pytest.raises(InputError, match="malformed"):
            Program.from_code(wrong)


def test_ranks_follow_the_plain_listing():
    assert sum(Fraction(1, 2**bits) for bits in BITS) == 1
    listed = [Program._of(node) for bits in range(16) for node in plain.programs(bits)]
    assert [Program.unrank(rank) for rank in range(len(listed))] == listed
    assert [program.rank() for program in listed] == list(range(len(listed)))
    codes = sorted(program.code for program in listed)
    assert not any(b.startswith(a) for a, b in itertools.pairwise(codes))


@given(st.integers(0, 2**300))
def test_rank_inverts_unrank(rank):
    assert Program.unrank(rank).rank() == rank
    assert Program.unrank(rank).bits <= Program.unrank(rank + 1).bits


def test_an_evaluation_resumes_where_it_stopped():
    program = Program("loop(n, 0, lambda i, a: a + i)")
    evaluation = program.evaluation(100)
    assert attempt(evaluation, 300) == (300, [])
    assert attempt(evaluation, 300) == (3, [4950]) == (3, [program(100, steps=303)])
    with pytest.raises(LimitError, match="too many steps"):
        program(100, steps=302)


@pytest.mark.parametrize(
    "text", ["least(lambda i: 0)", "9 ** 9 ** 9 ** 9", "loop(99, 9, lambda i, a: a * a)"]
)
def test_an_endless_or_huge_value_runs_out_of_steps(text):
    with pytest.raises(LimitError, match="too many steps"):
        Program(text)(0, steps=100_000)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "malformed"),
        ("n +", "invalid syntax"),
        ("n / 2", "divide with //"),
        ("s[-1]", "the latest symbol is s1"),
        ("m + 1", "no 'm'"),
        ("1.5", "no 'Constant'"),
        ("True", "no 'Constant'"),
        ("n < 3", "no 'Compare'"),
        ("1if n else 2", "malformed"),
        ("__import__('os')", "no 'Call'"),
        ("loop(n, lambda i: i)", "write loop"),
        ("least(lambda i=1: i)", "write least"),
        ("n\0", "malformed"),
        ("\ud800", "malformed"),
        ("9" * 2000, "bits in a number"),
        ("9" * 9000, "malformed"),
        ("s99999", "bits in a program"),
        ("n" + " + n" * 100, "nesting"),
        ("n" + "+n" * 90_000, "nesting"),
        ("(" * 999 + "n" + ")" * 999, "nested"),
        ("n" * 10**6, "characters"),
        (3, "is text"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_text_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Program(text)


def test_bad_codes_ranks_and_inputs_are_named():
    for call, cause in [
        (lambda: Program.from_code("012"), "0s and 1s"),
        (lambda: Program.from_code(Program("s[n]").code[:5] * 10**4), "nesting"),
        (lambda: Program.unrank(-1), "from 0"),
        (lambda: Program.unrank(10**900), "bits in a program to rank"),
        (lambda: Program("n")(1.5), "whole"),
        (lambda: Program("n")(1, s="ab"), "natural number"),
    ]:
        with pytest.raises(InputError, match=cause):
            call()
