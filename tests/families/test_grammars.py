"""A grammar as a model."""

import itertools
import json
import math
import pickle
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pyident import Automaton, Categorical, Grammar, InputError, LimitError, load
from pyident.base.model import is_like
from pyident.support import limits
from pyident.testing import check_model
from tests.reference import grammars as reference

SHORT = reference.strings(3)
NESTED = Grammar({"S": {"a S b": 2, "a b": 1}})
SUMS = Grammar("E -> E '+' E [1/4] | '(' E ')' [1/8] | 'x' [5/8]")
WORDS = Grammar({"S": {"N sleeps": 2, "N says S": 1}, "N": {"Ann": 1, "the cat": 1}})


@settings(max_examples=40)
@given(reference.usable_rules)
def test_probabilities_best_parses_and_outcomes_are_those_of_all_derivations(rules):
    grammar, possible = Grammar(rules), []
    for string in SHORT:
        found, parse = reference.derivations(rules, string), grammar.parse(string)
        assert grammar.prob(string) == sum(p for p, _ in found)
        assert (parse and parse.probability) == max((p for p, _ in found), default=None)
        assert not parse or "".join(filter(str.islower, str(parse))) == string
        possible += [string] * bool(found)
    assert list(itertools.takewhile(lambda x: len(x) < 4, grammar.outcomes())) == possible


@given(reference.any_rules())
def test_mass_is_lost_exactly_if_the_expected_children_grow(rules):
    try:
        grammar, problem = Grammar(rules), ""
    except InputError as error:
        grammar, problem = None, str(error)
    assume("just itself" not in problem)
    radius = reference.spectral_radius(rules)
    assert ("loses mass" in problem) == (radius > 1 + 1e-6)
    assert not grammar or grammar._has_mean == (radius < 1 - 1e-6)


def test_outcomes_go_on_past_a_crowded_length_and_end_with_a_finite_language():
    grammar = Grammar({"S": {"A A A A A A A A": 1, "": 1, "a " * 9: 1}, "A": {"a": 1, "b": 1}})
    assert list(grammar.outcomes()) == ["", *reference.strings(8)[-256:], "a" * 9]


def test_the_edge_of_losing_mass_is_decided_exactly():
    assert Grammar({"S": {"S S": 1, "a": 1}}).prob("aaa") == Fraction(2, 32)
    assert Grammar({"S": {"S S": 1, "A": 1}, "A": {"A A": 1, "a": 1}}).prob("a") == Fraction(1, 4)
    with pytest.raises(InputError, match="loses mass: on average S"):
        Grammar({"S": {"S S": 10**40 + 1, "a": 10**40}})


@given(reference.usable_rules, st.randoms())
def test_names_and_order_do_not_matter_and_text_reads_back(rules, random):
    names = dict(zip("SAB", random.sample(["X", "Y", "Z"], 3), strict=True))
    shuffled = {
        names[name]: {
            tuple(names.get(x, x) for x in right): rules[name][right]
            for right in random.sample(list(rules[name]), len(rules[name]))
        }
        for name in ["S", *random.sample(list(rules)[1:], len(rules) - 1)]
    }
    grammar = Grammar(rules)
    assert (
        len({grammar, Grammar(shuffled), Grammar(grammar.to_nltk()), Grammar(grammar.rules)}) == 1
    )


def test_twin_nonterminals_are_one_and_other_probabilities_are_not():
    twins = Grammar({"S": {"a T b": 2, "a b": 1}, "T": {"a S b": 2, "a b": 1}})
    assert twins == NESTED != Grammar({"S": {"a S b": 1, "a b": 1}})


@given(st.fractions(0, 1, max_denominator=10**30).filter(lambda p: 0 < p < 1))
def test_any_fraction_survives_nltk_decimals(p):
    text = Grammar({"S": {"a": p, "b": 1 - p}}).to_nltk()
    assert set(text) <= set("S->'ab|[]. 0123456789")
    assert Grammar(text).prob("a") == p


