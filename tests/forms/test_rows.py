"""Rows that share a distribution: the order of a chain, groups, and their intervals."""

import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from pyident import (
    Categorical,
    Corpus,
    Grammar,
    InputError,
    MarkovChain,
    Monitor,
    Run,
    check,
    compare,
    identify,
)
from pyident.cli import main
from pyident.families import CountLaws, MarkovChains
from pyident.forms import intervals
from pyident.forms.homogeneity import Homogeneity
from pyident.forms.urns import KAPPAS, LN_WEIGHTS
from tests.forms import streams
from tests.verdict.simulation import assert_rare


def rows(*tables):
    return Homogeneity(
        (s, r, x, count)
        for s, table in enumerate(tables)
        for r, row in enumerate(table)
        for x, count in enumerate(row)
    )


def test_the_weights_of_the_urns_sum_to_at_most_one():
    assert 0.98 < np.exp(LN_WEIGHTS).sum() <= 1
    assert len(KAPPAS) == len(LN_WEIGHTS)


@settings(max_examples=10)
@given(st.floats(0.05, 0.95), st.integers(1, 12), st.integers(1, 12))
def test_the_e_value_has_a_mean_of_at_most_one_under_every_member(p, first, second):
    mean = sum(
        stats.binom.pmf([a, b], [first, second], p).prod()
        * 2 ** rows([[a, first - a], [b, second - b]]).evidence().low
        for a, b in itertools.product(range(first + 1), range(second + 1))
    )
    assert 0.3 < mean <= 1


def test_the_p_value_is_that_of_the_exact_conditional_test():
    table, hits = [[12, 5], [6, 13]], np.arange(18)
    g = [stats.chi2_contingency([[k, 17 - k], [18 - k, 1 + k]], False, 0).statistic for k in hits]
    exact = stats.hypergeom.pmf(hits, 36, 18, 17)[np.array(g) >= g[12] - 1e-9].sum()
    assert rows(table).p_value() == pytest.approx(exact, abs=0.012)
    huge = [[10**12 + 10**6, 10**12 - 10**6], [10**12, 10**12]]
    assert rows(huge).p_value() == pytest.approx(stats.chi2.sf(1, 1), abs=0.03)


@pytest.mark.parametrize("n", [100, 1000, 10_000])
def test_an_interval_is_at_most_seven_quarters_of_walds(n):
    for found, error in (
        (intervals.proportion(0.3 * n, n, 0.05), 0.21),
        (intervals.rate(2 * n, n, 0.05), 2),
    ):
        assert 1.5 < (found.high - found.low) / (2 * 1.96 * math.sqrt(error / n)) <= 1.75


def test_published_intervals():
    assert intervals.proportion(5474, 7324, 0.05) == pytest.approx((0.747, 0.730, 0.764), abs=0.001)
    berkeley = intervals.odds_ratio((1198, 2691), (557, 1835), 0.05)
    assert berkeley == pytest.approx((1.84, 1.45, 2.35), abs=0.01)


groups = st.sampled_from([1, 7, 200, 10**9]).flatmap(
    lambda n: st.tuples(st.integers(0, n), st.just(n))
)


@settings(max_examples=20)
@given(groups, groups)
def test_a_contrast_holds_its_estimate_and_turns_with_the_groups(first, second):
    value, low, high = intervals.difference(first, second, 0.05)
    assert -1 <= low <= value <= high <= 1
    assert intervals.difference(second, first, 0.05) == pytest.approx(
        (-value, -high, -low), abs=0.01
    )
    value, low, high = intervals.odds_ratio(first, second, 0.05)
    assert 0 <= low <= value <= high


@pytest.mark.parametrize(
    ("name", "order", "refuted", "small_p"),
    [
        ("pewee.txt", 1, True, True),
        ("golden-mean.dat", 1, False, False),
        ("el_nino.txt", 0, False, True),
        ("gene_s.txt", 1, False, True),
        ("sars_cov_2.txt", 2, True, True),
        ("sars_cov_2.txt", 3, False, True),
    ],
)
def test_the_orders_of_published_runs(shared_data, name, order, refuted, small_p):
    result = check(MarkovChains(order=order), (shared_data / "runs" / name).read_text().strip())
    assert (result.refuted, result.p_value < 0.01) == (refuted, small_p)
    assert f"p = {result.p_value:.2g}" in " ".join(str(result).split())


