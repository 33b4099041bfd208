import math
from collections import Counter
from functools import cache
from itertools import combinations, islice
from string import ascii_lowercase

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyident import Categorical, Draws, InputError, MarkovChain, Run
from pyident.base.search import Budget
from pyident.coding.labels import alphabet_bits, set_codes
from pyident.data.transitions import transitions
from pyident.families import MarkovChains, RationalPmfs
from pyident.families.chains import graph
from tests.families.soundness import BUDGETS, SLACK, check_bounds, entropy, kl_bits, together
from tests.reference import rows

FAMILIES = [
    MarkovChains("01"),
    MarkovChains("01", order=0),
    MarkovChains("01", order=1),
    MarkovChains("01", order=2),
    MarkovChains("01", ergodic=True),
    MarkovChains("01", order=2, ergodic=True),
    MarkovChains("012"),
    MarkovChains("012", order=1, ergodic=True),
    MarkovChains("0"),
    MarkovChains("0", order=2),
    MarkovChains(),
    MarkovChains(order=1),
    MarkovChains(ergodic=True),
]
budgets = st.sampled_from(BUDGETS)


def numbered(text):
    """Numbers are the cheapest labels, so they give larger open alphabets their best chance."""
    return [int(symbol) for symbol in text]


def texts(family, least=1):
    pieces = st.text("".join(family.alphabet or "01"), min_size=least, max_size=7)
    repeats = st.builds(
        lambda head, loop, k: head[2:] + loop * k, pieces, pieces, st.integers(1, 9)
    )
    return st.one_of(pieces, repeats).map(list if family.alphabet else numbered)


@cache
def listed(family):
    if family.alphabet:
        members = list(islice(family, 500))
    else:
        alphabets = [a for size in (1, 2, 3) for a in combinations(range(3), size)]
        closed = (MarkovChains(a, order=family._order, ergodic=family._ergodic) for a in alphabets)
        members = list({rows_of(m): m for f in closed for m in islice(f, 130)}.values())
    return members, np.array([family.bits(model) for model in members])


def rows_of(chain):
    return frozenset(chain._rows.items())


@cache
def row_bits(row, alphabet):
    size = len(row._weights)
    support = rows.closed_supports(alphabet, size)[0][0]
    return rows.row_bits(row._denominator, size) - math.log2(support)


def described(family, chain, order, runs):
    """The bits of the runs, and of the chain's rows as a table of this order, from the definition.

    The first symbols of the runs take the KT urn; then each state that they lead to takes a row.
    """
    alphabet = family.alphabet or list(chain.outcomes())
    bits = (order + 1) * (family._order is None)

    def row(context):
        return chain._rows.get(context[len(context) - chain.order :])

    urn = Counter()
    for run in runs:
        for i, symbol in enumerate(run):
            head = tuple(run[max(i - order, 0) : i])
            if i < order:
                share = (urn[head, symbol] + 0.5) / (urn[head] + len(alphabet) / 2)
                urn.update([(head, symbol), head])
            else:
                share = (
                    row(head)._weights.get(symbol, 0) / row(head)._denominator if row(head) else 0
                )
            if not share or symbol not in alphabet:
                return math.inf, set()
            bits -= math.log2(share)
    states = list({tuple(run[:order]) for run in runs if len(run) >= order})
    for state in states:
        if row(state) is None or len(states) > 100:  # so large a table has next to no mass
            return math.inf, set()
        states += {(*state, x)[1:] for x in row(state).outcomes()}.difference(states)
    if family.alphabet is None and not order:
        only = row(())
        bits += together(set_codes(alphabet)) + rows.row_bits(only._denominator, len(alphabet))
    else:
        bits += sum(row_bits(row(state), len(alphabet)) for state in states)
        bits += alphabet_bits(alphabet) if family.alphabet is None else 0
    return bits - entropy(Counter(x for run in runs for x in run).values()), set(states)


def check_pooled(family, result, runs):
    for candidate in result.candidates[:2]:
        chain = candidate.model
        orders = range(chain.order, chain.order + (14 if family._order is None else 1))
        costs = (described(family, chain, order, runs)[0] for order in orders)
        assert together(costs) - 1e-3 <= candidate.marginal <= candidate.cost + SLACK


