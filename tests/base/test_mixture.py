import itertools
import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import (
    Categorical,
    Draws,
    ImpossiblePrefixError,
    InexactError,
    InputError,
    LimitError,
    MarkovChain,
    Measure,
    Mixture,
    Pmf,
    Poisson,
    Run,
    identify,
    load,
)
from pyident.families import CoListed, Listed, RationalPmfs
from pyident.support.rationals import log2
from pyident.testing import check_model
from pyident.testing.strategies import measures, pmfs

FAIR, BENT = Categorical({"a": 1, "b": 1}), Categorical({"a": 3, "b": 1})
ONLY_A = Categorical({"a": 1})
STICKY = MarkovChain({"a": {"a": 3, "b": 1}, "b": {"a": 1, "b": 3}})
SWITCH = MarkovChain({"a": {"b": 1}, "b": {"a": 1}})


class Urn(Measure):
    def outcomes(self):
        return iter("ab")

    def approx(self, x, eps):
        if set(x) - set("ab"):
            return Fraction(0)
        return Fraction(1, (len(x) + 1) * math.comb(len(x), x.count("a")))


class Endless(Pmf):
    def approx_steps(self, x, eps):
        while True:
            yield


def mass(model, x):
    return math.prod(map(model.prob, x)) if isinstance(model, Pmf) else model.prob(x)


PARTS = pmfs("ab") | measures("ab") | st.sampled_from([ONLY_A, SWITCH, Categorical({"c": 1})])


@settings(max_examples=40)
@given(st.dictionaries(PARTS, st.integers(1, 9), min_size=1, max_size=4), st.text("ab", max_size=7))
def test_every_method_follows_from_the_weighted_sum(weights, x):
    def plain(prefix):
        return Fraction(sum(w * mass(m, prefix) for m, w in weights.items()), sum(weights.values()))

    mixture = Mixture(weights)
    assert mixture.prob(x) == plain(x)
    if x:
        assert mixture.log2prob(x) == pytest.approx(log2(plain(x)))
        assert mixture.log2prob(Run(x, x, "a")) == pytest.approx(log2(plain(x) ** 2 * plain("a")))
        masses = [plain(x[:end]) for end in range(len(x) + 1)]
        bits = [-log2(b / a) if a else math.inf for a, b in itertools.pairwise(masses)]
        assert mixture.surprisal(Run(x, x)).tolist() == pytest.approx(bits * 2)
    if not plain(x):
        for method in mixture.next, mixture.posterior:
            with pytest.raises(ImpossiblePrefixError):
                method(x)
        return
    row, expected = mixture.next(x), plain(x + "a") / plain(x)
    assert row.prob("a") == expected
    assert row.log2prob(["a"]) == pytest.approx(log2(expected))
    total = plain(x) * sum(weights.values())
    posterior = {m: float(w * mass(m, x) / total) for m, w in weights.items()}
    assert mixture.posterior(x) == pytest.approx(posterior)


@pytest.mark.parametrize(
    "model",
    [
        Mixture({FAIR: 1, Mixture({STICKY: "1/3", ONLY_A: 1}): 2}),
        Mixture({Urn(): 1, BENT: 1}),
        Mixture({Poisson(1): 1, Poisson(9): 1}).next([4]),
        Mixture({FAIR: 1, STICKY: 1}).next("aab" * 100),
    ],
    ids=["nested", "own part", "endless row", "row after a long run"],
)
def test_it_keeps_the_contract(model):
    check_model(model)


def test_long_runs_keep_their_digits():
    mixture, run = Mixture({FAIR: 1, BENT: 1, STICKY: 2}), STICKY.sample(100_000, seed=0)
    assert mixture.log2prob(run) == pytest.approx(STICKY.log2prob(run) - 1, abs=1e-6)
    np.testing.assert_allclose(mixture.surprisal(run)[999:], STICKY.surprisal(run)[999:], 1e-13)
    repeat = mixture.next(run).approx(run[-1], Fraction(1, 10**6))
    assert repeat == pytest.approx(0.75, abs=1e-6)
    # A part that has fallen far below the least float still takes over.
    late = Mixture({ONLY_A: 1, FAIR: 1}).surprisal("a" * 5000 + "ba")
    assert late[-2:].tolist() == pytest.approx([5001, 1])
    assert late[200] == pytest.approx(2.0**-201 / math.log(2), rel=1e-9, abs=0)