def test_many_short_runs_refute_an_order_as_one_long_run_does():
    stream = streams.chain(np.random.default_rng(0), 6000, [0.35, 0.35, 0.65, 0.65])
    for data in Run(stream), Run(stream.reshape(-1, 4)):
        assert check(MarkovChains(order=1), data).refuted
        assert identify(data, MarkovChains(order=1)).status == "refuted"
        assert not check(MarkovChains(order=2), data).refuted
        assert check(MarkovChains(), data).form == "A Markov chain of order 2"
    (monitor := Monitor(MarkovChains(order=1))).observe_many(Run(stream[:2000].reshape(-1, 4)))
    assert monitor.refuted


def test_a_memory_that_skips_a_symbol_refutes_independence():
    stream = streams.chain(np.random.default_rng(0), 2000, [0.3, 0.3, 0.7, 0.7])
    assert len(check(MarkovChains(order=0), stream).worst[0].context) == 2


def test_the_report_leads_with_the_form_where_the_guess_is_contradicted():
    random = np.random.default_rng(0)
    rows = {
        s: dict(zip("ACGT", (10**6 * random.dirichlet([4] * 4)).round(), strict=True))
        for s in itertools.product("ACGT", repeat=3)
    }
    verdict = identify(Run(MarkovChain(rows).sample(50_000, seed=0)), MarkovChains())
    assert (verdict.contradicted, verdict.status) == (True, "undecided")
    assert str(verdict).startswith("A Markov chain of order 3 is not refuted.")
    assert "Verdict: undecided, and contradicted." in str(verdict)


def test_an_interval_stands_beside_every_supported():
    coin, machine = {"H": 520, "T": 480}, MarkovChain({"a": {"a": 1, "b": 1}, "b": {"a": 1}})
    for verdict in identify(coin), identify(Run(machine.sample(3000, seed=0)), MarkovChains()):
        verdicts = [
            " ".join(part.split()) for part in str(verdict).split("\n\n") if "Verdict:" in part
        ]
        assert verdict.status == "supported"
        assert "could be anywhere from 0." in verdicts[0]


def test_two_groups_get_a_difference_and_an_odds_ratio():
    result = compare({"A": {"no": 700, "yes": 300}, "B": ["yes"] * 420 + ["no"] * 580})
    assert (result.refuted, result.n) == (True, 2000)
    assert (
        result.estimates["difference"].low
        < result.estimates["difference"].value
        == pytest.approx(-0.12)
    )
    assert result.estimates["difference"].high < 0
    assert result.estimates["odds_ratio"].value == pytest.approx(300 * 580 / (700 * 420))
    assert {gap.context for gap in result.worst} == {("A",), ("B",)}


def test_groups_of_counts_show_a_shift_and_their_parameters():
    random = np.random.default_rng(0)
    result = compare(
        {"A": random.poisson(30, 500), "B": random.poisson(32.5, 500)}, CountLaws("poisson")
    )
    assert result.refuted
    assert result.estimates["mean in A"].low < 30 < result.estimates["mean in A"].high < 32.5


CHAIN = MarkovChain({"a": {"a": 9, "b": 1}, "b": {"a": 1, "b": 9}})
OTHER = MarkovChain({"a": {"a": 4, "b": 1}, "b": {"a": 1, "b": 4}})
WORDS = [f"w{i}" for i in range(40)]


def sentences(seed, bias=1):
    random, p = np.random.default_rng(seed), np.append(bias, np.ones(39))
    return Corpus([tuple(random.choice(WORDS, 8, p=p / p.sum())) for _ in range(300)])


def test_runs_with_the_same_frequencies_can_differ():
    result = compare({"A": Run(CHAIN.sample(3000, seed=0)), "B": Run(OTHER.sample(3000, seed=1))})
    assert result.refuted
    assert "order 1" in " ".join(str(result).split())
    assert all(0 < low < 0.1 < high for _, low, high in result.estimates.values())


def test_corpora_differ_where_no_string_repeats():
    result = compare({"A": sentences(0), "B": sentences(1, bias=4)})
    assert result.refuted
    assert "w0" in result.worst[0].outcome


NESTED = Grammar("S -> 'a' S 'b' [2/3] | 'a' 'b' [1/3]")
SOURCES = {
    "labels": lambda seed: Categorical({"x": 314, "y": 271, "z": 141}).sample(300, seed=seed),
    "counts": lambda seed: np.random.default_rng(seed).poisson(math.pi, 200),
    "runs": lambda seed: Run(CHAIN.sample(500, seed=seed)),
    "strings": lambda seed: Corpus(NESTED.sample(100, seed=seed)),
}