def divergences_of(members, data):
    return np.array([model._kl_bits(data) for model in members])


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
@settings(max_examples=10)
@given(st.data(), budgets)
def test_the_search_of_one_run_is_sound(family, data, budget):
    symbols = data.draw(texts(family))
    run, (members, bits) = Run(symbols), listed(family)
    result = family._search(run, budget)
    for candidate in result.candidates:
        cost = family.bits(candidate.model) + kl_bits(candidate.model, run)
        assert candidate.cost == pytest.approx(cost, abs=SLACK)
    divergences = divergences_of(members, run)
    check_bounds(result, budget, members, bits + divergences, divergences, key=rows_of)
    check_pooled(family, result, [symbols])


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
@settings(max_examples=4)
@given(st.data(), budgets)
def test_the_search_of_several_runs_is_sound(family, data, budget):
    runs = data.draw(st.lists(texts(family, least=3), min_size=2, max_size=4))
    run, members, costs = Run(*runs), [], []
    for model in listed(family)[0]:
        cost, states = described(family, model, model.order, runs)
        if states == set(model._rows) and (family.alphabet or model.order):
            members.append(model)
            costs.append(cost)
    result = family._search(run, budget)
    for chain, cost, *_ in result.candidates:
        assert chain.log2prob(run) > -math.inf
        if min(map(len, runs)) >= chain.order > 0 and len(chain.states) <= 100:
            assert cost == pytest.approx(described(family, chain, chain.order, runs)[0], abs=SLACK)
    check_bounds(result, budget, members, costs, divergences_of(members, run), key=rows_of)
    check_pooled(family, result, runs)


@pytest.mark.parametrize("family", FAMILIES[:8], ids=repr)
@settings(max_examples=3)
@given(st.data())
def test_the_search_of_a_learners_counts_is_sound(family, data):
    run, budget = Run(data.draw(texts(family))), Budget(weigh=False)
    kept = [(m, bits) for m, bits in zip(*listed(family), strict=True) if m.order <= 2]
    members, bits = zip(*kept, strict=True)
    divergences = divergences_of(members, run)
    result = family._search(transitions(run, 2), budget)
    check_bounds(result, budget, members, bits + divergences, divergences, key=rows_of)


@pytest.mark.parametrize("alphabet", [None, "01"])
@pytest.mark.parametrize("runs", [["0"], ["01"], ["01", "0"], ["0110101", "1", "00"]])
def test_runs_shorter_than_the_order_get_a_chain_that_can_give_them(alphabet, runs):
    best = MarkovChains(alphabet, order=3).search(Run(*runs))[0]
    assert best.order == 3
    assert best.log2prob(Run(*runs)) > -math.inf


@pytest.mark.parametrize("alphabet", [None, ascii_lowercase, ascii_lowercase + "0123456789"])
def test_the_search_of_many_symbols_is_sound(alphabet):
    letters = ascii_lowercase
    truth = MarkovChain({x: {letters[i - 1]: 1, letters[i - 4]: 2} for i, x in enumerate(letters)})
    run, family = Run(truth.sample(60_000, seed=2)), MarkovChains(alphabet)
    result = family._search(run, Budget())
    assert result.candidates[0].model == truth
    members = [truth, MarkovChain({(): Categorical(run.counts)})]
    divergences = [kl_bits(model, run) for model in members]
    costs = [family.bits(model) + own for model, own in zip(members, divergences, strict=True)]
    assert result.cost == pytest.approx(costs[0], abs=SLACK)
    check_bounds(result, Budget(), members, costs, divergences)


def test_a_union_counts_a_pmf_and_its_chain_of_order_zero_as_one():
    run, pmfs, chains = Run("0010111001011100"), RationalPmfs("01"), MarkovChains("01", order=0)
    best, *rivals = (pmfs | chains)._search(run, Budget()).candidates
    assert best.marginal == pytest.approx(pmfs._search(run, Budget()).cost)
    assert best.cost == pytest.approx(best.marginal + 1)
    assert all(rival.model.log2prob(run) < -16 for rival in rivals)


def test_a_short_run_is_not_weighed_through_huge_tables(monkeypatch):
    sizes, depths = [], graph.depths

    def recorded(*arguments):
        sizes.append(len(states := depths(*arguments)))
        return states

    monkeypatch.setattr(graph, "depths", recorded)
    MarkovChains("012")._search(Run("1122111021110"), Budget())
    assert 0 < max(sizes) < 1000


def test_draws_have_no_order():
    with pytest.raises(InputError, match="needs the order"):
        MarkovChains().search(Draws("0101"))


def test_a_symbol_outside_the_alphabet_leaves_no_member():
    assert MarkovChains("01").search("012") == []
