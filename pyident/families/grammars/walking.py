"""Trying the first grammars of a list, so that the search cannot cost a learner its guarantee."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from pyident.base.search import Budget
from pyident.data.outcomes import Outcome
from pyident.data.tokens import coded
from pyident.families.grammars.code import Code, Member
from pyident.families.grammars.fitting import Strings
from pyident.families.grammars.model import Grammar
from pyident.support.arrays import Floats
from pyident.support.errors import LimitError

_MEMBERS, _STEPS_A_MEMBER, _PROBES, _SHORT = 256, 16, 8, 24
_BEHIND = 20  # bits
_WORK = 2_000_000  # tokens


class _Early:
    """The first members of a code's list, with cached log-probabilities of strings.

    A learner asks about the same members and the same frequent strings again and again.
    """

    def __init__(self, code: Code, count: int) -> None:
        self.steps: list[Member | None] = []
        self.members: list[Member] = []
        for step in itertools.islice(code.members(), count * _STEPS_A_MEMBER):
            self.steps.append(step)
            self.members += filter(None, [step])
            if len(self.members) == count:
                break
        self.bits = np.array([member.bits for member in self.members])
        self.column = lru_cache(maxsize=256)(self._column)

    def _column(self, string: tuple[Outcome, ...]) -> Floats:
        column, used = np.full(len(self.members), -math.inf), set(string)
        for i, (grammar, _, _) in enumerate(self.members):
            if used.issubset(grammar.tokens):
                column[i] = grammar._log2_coded(coded([string], grammar.tokens))[0]
        return column


_early = lru_cache(maxsize=8)(_Early)


def _first(code: Code, wanted: float) -> _Early:
    """About ``wanted`` first members of the list, or fewer if they are large."""
    return _early(code, 1 << math.ceil(math.log2(max(wanted / max(code.size / _SHORT, 1), 1))))


def listed(code: Code) -> Iterator[Member | None]:
    """The code's list. Its beginning is worked out only once."""
    yield from (steps := _first(code, _MEMBERS).steps)
    yield from itertools.islice(code.members(), len(steps), None)


def walk(
    code: Code, data: Strings, budget: Budget, bar: float
) -> tuple[dict[Grammar, float], float]:
    """The costs of the best early members, and a cost that no other member is below.

    It passes over members that are far behind ``bar``.
    """
    early = _first(code, max(_MEMBERS * budget.effort, data.n**0.25))
    if not early.members:
        return {}, 0
    # Taking the strings that are not probed as one outcome can only lower the KL divergence.
    probes = [
        i for i in np.argsort(-data.counts, kind="stable")[:_PROBES] if data.lengths[i] <= _SHORT
    ]
    columns = np.array([early.column(data.string(i)) for i in probes]).reshape(-1, len(early.bits))
    counts = data.counts[probes]
    least = early.bits + counts @ (np.log2(counts / data.n)[:, None] - columns)
    if rest := data.n - counts.sum():
        left = np.maximum(1 - np.exp2(columns).sum(axis=0), 0) + 1e-14
        least += rest * np.log2(rest / data.n / left)
    costs: dict[Grammar, float] = {}
    floor, work = float(early.members[-1].floor), _WORK * budget.effort
    for i in np.argsort(least, kind="stable").tolist():
        grammar, bits, _ = early.members[i]
        work -= float(data.lengths @ data.lengths) * (rest > 0)
        crowded = len(costs) >= 2 * budget.keep and least[i] > bar
        if least[i] == math.inf or least[i] > bar + _BEHIND or crowded or work < 0:
            return costs, min(floor, least[i])
        try:
            costs[grammar] = bits + data.kl_bits_of(grammar) if rest else float(least[i])
        except LimitError:
            return costs, min(floor, least[i])
        bar = min(bar, costs[grammar])
    return costs, floor
