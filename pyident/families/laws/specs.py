"""The laws of counts as they are typed, and the data that they suit by default."""

from fractions import Fraction
from typing import Any

from pyident.base.categorical import Categorical
from pyident.base.model import Model
from pyident.base.spec import Request, Spec
from pyident.data.bins import are_binned, bins_of
from pyident.data.outcomes import is_natural
from pyident.data.transitions import seen
from pyident.families.laws.family import CountLaws
from pyident.families.laws.kinds import KINDS, RANGE, bound, checked_pins
from pyident.families.laws.law import checked, natural, probability, title
from pyident.support import limits
from pyident.support.errors import InputError


def _outcomes(request: Request) -> dict[str, Any]:
    """The pins that the request's alphabet gives. One that was only seen states no range."""
    alphabet = request.alphabet or ()
    if request.declared and alphabet and bins_of(alphabet):
        return {"alphabet": alphabet}
    return {"bins": alphabet if are_binned(alphabet) else None}


def _default(request: Request) -> CountLaws | None:
    if request.shape != "draws":
        return None
    counts, pins = seen(request.data), _outcomes(request)
    plain = all(is_natural(outcome) and outcome <= limits.COUNT for outcome in counts)
    if "alphabet" in pins:
        # On two outcomes, every law is a coin.
        suits = len(pins["alphabet"]) > 2 and (plain or are_binned(pins["alphabet"]))
        return CountLaws(**pins) if suits else None
    if are_binned(labels := request.data.counts):
        return CountLaws(bins=labels)
    return CountLaws() if plain else None


def _all(request: Request) -> CountLaws:
    ends = {end: request.settings.pop(end) for end in RANGE if end in request.settings}
    return CountLaws(**ends, **_outcomes(request))


def _head(settings: dict[str, str], start: int) -> Categorical:
    """The head of a power-law tail, from settings such as ``1=1/2``."""
    masses = {
        natural(x, "a count"): probability(p, f"the probability of {x}")
        for x, p in settings.items()
    }
    if max(masses, default=0) >= start:
        raise InputError(f"only counts below start ({start}) can be given a probability")
    if (tail := 1 - sum(masses.values(), Fraction(0))) <= 0:
        raise InputError("the probabilities below start leave nothing for the tail")
    return Categorical({**masses, start: tail})


def _spec(name: str) -> Spec:
    kind, tail = KINDS[name], name == "power_law_tail"

    def typed(settings: dict[str, str]) -> dict[str, Any]:
        return checked(settings, kind.parameters | RANGE, name)

    def make(request: Request) -> CountLaws:
        pins, request.settings = request.settings, {}
        return CountLaws(name, **typed(pins), **_outcomes(request))

    def model(settings: dict[str, str]) -> Model:
        head = {key: settings.pop(key) for key in list(settings) if tail and key.isdecimal()}
        pins = checked_pins(name, typed(settings))
        if missing := [k for k in kind.parameters if k not in pins and (tail or k != "start")]:
            raise InputError(f"the {title(name)} law needs a value for {missing[0]}")
        values = {key: pins[key] for key in kind.parameters if key in pins}
        if tail:
            values["head"] = _head(head, values.pop("start"))
        return bound(kind.build(**values), pins)

    return Spec((name, *kind.aliases), make, model=model, parameters=kind.parameters)


SPECS = [Spec(("laws", "count-laws"), _all, _default), *map(_spec, KINDS)]
