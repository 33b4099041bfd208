"""All distributions with rational probabilities on finitely many outcomes."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from pyident import _core
from pyident.base.categorical import Categorical, as_categorical
from pyident.base.family import Block, Searched, declared, family_repr
from pyident.base.form import Form
from pyident.base.model import Model
from pyident.base.search import Budget, Candidate, SearchResult, ranked
from pyident.base.spec import Request, Spec
from pyident.coding import rows
from pyident.coding.codes import bits, composition_prior
from pyident.coding.labels import OpenSupports, set_codes
from pyident.data.kinds import Data, Draws
from pyident.data.outcomes import Outcome, as_alphabet
from pyident.data.transitions import Sample, seen
from pyident.forms.free import FreeProbabilities
from pyident.support import limits
from pyident.support.arrays import Ints
from pyident.support.information import logdiffexp, logsumexp

_LOOSE = 1  # bits
_CROWD = 4  # bits for each outcome; a bound further ahead of the best rows is not of their crowd


class RationalPmfs(Searched):
    """Every ``Categorical`` on an alphabet, the simplest first.

    With no alphabet the family is open: it also holds rows with outcomes not seen yet, and has a
    search but no list.

    >>> coins = RationalPmfs("HT")
    >>> round(coins.bits(Categorical({"H": 3, "T": 1})), 2)
    6.14
    >>> print(coins.search({"H": 148, "T": 52})[0])
    3:1 (H=3/4, T=1/4)
    """

    def __init__(self, alphabet: Iterable[Any] | None = None) -> None:
        self._alphabet = None if alphabet is None else as_alphabet(alphabet)
        self._known = frozenset(self._alphabet or ())

    def __iter__(self) -> Iterator[Categorical]:
        return rows.all_rows(declared(self._alphabet, self._name))

    def bits(self, model: Model) -> float:
        row = as_categorical(model)
        if row is None:
            return math.inf
        if self._alphabet is None:
            composition = composition_prior(len(row._weights), row._denominator)
            return min(set_codes(list(row._weights))) + bits(composition)
        if not self._known.issuperset(row._weights):
            return math.inf
        return bits(rows.row_prior(row, len(self._alphabet)))

    def _blocks(self) -> Iterator[Block]:
        alphabet = declared(self._alphabet, self._name)

        def model(indices: Ints, weights: Ints, i: int) -> Model:
            return rows.to_row(alphabet, indices[i], weights[i])

        return (
            Block(indices, weights / weights[0].sum(), partial(model, indices, weights))
            for indices, weights in rows.row_batches(len(alphabet))
        )

    def _forms(self, data: Data) -> list[Form]:
        known = self._alphabet is None or self._known.issuperset(seen(data))
        return [FreeProbabilities(data)] if known and type(data) is Draws else []

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        counts = seen(sample)
        limits.require(len(counts), limits.OUTCOMES, "distinct outcomes for a table")
        if self._alphabet is None:
            candidates, floor, supports, best = self._search_open(counts, budget)
        elif self._known.issuperset(counts):
            supports = rows.subsets(len(self._alphabet), len(counts))
            found = rows.best_rows(list(counts.values()), supports, budget)
            named, floor = rows.fit_row(counts, self._alphabet, found)
            candidates = [Candidate(row, cost, cost, self._name) for row, cost in named]
            best = candidates[0].cost
        else:
            return SearchResult()
        if not budget.weigh:
            return SearchResult(candidates, floor, 0, math.inf, 0)
        total, most, plain = rows.evidence(list(counts.values()), supports, best, budget.effort)
        listed = logsumexp(candidate.marginal for candidate in candidates)
        # One row has no more mass than all the unlisted ones together.
        floor = max(floor, logdiffexp(total, listed))
        # Rows that add unseen outcomes count as examined only if the sum comes near their bound, or
        # if the guess is one of a crowd of them, whose size only the bound tells.
        first, examined = candidates[0], min(most, plain, listed)
        size = len(list(first.model.outcomes()))
        crowded = size > len(counts) and -_CROWD * size < total - listed
        if total < examined - _LOOSE and not (crowded and listed < first.marginal - _LOOSE):
            return SearchResult(candidates, floor, examined, logdiffexp(total, examined), 0)
        return SearchResult(candidates, floor, total, math.inf, 0)

    def _search_open(
        self, counts: Mapping[Outcome, int], budget: Budget
    ) -> tuple[list[Candidate], float, _core.Supports, float]:
        outcomes, size = list(counts), len(counts)
        sets = OpenSupports(outcomes)
        listed = _core.Supports(-sets.best, -sets.total, -math.inf, sets.named)
        found = rows.best_rows(list(counts.values()), listed, budget)
        # Rows that add still more outcomes waste this much, on average, on those they add.
        added, n = len(sets.best), sum(counts.values())
        waste = sum(math.log2((n + j) / (size - 1 + j)) for j in range(1, added + 1))
        floor, candidates = min(found.floor, sets.beyond + waste), []
        for weights, cost in found.rows:
            extras = sets.extras(len(weights) - size)
            row = rows.named_row(outcomes, extras, weights)
            if extras:  # other extras could do as well
                floor = min(floor, cost)
            rest, codes = cost - float(sets.best[len(extras)]), set_codes(list(row._weights))
            candidates.append(
                Candidate(row, rest + min(codes), rest + logsumexp(codes), self._name)
            )
        candidates = ranked(candidates)
        supports = _core.Supports(-sets.best, -sets.total, -sets.beyond, sets.named)
        return candidates, floor, supports, candidates[0].marginal

    def __repr__(self) -> str:
        return family_repr("RationalPmfs", self._alphabet)


def _default(request: Request) -> RationalPmfs | None:
    if request.shape == "draws":
        return RationalPmfs(request.alphabet)
    # Of strings and images, the declared alphabet is that of their parts.
    return None if request.shape == "run" or request.listed else RationalPmfs()


SPECS = [Spec(("rational", "rational-pmfs"), lambda r: RationalPmfs(r.alphabet), _default)]