def test_a_prefix_may_be_what_data_may_not():
    halves = Mixture({Categorical({0.5: 1, 1.5: 1}): 1, Categorical({0.5: 1}): 1})
    assert halves.next([0.5]).prob(0.5) == Fraction(5, 6)


def test_the_posterior_pools_runs_and_reads_counts():
    coins = Mixture({FAIR: 1, BENT: 1})
    expected = pytest.approx({FAIR: 16 / 43, BENT: 27 / 43})
    assert coins.posterior(Run("aa", "ab")) == expected
    assert coins.posterior({"a": 3, "b": 1}) == expected
    with pytest.raises(InputError, match="order"):
        Mixture({STICKY: 1}).posterior(Draws("ab"))


def test_it_is_exact_where_its_parts_are():
    assert str(Mixture({Poisson(1): 1, Categorical({0: 1}): 1}).prob([0])) == "exp(-1)/2 + 1/2"
    with pytest.raises(InexactError):
        Mixture({Urn(): 1, FAIR: 1}).prob("a")


def test_equality_ignores_order_scale_and_nesting():
    flat = Mixture({FAIR: 3, STICKY: 1})
    nested = Mixture({Mixture({STICKY: 1, FAIR: 1}): 0.5, FAIR: "1/2", BENT: 0})
    assert len({flat, nested, pickle.loads(pickle.dumps(flat))}) == 1
    assert flat != Mixture({FAIR: 1, STICKY: 3})
    assert Mixture({STICKY: 5}) == STICKY
    assert Mixture({FAIR: 1}) != FAIR


def test_of_takes_unstruck_members_with_their_prior():
    listed = CoListed([FAIR, Endless(), None, BENT, FAIR, ONLY_A], [None] * 5000 + [2])
    assert Mixture.of(listed, members=3) == Mixture({FAIR: "11/20", BENT: "1/12"})
    assert Mixture.of(Listed([FAIR, BENT]), members=9) == Mixture({FAIR: 3, BENT: 1})
    coins = RationalPmfs("ab")
    priors = {coin: 2 ** -coins.bits(coin) for coin in itertools.islice(coins, 200)}
    expected = {coin: prior / sum(priors.values()) for coin, prior in priors.items()}
    assert Mixture.of(coins, members=200).posterior([]) == pytest.approx(expected, rel=1e-12)


def test_a_part_that_never_halts_does_not_hang_a_search():
    stuck = Mixture({Endless(): 1, FAIR: 1})
    assert len(list(itertools.islice(stuck.approx_steps("a", Fraction(1, 9)), 50))) == 50
    assert identify(Run("ab" * 20), Listed([stuck, SWITCH])).model == SWITCH


def test_saving(tmp_path):
    path, mixture = tmp_path / "model.json", Mixture.of(RationalPmfs("ab"), members=100)
    mixture.save(path)
    assert load(path) == mixture
    with pytest.raises(InputError, match="your own code"):
        Mixture({Urn(): 1}).save(path)
    part = json.loads(path.read_text())["parts"][0]
    for parts in [part, part], [part[:1]], [[3, "1"]], [[part[0], "-1"]], [], "ab":
        path.write_text(json.dumps({"format": 1, "kind": "mixture", "parts": parts}))
        with pytest.raises(InputError, match=r"model\.json"):
            load(path)


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: Mixture([FAIR]), InputError, "mapping"),
        (lambda: Mixture({"a": 1}), InputError, "Pmf or a Measure"),
        (lambda: Mixture({FAIR: -1}), InputError, "negative"),
        (lambda: Mixture({FAIR: math.nan}), InputError, "finite"),
        (lambda: Mixture({FAIR: 0}), InputError, "none is positive"),
        (lambda: Mixture.of([FAIR], members=1), InputError, "family"),
        (lambda: Mixture.of(RationalPmfs(), members=1), InputError, "alphabet"),
        (lambda: Mixture.of(Listed([]), members=1), InputError, "no members"),
        (lambda: Mixture.of(Listed([FAIR]), members=10**5), LimitError, "members"),
        (
            lambda: Mixture.of(Listed(lambda: itertools.repeat(None)), members=1),
            LimitError,
            "steps",
        ),
    ],
)
def test_bad_input_is_named(make, error, cause):
    with pytest.raises(error, match=cause):
        make()