def test_the_notation_is_read_as_nltk_reads_it():
    grammar = Grammar(f"""
        # The start need not come first.
        NP/sg -> "it's" [0.333] | 'a|b' [0.333] \\
            | [0.333]
        %start S
        S -> NP/sg 'go' [{1 / 7}]
        S -> 'stop' [{6 / 7}] | Unused [0.0]
        Unused -> 'never' [1.0]
    """)
    assert grammar.tokens == ("a|b", "go", "it's", "stop")
    assert grammar.prob("it's go") == grammar.prob(["go"]) == Fraction(1, 21)
    assert Grammar(grammar.to_nltk()) == grammar


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ("", "no rules"),
        (3, "text or a mapping"),
        ("S -> 'a' | 'b'", "no probabilities"),
        ("S -> 'a' [1] | 'b'", "has no probability"),
        ("S -> 'a' [0.5] | 'b' [0.6]", "sum to 1.1"),
        ("S -> 'a' [2] | 'b' [-1]", "negative"),
        ("S -> a [1]", "nonterminal a has no rules"),
        ("S -> 'a' [1]\nT = 'b'", "line 2"),
        ("S -> 'a [1]", "needs quotes"),
        ("%start T\nS -> 'a' [1]", "start T has no rules"),
        ("S -> 'a' [0.5] | T [0.5]\nT -> 'b' T [1]", "no derivation from T ever ends"),
        ("S -> S S [0.25] | 'a' [0.5] | [0.25]", "S can derive just itself"),
        ({"S": {"a": 0}}, "positive weight"),
        ({"a b": {"c": 1}}, "cannot name"),
    ],
)
def test_what_is_no_grammar_is_refused_with_the_cause(given, problem):
    with pytest.raises(InputError, match=problem):
        Grammar(given)


@pytest.mark.parametrize("grammar", [NESTED, SUMS, WORDS, Grammar({"S": {(1, "S"): 1, (): 1}})])
def test_a_grammar_keeps_the_contract_of_a_model(grammar):
    check_model(grammar)
    assert pickle.loads(pickle.dumps(grammar)) == grammar


def test_a_file_whose_probabilities_were_changed_is_refused(tmp_path):
    NESTED.save(path := tmp_path / "grammar.json")
    document = json.loads(path.read_text())
    document["rules"][0][2] = "3/4"
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match="sum to"):
        load(path)


def test_equal_distributions_are_known_in_other_forms():
    loop = Automaton({0: {"a": (1, 1)}, 1: {"b": (2, 1), None: 1}})
    for rules in (
        {"S": {"a B": 1}, "B": {"b B": 2, "": 1}},
        {"S": {"S b": 2, "a": 1}},
        {"S": {"T b": 2, "a": 1}, "T": {"S": 1}},
    ):
        assert is_like(Grammar(rules), loop)
    assert not is_like(Grammar({"S": {"S b": 1, "a": 1}}), loop)
    table = Categorical({"ac": 1, "bc": 2})
    assert is_like(Grammar({"S": {"A c": 1}, "A": {"a": 1, "b": 2}}), table)
    assert is_like(Grammar({"S": {"a T b": 1}, "T": {"a T b": 2, "": 1}}), NESTED)


def test_tangled_left_recursion_is_given_up_on():
    """Removing it would make millions of rules."""
    names = [f"N{k}" for k in range(24)]
    rules = {x: {"b": k + 1, **{f"{y} a": 1 for y in names}} for k, x in enumerate(names)}
    assert not is_like(Grammar(rules), NESTED)


def test_grammars_that_differ_only_in_long_strings_stay_apart():
    first, second = (Grammar({"S": {"a S b": 1, "": 1, "c " * k: 1}}) for k in (60, 61))
    assert not is_like(first, second)


def test_a_parse_shows_its_tree_however_deep():
    parse = WORDS.parse("Ann says the cat sleeps")
    assert parse.tree == ("S", ("N", "Ann"), "says", ("S", ("N", "the", "cat"), "sleeps"))
    assert parse.to_dot().count("->") == 8
    assert WORDS.parse("Bob sleeps") is WORDS.parse(3) is None
    assert str(NESTED.parse("a" * 3000 + "b" * 3000)).count("(S") == 3000


def test_tokens_stay_text():
    grammar = Grammar({"S": {('"]<b>&', "$\\x", "\x1b"): 1}})
    assert r"\"]<b>&amp;" in grammar.to_dot()
    assert r"\"]<b>&amp;" in grammar.parse(next(grammar.outcomes())).to_dot()
    assert "$\\x" not in grammar._repr_latex_()
    assert str(grammar).isprintable()
    with pytest.raises(InputError, match="cannot hold"):
        Grammar({"S": {("'\"",): 1}}).to_nltk()


def test_long_work_meets_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "PARSE_STEPS", 100_000)
    assert SUMS.log2prob(["x+" * 20 + "x"]) > -math.inf
    with pytest.raises(LimitError, match="string of 401 tokens"):
        SUMS.log2prob(["x", "x+" * 200 + "x"])
    doubling = Grammar({f"N{k}": {f"N{k + 1} N{k + 1}" if k < 70 else "a": 1} for k in range(71)})
    with pytest.raises(LimitError, match="sampled string"):
        doubling.sample(1)
