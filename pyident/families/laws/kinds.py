"""The laws that have names, and their pins."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from pyident.base.categorical import Categorical, as_categorical
from pyident.data.bins import bins_of
from pyident.data.outcomes import as_alphabet, is_natural
from pyident.families.laws.compound import Binned, Blend, Hurdle, Truncated, ZeroInflated
from pyident.families.laws.law import (
    CountLaw,
    Parameters,
    above_one,
    checked,
    counting,
    is_count,
    natural,
    positive,
    probability,
)
from pyident.families.laws.models import (
    BetaBinomial,
    Binomial,
    Geometric,
    LogSeries,
    NegativeBinomial,
    Poisson,
    Uniform,
    Zipf,
)
from pyident.support.errors import InputError, LimitError
from pyident.support.words import quote

RANGE: Parameters = {"low": natural, "high": natural}


class Kind(NamedTuple):
    """A named law.

    Attributes:
        parameters: What can be pinned, beside the range.
        build: Makes a member from its parameters, given by name.
        read: The ways in which a law may be a member, each as the values of the parameters.
        aliases: Its other names.
    """

    parameters: Parameters
    build: Callable[..., CountLaw]
    read: Callable[[Any], list[dict[str, Any]]]
    aliases: tuple[str, ...] = ()


def _simple(law: type[CountLaw]) -> Kind:
    return Kind(law._parameters, law, lambda model: [model._values] if type(model) is law else [])


def _zeros(compound: type[ZeroInflated | Hurdle], zeros: str) -> Kind:
    """A Poisson law with one more parameter, for its zeros."""

    def read(model: Any) -> list[dict[str, Any]]:
        if type(model) is not compound or type(law := model.law._plain) is not Poisson:
            return []
        return [{"rate": law.rate, zeros: getattr(model, zeros)}]

    return Kind(
        {"rate": positive, zeros: probability},
        lambda rate, **values: compound(Poisson(rate), values[zeros]),
        read,
        (compound._kind,),
    )


def _mixture(law: type[CountLaw]) -> Kind:
    """Two laws of one kind, which differ in their last parameter."""
    *shared, own = law._parameters
    pair = f"{own}1", f"{own}2"

    def build(weight: Fraction, **values: Any) -> Blend:
        if values[pair[0]] == values[pair[1]]:
            raise InputError(f"{pair[0]} and {pair[1]} of a mixture must differ")
        common = {name: values[name] for name in shared}
        return Blend(
            law(**common, **{own: values[pair[0]]}), law(**common, **{own: values[pair[1]]}), weight
        )

    def read(model: Any) -> list[dict[str, Any]]:
        if not (type(model) is Blend and type(model.first) is type(model.second) is law):
            return []
        first, second = model.first._values, model.second._values
        return [
            {**a, pair[0]: a[own], pair[1]: b[own], "weight": weight}
            for a, b, weight in ((first, second, model.weight), (second, first, 1 - model.weight))
        ]

    parameters = {name: law._parameters[name] for name in shared}
    parameters |= dict.fromkeys(pair, law._parameters[own])
    return Kind({**parameters, "weight": probability}, build, read)


def _tail(head: Categorical, exponent: Fraction) -> CountLaw:
    """A power-law tail. The head's last count is the start, and has the whole tail's mass."""
    *below, start = head._weights
    tail = Zipf(exponent, start=start)
    if not below:
        return tail
    return Blend(Categorical({x: head._weights[x] for x in below}), tail, 1 - head.prob(start))


def _read_tail(model: Any) -> list[dict[str, Any]]:
    masses = {}
    if type(model) is Blend and type(model.first) is Categorical:
        masses = {x: model.weight * model.first.prob(x) for x in model.first.outcomes()}
        model = model.second._within(*model.second._range)
    if type(model) is not Zipf or model.start in masses:
        return []
    head = Categorical({**masses, model.start: 1 - sum(masses.values())})
    return [{"head": head, "exponent": model.exponent}]


# The six laws that are compared when none is named.
LAWS: dict[str, type[CountLaw]] = {
    law._kind: law for law in (Uniform, Binomial, Geometric, Poisson, NegativeBinomial, Zipf)
}
KINDS = {
    **{name: _simple(law) for name, law in LAWS.items()},
    "beta_binomial": _simple(BetaBinomial),
    "log_series": _simple(LogSeries),
    "zero_inflated_poisson": _zeros(ZeroInflated, "share"),
    "hurdle_poisson": _zeros(Hurdle, "zero"),
    "poisson_mixture": _mixture(Poisson),
    "binomial_mixture": _mixture(Binomial),
    "power_law_tail": Kind({"start": counting, "exponent": above_one}, _tail, _read_tail),
}


def kind_named(name: str) -> str:
    """The canonical name of a law."""
    key = str(name).lower().replace(" ", "_").replace("-", "_")
    for canonical, kind in KINDS.items():
        if key in (canonical, *kind.aliases):
            return canonical
    raise InputError(f"no law is called {quote(name)}: there are {', '.join(KINDS)}")


def checked_pins(name: str | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """The pins as numbers, with ``alphabet`` turned into the range, trials and bins it states."""
    pins = dict(given)
    alphabet, bins = pins.pop("alphabet", None), pins.pop("bins", None)
    ends = {end: pins.pop(end) for end in RANGE if end in pins}
    if name is None and pins:
        raise InputError("name the law whose parameters are pinned: CountLaws('binomial', ...)")
    if name is not None:
        pins = checked(pins, KINDS[name].parameters, name)
    pins |= {end: natural(value, end) for end, value in ends.items() if value is not None}
    if alphabet is not None:
        labels = as_alphabet(alphabet)
        if (spans := bins_of(labels)) is None:
            raise InputError(
                f"the laws need an alphabet of counts, or of bins that do not overlap, not"
                f" {quote(list(labels))}"
            )
        (low, _), *_ = spans = sorted(spans)
        stated = {"low": low, "high": spans[-1][1]}
        if low == 0 and stated["high"] and (name is None or "trials" in KINDS[name].parameters):
            stated["trials"] = stated["high"]
        pins |= {k: natural(v, k) for k, v in stated.items() if v is not None and k not in pins}
        if bins is None and not all(map(is_natural, labels)):
            bins = labels
    if pins.get("high", math.inf) < pins.get("low", 0):
        raise InputError(f"high ({pins['high']}) is below low ({pins['low']})")
    return pins if bins is None else {**pins, "bins": Binned(Uniform(0, 0), bins).labels}


def bound(law: CountLaw, pins: Mapping[str, Any]) -> CountLaw | Binned:
    """The law within the range and the bins that the pins state."""
    low, high = pins.get("low", 0), pins.get("high")
    if law._clip(low, high) != law._range:
        law = Truncated(law, low, high)
    return Binned(law, pins["bins"]) if "bins" in pins else law


def unbound(model: object) -> object:
    """The law that is within a model's bins and range."""
    while isinstance(model, Binned | Truncated):
        model = model.law
    return model


def spellings(model: object) -> list[CountLaw]:
    """The model if it is a law, and every classic law that equals it."""
    if isinstance(model, CountLaw):
        model = model._plain
    if isinstance(model, Geometric) and model.start == 0:
        return [model, NegativeBinomial(1, model.p)]
    if isinstance(model, NegativeBinomial) and model.successes == 1:
        return [model, Geometric(model.p)]
    own = [model] if isinstance(model, CountLaw) else []
    if own and own[0]._kind in LAWS and own[0]._range != (0, 1):
        return own
    row = as_categorical(model)
    counts = [x for x in row.outcomes() if is_count(x)] if row else []
    if row is None or len(counts) < len(row._weights) or counts[-1] - counts[0] >= len(counts):
        return own
    laws: list[CountLaw] = []
    with suppress(LimitError):
        laws.append(Uniform(counts[0], counts[-1]))
        if counts[0] == 0 and (trials := counts[-1]):
            odds = row.prob(1) / (trials * row.prob(0))
            laws.append(Binomial(trials, odds / (1 + odds)))
    return own + [law for law in laws if law == row and type(law) is not type(model)]
