import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from pyident import (
    Categorical,
    FrequencyLearner,
    InputError,
    LimitError,
    MarkovLearner,
    Run,
    SimpleMeasure,
    SimplePmf,
    families,
    identify,
    load,
)
from pyident.coding import strings
from pyident.families import Listed, SimpleMeasures, SimplePmfs
from pyident.programs.language import Op
from pyident.support import limits
from pyident.testing import check_family, check_model
from tests.programs.drawing import PROGRAMS


def within(program, n, steps, **inputs):
    try:
        return program(n, steps=steps, **inputs)
    except LimitError:
        return 0


@given(PROGRAMS, st.lists(st.integers(0, 2), min_size=1, max_size=8), st.integers(1, 40))
def test_a_time_bounded_measure_follows_its_definition(program, x, steps):
    assume(Op.GIVEN not in program._ops)
    model, mass = SimpleMeasure(program, range(3), steps=f"{steps} + n"), Fraction(1)
    for n, symbol in enumerate(x):
        row = [within(program, n, steps + n, x=a, s=x[:n]) for a in range(3)]
        row = Categorical(dict(enumerate(row if any(row) else [1] * 3)))
        assert not mass or model.next(x[:n]) == row
        mass *= row.prob(symbol)
    assert model.prob(x) == mass
    bits = math.log2(mass.numerator) - math.log2(mass.denominator) if mass else -math.inf
    assert model.log2prob(x) == pytest.approx(bits)


def test_the_papers_simple_measures_weigh_a_string_by_its_number():
    model = SimpleMeasure("2 * loop(n, 0, lambda i, a: 2 * a + s[i] + 1) + x + 1", "ab")
    for prefix in "", "ba", "ab" * 50:
        numbers = {x: strings.rank(prefix + x, "ab") for x in "ab"}
        assert model.next(prefix) == Categorical(numbers)


@pytest.mark.parametrize(
    "model",
    [
        SimplePmf("2 ** (n * 40)", "abc"),
        SimplePmf("0", "abc"),
        SimplePmf("least(lambda i: i == 5 * n)", range(6), steps=60),
        SimpleMeasure("count(x) + 1", "abc"),
        SimpleMeasure("3 ** n + x * 2 ** n", "ab"),
        SimpleMeasure("least(lambda i: x)", [(0, 1), "$"], steps="n + 9"),
    ],
    ids=repr,
)
def test_models_keep_the_contract(model):
    assert check_model(model) is None


@pytest.mark.parametrize("family", [SimplePmfs("abc", steps=30), SimpleMeasures("ab", steps="n")])
def test_time_bounded_families_keep_the_contract_and_hold_programs_that_never_halt(family):
    check_family(family, members=300)
    assert not all(model.program.is_primitive_recursive for model in itertools.islice(family, 300))


def test_a_value_that_outgrows_any_machine_is_refused_or_set_aside(monkeypatch):
    monkeypatch.setattr(limits, "PROGRAM_STEPS", 10_000)
    tower = "loop(9, 9, lambda i, a: a ** a) + x"
    huge, fair = SimpleMeasure(tower, "ab"), SimpleMeasure("n", "ab")
    with pytest.raises(LimitError, match="too many steps"):
        huge.prob("a")
    verdict = identify(Run("abba"), Listed([huge, fair]))
    assert (verdict.model, verdict.exhaustive) == (fair, False)
    learner = FrequencyLearner(Listed([SimplePmf(tower[:-4], "ab")]))
    learner.observe_many("ab" * 50)
    assert learner.n == 100


def test_a_time_bound_past_the_limit_matters_only_to_a_value_that_reaches_it(monkeypatch):
    monkeypatch.setattr(limits, "PROGRAM_STEPS", 100)
    assert SimpleMeasure("x + 1", "ab", steps="n * n + 9").log2prob("a" * 50) < -79
    with pytest.raises(LimitError, match="too many steps"):
        SimpleMeasure("least(lambda i: x)", "ab", steps="n * n + 9").log2prob("b" * 50)


def test_theorem_1_identifies_a_simple_pmf():
    learner = FrequencyLearner(SimplePmfs(range(4)))
    learner.observe_many(SimplePmf("n + 1", range(4)).sample(20_000, seed=0))
    assert str(learner.guess.program) == "n + 1"


def test_the_search_finds_formulas_and_any_rational_pmf():
    for weights in [2**n for n in range(6)], [13, 2, 0, 29]:
        truth = Categorical(dict(enumerate(weights)))
        verdict = identify(truth.sample(10**6, seed=0), SimplePmfs(range(len(weights))))
        assert all(verdict.model.prob(x) == truth.prob(x) for x in range(6))
        assert verdict.status == "leading"


@pytest.mark.parametrize(
    "text",
    [
        "x * (n % 3) + 1",
        "x == (s[n // 2] + n) % 2",
        "(7 if x else 2) if n % 2 else (2 if x else 5)",
        "1 + 4 * (x == s7)",
    ],
)
def test_identify_considers_programs_on_a_run(text, tmp_path):
    truth = SimpleMeasure(text, "ab")
    run = truth.sample(40_000, seed=0)
    # A machine can count to 2 or 3 too, and is left out then.
    family = families.MarkovChains() | families.SimpleMeasures() if "n % " in text else None
    verdict = identify(Run(run), family)
    assert (verdict.status, verdict.family) == ("leading", "SimpleMeasures")
    assert verdict.model.surprisal(run) == pytest.approx(truth.surprisal(run))
    verdict.predictive.save(tmp_path / "smooth.json")
    assert 0 < load(tmp_path / "smooth.json").next(run[:500]).approx("a", Fraction(1, 10**9)) < 1


def test_many_short_runs_show_an_urn():
    urn = SimpleMeasure("count(x) + 1", "ab")
    assert identify(Run(*(urn.sample(30, seed=seed) for seed in range(60)))).model == urn


def test_the_list_begins_with_the_shortest_programs():
    first = [str(model.program) for model in itertools.islice(SimpleMeasures("ab"), 3)]
    assert first == ["n", "x", "s[x]"]
    assert SimpleMeasures("ab").bits(SimpleMeasure("x", "abc")) == math.inf


def test_bad_models_are_named():
    for make, cause in [
        (lambda: SimplePmf("least(lambda i: n)", "ab"), "time bound"),
        (lambda: SimplePmf("x", "ab"), "cannot read x"),
        (lambda: SimpleMeasure("y[n]", "ab"), "cannot read y"),
        (lambda: SimpleMeasure("x", ""), "empty"),
        (lambda: SimpleMeasures("ab", steps="least(lambda i: 0)"), "must halt"),
        (lambda: SimpleMeasures("ab", steps="x * 100"), "only n"),
        (lambda: SimpleMeasures("ab", steps=0), "from 1"),
        (lambda: MarkovLearner(SimpleMeasures("ab")), "TypicalityLearner"),
    ]:
        with pytest.raises(InputError, match=cause):
            make()
