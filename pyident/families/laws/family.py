"""The family of count laws."""

import heapq
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from pyident.base.categorical import as_categorical
from pyident.base.family import Searched
from pyident.base.model import Model
from pyident.base.search import Budget, SearchResult, combine
from pyident.base.spec import Request, Spec
from pyident.coding import codes
from pyident.data.outcomes import is_natural
from pyident.data.transitions import Sample, seen
from pyident.families.laws import profiles
from pyident.families.laws.domains import Choice, Coins, Domain, Positives, Wholes, dovetail
from pyident.families.laws.law import CountLaw, is_count
from pyident.families.laws.models import (
    Binomial,
    Geometric,
    NegativeBinomial,
    Poisson,
    Uniform,
    Zipf,
)
from pyident.families.laws.search import CountTable, Profile, ShapeSearch
from pyident.support import limits
from pyident.support.errors import InputError, LimitError
from pyident.support.words import quote

LAWS: dict[str, type[CountLaw]] = {
    law._kind: law for law in (Uniform, Binomial, Geometric, Poisson, NegativeBinomial, Zipf)
}


def law_named(name: str) -> type[CountLaw]:
    key = str(name).lower().replace(" ", "_").replace("-", "_")
    if key not in LAWS:
        raise InputError(f"no law is called {quote(name)}: there are {', '.join(LAWS)}")
    return LAWS[key]


class _Code(NamedTuple):
    """One law, with its pins, as a tuple of independently coded values."""

    domains: list[Domain]
    build: Callable[..., CountLaw]
    values: Callable[[Any], tuple[Any, ...]]
    profile: Callable[[CountTable], Profile]


def _code(law: type[CountLaw], pins: dict[str, Any]) -> _Code:
    def domain(name: str, free: Domain, less: int = 0) -> Domain:
        return Choice((pins[name] - less,)) if name in pins else free

    coins, p = domain("p", Coins()), pins.get("p")
    if law is Binomial:
        trials = domain("trials", Wholes(1))
        return _Code(
            [trials, coins],
            Binomial,
            lambda m: (m.trials, m.p),
            lambda data: profiles.BinomialProfile(data, trials, p),
        )
    if law is NegativeBinomial:
        successes = domain("successes", Positives())
        return _Code(
            [successes, coins],
            NegativeBinomial,
            lambda m: (m.successes, m.p),
            lambda data: profiles.NegativeBinomialProfile(data, successes, p),
        )
    if law is Geometric:
        starts = domain("start", Choice((0, 1)))
        return _Code(
            [starts, coins],
            lambda start, p: Geometric(p, start=start),
            lambda m: (m.start, m.p),
            lambda data: profiles.GeometricProfile(data, starts, p),
        )
    if law is Poisson:
        rates = domain("rate", Positives())
        return _Code(
            [rates], Poisson, lambda m: (m.rate,), lambda data: profiles.PoissonProfile(data, rates)
        )
    if law is Zipf:
        excesses, start = domain("exponent", Positives(), 1), pins.get("start", 1)
        return _Code(
            [excesses, Choice((start,))],
            lambda excess, start: Zipf(1 + excess, start=start),
            lambda m: (m.exponent - 1, m.start),
            lambda data: profiles.ZipfProfile(data, excesses, start),
        )
    return _uniform_code(pins.get("low"), pins.get("high"))


def _uniform_code(low: int | None, high: int | None) -> _Code:
    """One end and the size. The end is the high one if only that is pinned."""
    sizes: Domain = Wholes(1)
    if low is not None and high is not None:
        sizes = Choice((Uniform(low, high).high - low + 1,))

    def profile(data: CountTable) -> Profile:
        return profiles.UniformProfile(data, sizes, low, high)

    if low is None and high is not None:
        return _Code(
            [Choice((high,)), Wholes(1, high + 1)],
            lambda high, size: Uniform(high + 1 - size, high),
            lambda m: (m.high, m.high - m.low + 1),
            profile,
        )
    return _Code(
        [Wholes(0) if low is None else Choice((low,)), sizes],
        lambda low, size: Uniform(low, low + size - 1),
        lambda m: (m.low, m.high - m.low + 1),
        profile,
    )


