"""The family of random fields."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from pyident import _core
from pyident.base.family import Searched, declared, family_repr
from pyident.base.model import Model
from pyident.base.search import Budget, Candidate, SearchResult, combine
from pyident.base.spec import Request, Spec
from pyident.base.traits import Traits
from pyident.coding.codes import bits, support_prior
from pyident.coding.labels import set_codes
from pyident.data.images import Size, common_size
from pyident.data.outcomes import Outcome, as_alphabet, in_order
from pyident.data.transitions import Sample, seen
from pyident.families.fields import code, images
from pyident.families.fields.model import RandomField
from pyident.support import limits
from pyident.support.information import entropy_bits, logsumexp
from pyident.support.progress import report


class RandomFields(Searched):
    """Every ``RandomField`` whose colours are in an alphabet, of one ``shape`` or of any.

    >>> ising = RandomField((4, 4), coupling="3/2")
    >>> RandomFields().search(ising.sample(2000, seed=1))[0] == ising
    True
    """

    _declared = Traits("images")

    def __init__(
        self, alphabet: Iterable[Any] | None = None, *, shape: tuple[int, int] | None = None
    ) -> None:
        self._colours = None if alphabet is None else as_alphabet(alphabet)
        self._size = None if shape is None else images.as_size(shape)
        images.require_within_limits(self._size or (1, 1), len(self._colours or (0, 1)))

    def __iter__(self) -> Iterator[RandomField]:
        return code.fields(declared(self._colours, self._name), self._size)

    def bits(self, model: Model) -> float:
        if not isinstance(model, RandomField):
            return math.inf
        return min(self._headers(model.shape, model._palette)) + code.weight_bits(model)

    def _headers(self, size: Size, colours: Sequence[Outcome]) -> list[float]:
        """The length of each way to name a shape and its colours."""
        if self._size not in (None, size) or not set(self._colours or colours).issuperset(colours):
            return [math.inf]
        named = 0 if self._size else code.size_bits(size)
        if self._colours is None:
            return [named + length for length in set_codes(colours)]
        return [named + bits(support_prior(len(colours), len(self._colours)))]

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        counts = seen(sample)
        size = common_size(counts)
        if size is None:
            return SearchResult()
        colours = images.colours_of(counts)
        if self._headers(size, colours) == [math.inf]:
            return SearchResult()
        images.require_within_limits(size, len(colours))
        report("random fields")
        found = self._search_colours(counts, size, colours, budget, math.inf)
        # A colour that never shows only lowers the likelihood. It can still shorten the code.
        unseen = len(self._colours or ()) - len(colours)
        parts = [found]
        # Nor does one image of one colour show that there is no other.
        more = self._colours or (in_order({*colours, int(0 in colours)}) if not colours[1:] else ())
        if len(more) > len(colours) and images.is_within_limits(size, len(more)):
            parts.append(self._search_colours(counts, size, more, budget, found.cost))
        if self._colours is None or unseen > 1:
            least = (0 if self._size else code.size_bits(size)) + found.best_fit
            parts.append(SearchResult(floor=least, rest=least))
        return replace(combine(parts, budget.keep), best_fit=found.best_fit)

    def _search_colours(
        self,
        counts: Mapping[Outcome, int],
        size: Size,
        colours: Sequence[Outcome],
        budget: Budget,
        rival: float,
    ) -> SearchResult:
        """The fields on just these colours."""
        times = np.array(list(counts.values()), np.int64)
        sums = (times @ images.statistics(counts, size, colours)).tolist()
        headers = self._headers(size, colours)
        entropy, others = entropy_bits(counts.values()), min(headers) - logsumexp(headers)
        turn = 1 if size[1] <= size[0] else -1  # the kernel's rows are the shorter side
        parts = []
        for form in code.forms(size, colours):
            offset = min(headers) + form.bits - entropy
            later = range(max(form.couplings) + 1, form.ratios)
            best, floor, examined, rest, best_fit = _core.search_fields(
                max(size),
                min(size),
                [*sums[:2][::turn], *sums[2:]],
                int(times.sum()),
                [*form.couplings[::turn], -1, *later],
                math.log(limits.FIELD_WEIGHT),
                rival - offset,
                budget.keep,
                budget.weigh,
                budget.effort,
            )
            candidates = [
                Candidate(
                    form.field([Fraction(*r) for r in ratios]), cost, cost - others, self._name
                )
                for cost, ratios in best
            ]
            part = SearchResult(candidates, floor, examined - others, rest - others).plus(offset)
            parts.append(replace(part, best_fit=max(best_fit - entropy, 0)))
            rival = min(rival, part.cost)
        return combine(parts, budget.keep)

    def __repr__(self) -> str:
        return family_repr("RandomFields", self._colours, shape=self._size)


def _default(request: Request) -> RandomFields | None:
    if request.shape != "images":
        return None
    return RandomFields(
        request.alphabet, shape=common_size(request.data.counts) if request.listed else None
    )


SPECS = [Spec(("fields", "random-fields"), lambda r: RandomFields(r.alphabet), _default)]