@pytest.mark.parametrize("source", SOURCES)
def test_groups_from_one_source_rarely_differ(source):
    draw = SOURCES[source]
    family = CountLaws("poisson") if source == "counts" else None
    assert_rare(
        [
            compare({"A": draw(2 * seed), "B": draw(2 * seed + 1)}, family).refuted
            for seed in range(100)
        ]
    )


@pytest.mark.deep
def test_two_coins_are_rarely_told_apart_or_missed_under_peeking():
    ns, first, second = list(streams.looks(3000, 0.05)), 1 / math.e, 1 / math.pi
    assert_rare(
        [any(c.refuted for c in streams.two_groups([first] * 2, ns, seed)) for seed in range(100)]
    )
    truth = {"difference": first - second, "odds_ratio": (math.pi - 1) / (math.e - 1)}
    looks = (streams.two_groups([first, second], [10, 100, 1000], seed) for seed in range(100))
    assert_rare([any(streams.misses(c.estimates, truth) for c in own) for own in looks])


@pytest.mark.parametrize(
    ("given", "family", "cause"),
    [
        ({"A": [1]}, None, "two or more"),
        ([[1], [2]], None, "mapping"),
        ({"A": [1], "B": []}, None, "the group 'B'.*empty"),
        ({"A": [1], "B": Run([1])}, None, "all be draws"),
        ({1: [1], "1": [2]}, None, "two groups are called"),
        ({"A": Run("ab"), "B": Run("ba")}, CountLaws(), "Markov chains"),
    ],
)
def test_bad_groups_are_refused(given, family, cause):
    with pytest.raises(InputError, match=cause):
        compare(given, family)


def run(capsys, *arguments):
    status = main([*map(str, arguments), "--json"])
    printed = capsys.readouterr()
    return status, json.loads(printed.out) if printed.out else printed.err


@pytest.mark.parametrize(
    "text",
    [
        "group,answer,count\nA,yes,300\nA,no,700\nB,yes,420\nB,no,580\n",
        "Results\n\nGROUP;Answer;Count\nA;yes;300\nA;no;700\nB;yes;420\nB;no;580\nTotal;;2000\n",
        "answer\tgroup\n" + "yes\tA\n" * 300 + "no\tA\n" * 700 + "Yes\tB\n" * 420 + "No\tB\n" * 580,
    ],
    ids=["counts", "decorated", "rows"],
)
def test_a_table_is_parted_into_groups(text, tmp_path, capsys):
    (path := tmp_path / "test.csv").write_text(text)
    status, result = run(capsys, "compare", path, "--by", "group")
    assert (status, result["n"], list(result["reading"])) == (1, 2000, ["A", "B"])
    assert result["estimates"]["difference"]["value"] == pytest.approx(-0.12)


def test_groups_of_runs_come_from_files_or_from_one_table(tmp_path, capsys):
    runs = {name: model.sample(2000, seed=0) for name, model in (("A", CHAIN), ("B", OTHER))}
    lines = [f"{name},{i // 500},{x}\n" for name in runs for i, x in enumerate(runs[name])]
    (table := tmp_path / "trials.csv").write_text("group,person,choice\n" + "".join(lines))
    status, result = run(
        capsys, "compare", table, "--by", "group", "--by", "person", "--column", "choice"
    )
    assert (status, result["reading"]["A"]["data"][:6]) == (1, "4 runs")
    for name in runs:
        (tmp_path / f"{name}.txt").write_text("".join(runs[name]))
    assert run(capsys, "compare", tmp_path / "A.txt", tmp_path / "B.txt")[0] == 1
    assert "--by" in run(capsys, "compare", table)[1]


def test_a_form_is_checked_on_the_command_line(tmp_path, capsys):
    (path := tmp_path / "kicks.csv").write_text("deaths,count\n0,109\n1,65\n2,22\n3,3\n4,1\n")
    status, result = run(capsys, "check", "poisson", path)
    assert (status, result["form"], result["estimates"]["mean"]["value"]) == (0, "Poisson", 0.61)
    assert run(capsys, "check", "poisson:rate=0.6", path)[1]["form"] is None
    assert run(capsys, "check", "binomial:trials=3", path)[0] == 1
    bound = run(capsys, "check", "binomial", path, "--alphabet", "0,1,2,3,4,5,6")[1]
    assert bound["form"] == "Binomial of 6 trials"
    assert run(capsys, "identify", path)[1]["form"]["form"] == "Poisson"