class CountLaws(Searched):
    """Uniform, binomial, geometric, Poisson, negative binomial and Zipf laws of counts.

    Name a law to keep only that one, and give any of its parameters to pin them. Unless pinned, a
    geometric law starts at 0 or 1, and a Zipf law at 1.

    >>> CountLaws().search({0: 109, 1: 65, 2: 22, 3: 3, 4: 1})[0]
    Poisson(rate='1/2')
    >>> next(iter(CountLaws("binomial", trials=12)))
    Binomial(trials=12, p='1/2')
    """

    def __init__(self, law: str | None = None, **pins: Any) -> None:
        if law is None and pins:
            raise InputError("name the law whose parameters are pinned: CountLaws('binomial', ...)")
        self._laws = list(LAWS.values()) if law is None else [law_named(law)]
        self._pins = self._laws[0]._checked(pins)
        self._choice = math.log2(len(self._codes()))

    def _codes(self) -> dict[type[CountLaw], _Code]:
        return {law: _code(law, self._pins) for law in self._laws}

    def __iter__(self) -> Iterator[CountLaw]:
        def members(code: _Code) -> Iterator[tuple[float, CountLaw]]:
            listings = [domain.listing() for domain in code.domains]
            return ((cost, code.build(*values)) for cost, values in dovetail(listings))

        shared: set[CountLaw] = set()
        for _, model in heapq.merge(*map(members, self._codes().values()), key=lambda m: m[0]):
            if len(_forms(model)) > 1:
                if model in shared:
                    continue
                shared.add(model)
            yield model

    def bits(self, model: Model) -> float:
        priors, laws = [Fraction(0)], self._codes()
        for form in _forms(model):
            if code := laws.get(type(form)):
                parts = zip(code.domains, code.values(form), strict=True)
                priors.append(math.prod((d.prior(v) for d, v in parts), start=Fraction(1)))
        return self._choice + codes.bits(max(priors))

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        counts = seen(sample)
        if not all(map(is_count, counts)):
            return SearchResult()
        data = CountTable(counts)
        searches = [ShapeSearch(code.profile(data)) for code in self._codes().values()]
        # The laws that can fit best go first, and spare the others most of their search.
        parts: dict[ShapeSearch, SearchResult] = {}
        for search in sorted(searches, key=lambda search: search.best_fit):
            bar = min((part.cost for part in parts.values()), default=math.inf)
            parts[search] = search.run(budget, bar)
        return combine(map(parts.__getitem__, searches), budget.keep).plus(self._choice)

    def __repr__(self) -> str:
        law = [repr(self._laws[0]._kind)] if len(self._laws) == 1 else []
        pins = [
            f"{name}={v if v.denominator == 1 else repr(str(v))}" for name, v in self._pins.items()
        ]
        return f"CountLaws({', '.join(law + pins)})"


def _forms(model: Model) -> list[CountLaw]:
    """Every law that equals the model."""
    if isinstance(model, Geometric) and model.start == 0:
        return [model, NegativeBinomial(1, model.p)]
    if isinstance(model, NegativeBinomial) and model.successes == 1:
        return [model, Geometric(model.p)]
    if isinstance(model, CountLaw) and model._range != (0, 1):
        return [model]
    row = as_categorical(model)
    counts = [x for x in row.outcomes() if is_count(x)] if row else []
    if row is None or len(counts) < len(row._weights) or counts[-1] - counts[0] >= len(counts):
        return []
    forms: list[CountLaw] = []
    with suppress(LimitError):
        forms.append(Uniform(counts[0], counts[-1]))
        if counts[0] == 0 and (trials := counts[-1]):
            odds = row.prob(1) / (trials * row.prob(0))
            forms.append(Binomial(trials, odds / (1 + odds)))
    return [form for form in forms if form == row]


def _default(request: Request) -> CountLaws | None:
    counts = (is_natural(outcome) and outcome <= limits.COUNT for outcome in seen(request.data))
    return CountLaws() if request.shape == "draws" and all(counts) else None


def _spec(law: type[CountLaw]) -> Spec:
    def make(request: Request) -> CountLaws:
        pins, request.settings = request.settings, {}
        return CountLaws(law._kind, **law._checked(pins))

    def model(settings: dict[str, str]) -> CountLaw:
        values = law._checked(settings)
        if missing := [key for key in law._parameters if key not in (*values, "start")]:
            raise InputError(f"the {law._title()} law needs a value for {missing[0]}")
        return law(**values)

    return Spec((law._kind,), make, model=model, parameters=law._parameters)


SPECS = [Spec(("laws", "count-laws"), lambda _: CountLaws(), _default), *map(_spec, LAWS.values())]
