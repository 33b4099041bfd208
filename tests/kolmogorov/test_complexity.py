import bz2
import itertools
import lzma
import math
import zlib
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Categorical, InputError, LimitError, MarkovChain, Run, SimpleMeasure, check
from pyident.kolmogorov import complexity, deficiency, prefix_bounds, run, search
from tests.kolmogorov.fuzz import fuzz
from tests.kolmogorov.sequences import DESIGNED, coin

FAIR = Categorical({"0": 1, "1": 1})
SYMBOLS = st.one_of(
    st.integers(0, 1),
    st.integers(-(10**30), 10**30) | st.just(10**995),
    st.characters(),
    st.text(max_size=3),
    st.tuples(st.integers(0, 2), st.text(max_size=1)),
    st.fractions(max_denominator=9),
)


ALPHABETS = st.lists(SYMBOLS, min_size=1, max_size=4)


@st.composite
def sequences(draw, symbols=ALPHABETS):
    piece = st.lists(st.sampled_from(draw(symbols)), max_size=30)
    return draw(piece) + draw(piece) * draw(st.integers(0, 12)) + draw(piece)


BINARY = sequences(st.just([0, 1]))


@settings(max_examples=150)
@given(sequences(), st.none() | sequences())
def test_the_program_writes_the_sequence_and_no_prefix_or_extension_of_it_runs(x, y):
    found = complexity(x, effort=0.02, given=y)
    assert run(found.program, given=y) == x
    assert found.bits == len(found.program) == prefix_bounds(x, effort=0.02, given=y)[-1]
    cuts = np.linspace(0, found.bits - 1, 12).astype(int).tolist()
    for wrong in [*(found.program[:cut] for cut in cuts), found.program + "0", found.program + "1"]:
        with pytest.raises(InputError):
            run(wrong, given=y)


def test_the_strings_up_to_twelve_bits_keep_krafts_inequality_and_a_prefix_code():
    strings = (x for n in range(13) for x in itertools.product((0, 1), repeat=n))
    programs = sorted(complexity(x, effort=0.001).program for x in strings)
    assert sum(Fraction(1, 2 ** len(program)) for program in programs) <= 1
    assert not any(b.startswith(a) for a, b in itertools.pairwise(programs))


def test_no_program_that_runs_is_a_prefix_of_another():
    halting = []
    for bits in itertools.product("01", repeat=14):
        for program in ("0" + "".join(bits[:n]) for n in range(15) if "1" not in bits[n:]):
            try:
                run(program)
                halting.append(program)
            except InputError as error:
                assert "\n" not in str(error)  # noqa: PT017
    assert len(halting) > 100
    assert not any(b.startswith(a) for a, b in itertools.pairwise(sorted(halting)))


@settings(max_examples=30)
@given(BINARY)
def test_more_effort_never_raises_a_bound(x):
    bounds = [prefix_bounds(x, effort=effort) for effort in (0.001, 0.03, 0.3)]
    assert (np.diff(bounds, axis=0) <= 0).all()


def test_more_effort_finds_more_and_the_threads_change_nothing(monkeypatch):
    x = [(n * n // 7 + n // 3) % 2 for n in range(3000)]
    assert complexity(x, effort=0.001).bits > complexity(x).bits
    found = set()
    for threads in 1, 5:
        monkeypatch.setattr(search, "threads_for", lambda work, threads=threads: threads)
        found.add((complexity(x), complexity(coin(3000, 0.3))))
    assert len(found) == 1


@pytest.mark.parametrize("p", [1 / 2, 1 / 3])
def test_coins_cost_their_ideal_length(p):
    x = coin(10**6, p)
    ideal = -x.count("1") * math.log2(p) - x.count("0") * math.log2(1 - p)
    assert ideal < (found := complexity(x)).bits <= ideal + 80
    assert "".join(run(found.program)) == x


@pytest.mark.parametrize("name", ["Thue-Morse", "Champernowne", "period 7", "Fibonacci word"])
def test_simple_sequences_get_short_programs(name):
    found = complexity(x := DESIGNED[name](10**6))
    assert found.bits <= 160
    assert "".join(run(found.program)) == x


@pytest.mark.parametrize(
    "x",
    [
        [n * n // 5 % 3 for n in range(5000)],
        list("".join(format(3 * n, "b") for n in range(900))),
        [(n // 3).bit_count() % 2 for n in range(5000)],
        list(DESIGNED["Kolakoski"](5000)),
    ],
)
def test_the_search_is_general(x):
    assert complexity(x).bits < 120


def test_published_runs_beat_the_compressors(shared_data):
    for path in (shared_data / "runs").glob("*.[td][xa]t"):
        x = "".join(path.read_text().split())
        packed = [np.packbits([c == "1" for c in x]).tobytes()] * (set(x) == set("01"))
        sizes = [len(m.compress(raw)) for m in (zlib, lzma, bz2) for raw in [x.encode(), *packed]]
        assert complexity(x).bits < 8 * min(sizes)


def test_a_given_sequence_helps():
    y = coin(5000)
    changed = y[:2000] + "111" + y[2100:]
    inverted = y.translate(str.maketrans("01", "10"))
    for x, most in (y, 5), (changed, 200), (inverted, 60), (y[::2], 60):
        assert (found := complexity(x, given=y)).bits <= most
        assert "".join(run(found.program, given=y)) == x


@settings(max_examples=30)
@given(sequences(st.just("ab")), st.text("abc", max_size=300))
def test_a_given_sequence_never_hurts(x, y):
    assert complexity(x, given=y, effort=0.1).bits <= complexity(x, effort=0.1).bits + 8


def test_prefix_bounds_see_where_a_pattern_ends():
    bounds = prefix_bounds(DESIGNED["Champernowne"](3000) + coin(3000))
    assert bounds[3000] < 60 < 2900 < bounds[6000]


def test_deficiency_is_rarely_large_under_the_truth_and_exposes_other_measures():
    urn, chain = SimpleMeasure("count(x) + 1", "01"), MarkovChain({0: {0: 1, 1: 3}, 1: {0: 1}})
    for model in FAIR, urn, chain:
        assert all(deficiency(model, model.sample(300, seed=i), effort=0.1) < 0 for i in range(9))
    assert deficiency(urn, DESIGNED["Thue-Morse"](500)) > 400
    assert deficiency(chain, [1, 1]) == math.inf


def test_check_refutes_a_fair_coin_on_champernowne_and_passes_flips():
    x = DESIGNED["Champernowne"](300)
    assert "the digits in base 2" in " ".join(str(check(FAIR, Run(x))).split())
    assert check(FAIR, Run(x)).deficiency > 200
    assert not any(check(FAIR, Run(coin(5000, seed=seed)), alpha=0.01).refuted for seed in range(9))


def test_bad_arguments_are_named():
    for x, cause in [
        (Run("01", "10"), "one sequence"),
        ({0: 1}, "no order"),
        (None, "expected a sequence"),
        ([object()], "cannot be saved"),
        ([math.nan], "NaN"),
    ]:
        with pytest.raises(InputError, match=cause):
            complexity(x)
    with pytest.raises(LimitError, match="symbols for a program"):
        complexity(range(10**9))
    with pytest.raises(InputError, match="effort"):
        complexity("01", effort=0)


def test_mutated_programs_run_or_are_refused():
    assert len(fuzz(2000, seed=0)) == 5
