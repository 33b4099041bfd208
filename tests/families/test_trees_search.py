import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import ContextTree, Draws, InputError, MarkovChain, Run, identify
from pyident.base.model import is_like
from pyident.base.search import Budget
from pyident.data.transitions import transitions
from pyident.families import ContextTrees, MarkovChains
from pyident.support import limits
from tests.families.soundness import BUDGETS, SLACK, check_bounds, entropy, kl_bits, together
from tests.reference import trees as reference

FAMILIES = [ContextTrees([0, 1]), ContextTrees([0, 1], depth=1), ContextTrees([0, 1, 2])]
FAMILIES.append(ContextTrees())
TREE = ContextTree(
    {
        "b": {"a": 1, "b": 2},
        "aa": {"a": 1, "b": 3},
        "aba": {"a": 1, "b": 1},
        "bba": {"a": 4, "b": 1},
    }
)


@cache
def listed(family):
    closed = [family] if family.alphabet else [FAMILIES[0], FAMILIES[2]]
    length = 500 if family.alphabet else 300
    members = list({tree: None for f in closed for tree in itertools.islice(f, length)})
    return members, np.array([family.bits(tree) for tree in members])


def runs_for(family):
    piece = st.lists(st.sampled_from(family.alphabet or (0, 1)), min_size=1, max_size=6)
    run = st.builds(lambda head, loop, k: head[2:] + loop * k, piece, piece, st.integers(1, 6))
    return st.lists(run, min_size=1, max_size=1) | st.lists(run, min_size=2, max_size=3)


def leaves_of(tree):
    return frozenset(tree._leaves.items())


def kl_bits_of(tree, runs):
    bits = reference.data_bits(tree._leaves, runs, len(tree._alphabet))
    return bits - entropy(Run(*runs).counts.values())


@settings(max_examples=40)
@given(st.sampled_from(FAMILIES), st.sampled_from(BUDGETS), st.data())
def test_the_search_bounds_every_listed_tree(family, budget, data):
    runs = data.draw(runs_for(family))
    result = family._search(Run(*runs), budget)
    members, bits = listed(family)
    divergences = np.array([kl_bits_of(tree, runs) for tree in members])
    check_bounds(result, budget, members, bits + divergences, divergences, key=leaves_of)
    assert result.cost <= (bits + divergences).min() + SLACK
    for tree, cost, marginal, _ in result.candidates:
        assert cost == pytest.approx(family.bits(tree) + kl_bits_of(tree, runs))
        assert marginal <= cost + SLACK
        if len(runs) == 1:
            assert kl_bits(tree, Run(*runs)) == pytest.approx(kl_bits_of(tree, runs))


@pytest.mark.parametrize("run", ["aababbbaabbbabaaabab" * 2, "b" + "ab" * 20, "baab" * 12])
def test_the_pooled_cost_is_that_of_the_trees_that_repeat_the_rows(run):
    family = ContextTrees("ab", depth=3)
    first, costs = family._search(Run(run), Budget()).candidates[0], []
    for leaves in reference.shapes("ab", 3):
        if all(reference.leaf_of(first.model.states, leaf) is not None for leaf in leaves):
            rows = {leaf: first.model.row(leaf) for leaf in leaves}
            seen = reference.counted(leaves, [run])[0]
            # A tree of depth 0 takes one bit and its row, as a leaf does.
            paid = sum(family.bits(ContextTree({(): rows[leaf]})) for leaf in leaves if seen[leaf])
            splits = {leaf[i:] for leaf in leaves for i in range(1, len(leaf) + 1)}
            if all("".join(context) in run for context in splits):
                costs.append(len(splits) + paid + reference.data_bits(rows, [run], 2))
    expected = together(costs) - entropy(Run(run).counts.values())
    assert expected - SLACK <= first.marginal <= expected + 0.01
    assert expected < first.cost - 0.05


@settings(max_examples=15)
@given(runs_for(FAMILIES[2]), st.integers(0, 3))
def test_counts_give_what_the_runs_give(runs, depth):
    family, run = ContextTrees([0, 1, 2], depth=depth), Run(*runs)
    whole, kept = (family._search(x, Budget()) for x in (run, transitions(run, depth)))
    assert kept.cost == pytest.approx(whole.cost)
    assert kept.best_fit == pytest.approx(whole.best_fit)
    assert kept.evidence == pytest.approx(whole.evidence, abs=0.05)


def test_a_tree_is_recovered_and_beats_the_chains():
    verdict = identify(Run(TREE.sample(60_000, seed=1)), MarkovChains("ab") | ContextTrees("ab"))
    assert (verdict.model, verdict.status, verdict.family) == (TREE, "supported", "ContextTrees")


@pytest.mark.parametrize("loop", ["ab", "aaab", "abcb", "aabcacb", None])
def test_trees_take_nothing_from_the_chain_with_the_same_moves(loop):
    golden = MarkovChain({"a": {"b": 1}, "b": {"a": 1, "b": 1}})
    run = Run(loop * 200 if loop else golden.sample(20_000, seed=2))
    chains, trees = (family._search(run, Budget()) for family in (MarkovChains(), ContextTrees()))
    assert is_like(trees.candidates[0].model, chains.candidates[0].model)
    assert trees.evidence > trees.candidates[0].marginal - 0.07


def test_many_runs_show_how_they_begin():
    tree = ContextTree({"": {"a": 1}, "a": {"a": 1, "b": 3}, "b": {"a": 1}})
    run = Run(*(tree.sample(4, seed=seed) for seed in range(600)))
    assert ContextTrees().search(run)[0] == tree


def test_past_its_limits_the_search_keeps_to_shallow_trees(monkeypatch):
    run = Run(TREE.sample(5000, seed=1))
    monkeypatch.setattr(limits, "TREE_CONTEXTS", 8)
    result = ContextTrees("ab")._search(run, Budget())
    assert max(candidate.model.order for candidate in result.candidates) == 2
    assert result.floor <= ContextTrees("ab").bits(TREE) + kl_bits(TREE, run) < result.cost
    words = ContextTrees()._search(Run(list(range(300)) * 3), Budget(keep=1, weigh=False))
    assert words.candidates[0].model.order == 0
    assert words.floor < words.cost


def test_a_shallow_family_is_refuted_and_draws_are_refused():
    assert identify(Run("aab" * 200), ContextTrees(depth=1)).status == "refuted"
    assert identify(Run("abc"), ContextTrees("ab")).model is None
    with pytest.raises(InputError, match="order"):
        identify(Draws("ab"), ContextTrees())
