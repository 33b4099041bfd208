"""Hardy-Weinberg proportions, which are the binomial law of two trials under other labels."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from pyident.base.categorical import Categorical, as_categorical
from pyident.base.family import Searched, family_repr
from pyident.base.form import Estimate, Evidence, Form
from pyident.base.model import Model
from pyident.base.search import Budget, Candidate, SearchResult
from pyident.base.spec import Request, Spec
from pyident.coding.labels import set_codes
from pyident.data.kinds import Data, Draws
from pyident.data.outcomes import Outcome, as_alphabet, as_outcome, in_order, show
from pyident.data.transitions import Sample, seen
from pyident.families.laws.family import CountLaws
from pyident.families.tables.genotypes import Genotypes, told
from pyident.support.errors import InputError
from pyident.support.words import shorten

_LAW = CountLaws("binomial", trials=2)


class HardyWeinberg(Searched):
    """The genotype proportions p², 2p(1 - p) and (1 - p)² of one locus with two alleles.

    Labels such as AA, Aa, aa or A/A, A/G, G/G or 0, 1, 2 explain themselves. Give any others as
    ``genotypes``, with the heterozygote in the middle; p is then the frequency of the first one's
    allele. Declared genotypes also give the family a list.

    >>> print(HardyWeinberg().search({"AA": 159, "Aa": 321, "aa": 159})[0])
    2:1:1 (Aa=1/2, AA=1/4, aa=1/4)
    """

    def __init__(self, genotypes: Iterable[Any] | None = None) -> None:
        self._genotypes: Genotypes | None = None
        if genotypes is None:
            return
        given = list(genotypes) if isinstance(genotypes, Iterable) else genotypes
        self._alphabet = as_alphabet(given)
        if len(given) != 3:
            raise InputError(f"a locus with two alleles has 3 genotypes, not {len(given):,}")
        self._genotypes = Genotypes(*map(as_outcome, reversed(given)))
        if (plain := told(self._alphabet)) and plain.one != self._genotypes.one:
            raise InputError(f"the heterozygote, {show(plain.one)}, must be in the middle")
        if plain and plain.one == 1:
            self._genotypes = plain

    def _label_bits(self, genotypes: Genotypes) -> float:
        return 0 if self._genotypes else min(set_codes(in_order(genotypes)))

    def _read(self, sample: Sample) -> tuple[Genotypes, Draws | None]:
        """The genotypes, and the sample as numbers of copies unless it has other outcomes."""
        counts = seen(sample)
        genotypes = self._genotypes or told(sample.counts) or _told(counts)
        if not set(counts) <= set(genotypes):
            return genotypes, None
        return genotypes, Draws({genotypes.index(x): count for x, count in counts.items()})

    def __iter__(self) -> Iterator[Categorical]:
        if (genotypes := self._genotypes) is None:
            raise InputError("an open HardyWeinberg has no list: declare its three genotypes")
        return (_labelled(law, genotypes) for law in _LAW)

    def bits(self, model: Model) -> float:
        weights = row._weights if (row := as_categorical(model)) else {}
        genotypes = self._genotypes or told(weights)
        if not genotypes or set(genotypes) != set(weights):
            return math.inf
        copies = Categorical._of(dict(enumerate(map(weights.__getitem__, genotypes))))
        return self._label_bits(genotypes) + _LAW.bits(copies)

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        genotypes, copies = self._read(sample)
        if copies is None:
            return SearchResult()
        result = _LAW._search(copies, budget).plus(self._label_bits(genotypes))
        if not self._genotypes and isinstance(genotypes.one, str) and 1 not in copies.counts:
            # The heterozygote could be spelled the other way round.
            rest, floor = min(result.rest, result.examined) - 2, min(result.floor, result.cost)
            result = replace(result, floor=floor, rest=rest)
        candidates = [
            Candidate(_labelled(law, genotypes), cost, marginal, self._name)
            for law, cost, marginal, _ in result.candidates
        ]
        return replace(result, candidates=candidates)

    def _forms(self, data: Data) -> list[Form]:
        genotypes, copies = self._read(data)
        if copies is None:
            strangers = _listed([x for x in seen(data) if x not in genotypes])
            raise InputError(f"the data has other outcomes than the three genotypes: {strangers}")
        return [_Equilibrium(data, f, genotypes) for f in _LAW._forms(copies)]

    def __repr__(self) -> str:
        return family_repr("HardyWeinberg", self._genotypes and reversed(self._genotypes))


class _Equilibrium(Form):
    name, size = "Hardy-Weinberg equilibrium", 1

    def __init__(self, data: Data, binomial: Form, genotypes: Genotypes) -> None:
        super().__init__(data)
        self._binomial, self._genotypes = binomial, genotypes
        self.remark = f"The allele is the one that {show(genotypes.two)} has two copies of."

    def evidence(self, bar: float) -> Evidence:
        return self._binomial.evidence(bar)

    @cached_property
    def model(self) -> Categorical:
        return _labelled(self._binomial.model, self._genotypes)

    def estimates(self, alpha: float) -> dict[str, Estimate]:
        return {"allele_frequency": self._binomial.estimates(alpha)["p"]}

    def p_value(self) -> float | None:
        return self._binomial.p_value()

    def distance(self, alpha: float) -> float | None:
        return self._binomial.distance(alpha)


def _labelled(law: Model, genotypes: Genotypes) -> Categorical:
    return Categorical({label: law.prob(copies) for copies, label in enumerate(genotypes)})


def _listed(labels: Iterable[Outcome]) -> str:
    return shorten(", ".join(map(show, labels)), 60)


def _told(labels: Collection[Outcome]) -> Genotypes:
    if genotypes := told(labels):
        return genotypes
    raise InputError(
        f"cannot tell the heterozygote among {_listed(labels)}: use labels such as AA, Aa, aa, or"
        " name three genotypes with the heterozygote in the middle, as in"
        " HardyWeinberg(['red', 'pink', 'white']) or hardy-weinberg:genotypes=red/pink/white"
    )


def _make(request: Request) -> HardyWeinberg:
    if "genotypes" in request.settings:
        return HardyWeinberg(map(str.strip, request.settings.pop("genotypes").split("/")))
    return HardyWeinberg(reversed(_told(request.alphabet)) if request.alphabet else None)


def _default(request: Request) -> HardyWeinberg | None:
    """For three labels that spell genotypes. The laws of counts cover 0, 1 and 2."""
    if request.shape != "draws" or request.data is None or request.listed:
        return None
    labels = request.alphabet or request.data.counts
    genotypes = told(labels) if len(labels) == 3 else None
    if not genotypes or genotypes.one == 1 or not set(seen(request.data)) <= set(labels):
        return None
    return HardyWeinberg(reversed(genotypes) if request.alphabet else None)


SPECS = [Spec(("hardy-weinberg",), _make, _default)]
