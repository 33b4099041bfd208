"""What a survey promises, checked against members whose costs are worked out one by one."""

import math
from itertools import islice

import numpy as np
import pytest

from pyident.base.search import Budget

SLACK = 1e-6
BUDGETS = [Budget(), Budget(weigh=False), Budget(effort=0.01, keep=2), Budget(keep=1)]


def entropy(counts):
    n = sum(counts)
    return math.fsum(count * math.log2(n / count) for count in counts if count)


def together(costs):
    return -np.logaddexp2.reduce(-np.array(list(costs), float), initial=-math.inf)


def kl_bits(model, data):
    return -model.log2prob(data) - entropy(data.counts.values())


class PmfList:
    """Members of a family, with their code lengths and log-probabilities of some outcomes."""

    def __init__(self, family, members, outcomes):
        self.family, self.members, self.outcomes = family, list(members), list(outcomes)
        self.bits = np.array([family.bits(model) for model in self.members])
        self.surprisals = np.array([model.surprisal(self.outcomes) for model in self.members])

    @classmethod
    def first(cls, family, length, outcomes):
        return cls(family, islice(family, length), outcomes)

    def check(self, data, budget, described=None, slack=SLACK):
        """``described`` gives the code lengths of all a model's descriptions."""
        counts = {x: count for x, count in data.counts.items() if count}
        columns = self.surprisals[:, [self.outcomes.index(x) for x in counts]]
        divergences = columns @ np.array(list(counts.values()), float) - entropy(counts.values())
        result = self.family._search(data, budget)
        for candidate in result.candidates:
            own, bits = kl_bits(candidate.model, data), self.family.bits(candidate.model)
            assert candidate.cost == pytest.approx(bits + own, abs=slack, rel=1e-12)
            least = together(described(candidate.model)) if described else bits
            assert least + own - slack - 1e-12 * own <= candidate.marginal <= candidate.cost + slack
        check_bounds(result, budget, self.members, self.bits + divergences, divergences, slack)
        return result


def check_bounds(result, budget, members, costs, divergences, slack=SLACK, key=lambda model: model):
    costs, found = np.array(costs, float), [candidate.cost for candidate in result.candidates]
    slack += 1e-12 * min([*found, 1e18])
    named = {key(candidate.model) for candidate in result.candidates}
    assert len(named) == len(found) <= budget.keep
    assert found == pytest.approx(sorted(found), abs=slack)
    below = [members[i] for i in np.flatnonzero(costs < result.floor - slack)]
    assert [model for model in below if key(model) not in named] == []
    if result.floor >= result.cost:
        assert result.cost <= costs.min(initial=math.inf) + slack
    assert result.best_fit <= min(divergences, default=math.inf) + slack
    if budget.weigh:
        assert result.evidence <= together(costs) + slack
        assert result.evidence <= together(c.marginal for c in result.candidates) + slack
