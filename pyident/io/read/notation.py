"""Models and families as people type them: ``round=3,wrinkled=1``, ``binomial:trials=12``."""

import itertools
import math
import os
import re
from collections.abc import Sequence

from pyident.base.categorical import Categorical
from pyident.base.family import Family, union
from pyident.base.model import Model
from pyident.base.spec import Request
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome
from pyident.families import (
    registry,
)
from pyident.io.read.loading import load
from pyident.support import limits
from pyident.support.errors import InputError, naming
from pyident.support.text import read_text
from pyident.support.words import printable, quote


def parse_settings(text: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for item in filter(str.strip, text.split(",")):
        name, equals, value = (part.strip() for part in item.rpartition("="))
        if not (name and equals and value):
            raise InputError(f"expected name=value, not {quote(item)}")
        if name in settings:
            raise InputError(f"{quote(name)} is given twice")
        settings[name] = value
    return settings


def parse_outcomes(labels: Sequence[str]) -> list[Outcome]:
    """Whole numbers if all are, as in a data file."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,99}", label) for label in labels)
    return [int(label) if whole else label for label in labels]


def parse_model(text: str) -> Model:
    """A model file, a grammar, weights such as ``H=1,T=2``, or a law: ``poisson:rate=7/2``.

    Weights joined by a star are independent variables: ``H=1,T=1*red=3,white=1``. A label such as
    ``H/red`` stays text, and ``matching`` spells a file's joint outcomes in the same way.
    """
    specs = registry.specs()
    for suffix, read in (item for spec in specs for item in spec.files.items()):
        if text.lower().endswith(suffix):
            with naming(printable(text)):
                return read(read_text(text))
    if re.fullmatch(r"[0-9]+(:[0-9]+)+", text) and not os.path.exists(text):
        raise InputError(f"the weights {text} need their outcomes, as in round=3,wrinkled=1")
    if "=" not in text or os.path.exists(text):
        return load(text)
    name, _, rest = text.partition(":")
    if (spec := registry.named(name)) and spec.model:
        return spec.model(parse_settings(rest))
    if spec and rest:
        raise InputError(f"{quote(name)} is a family, not one model: use identify --family")
    factors = [parse_settings(factor) for factor in _factors(text)]
    if any(rest.partition("=")[0].strip() in spec.parameters for spec in specs):
        laws = ", ".join(spec.names[0] for spec in specs if spec.model)
        raise InputError(f"no law is called {quote(name)}: there are {laws}")
    rows = [
        Categorical(dict(zip(parse_outcomes(list(f)), f.values(), strict=True))) for f in factors
    ]
    return _product(rows) if rows[1:] else rows[0]


def _factors(text: str) -> list[str]:
    """The text cut at each star that follows a weight. Any other star is part of a label."""
    stars = [match.end() for match in re.finditer(r"=\s*[0-9.][0-9./eE+-]*\s*\*", text)]
    return [text[start : end - 1] for start, end in itertools.pairwise([0, *stars, len(text) + 1])]


def _product(rows: Sequence[Categorical]) -> Categorical:
    """The joint distribution of independent variables."""
    limits.require(
        math.prod(len(row._weights) for row in rows), limits.OUTCOMES, "distinct outcomes"
    )
    cells = itertools.product(*(row._weights for row in rows))
    weights = map(math.prod, itertools.product(*(row._weights.values() for row in rows)))
    return Categorical(dict(zip(cells, weights, strict=True)))


def parse_families(
    texts: Sequence[str],
    alphabet: Sequence[Outcome] | None,
    data: Data | None = None,
    *,
    declared: bool = True,
) -> Family:
    """The union of the families that are named as in ``--family``."""
    return union(_family(text, Request(alphabet, data=data, declared=declared)) for text in texts)


def _family(text: str, request: Request) -> Family:
    name, _, rest = text.partition(":")
    request.settings = parse_settings(rest)
    if not (spec := registry.named(name)):
        raise InputError(f"no family is called {quote(name)}: there are {registry.names()}")
    family = spec.make(request)
    for unknown in request.settings:
        raise InputError(f"the family {quote(name)} has no setting {quote(unknown)}")
    return family


def parse_model_or_form(text: str, alphabet: Sequence[Outcome] | None) -> Model | Family:
    """A family's name is a form, unless it comes with all the parameters of one model."""
    name, _, rest = text.partition(":")
    if (spec := registry.named(name)) and not os.path.exists(text):
        free = set(spec.parameters).difference(parse_settings(rest), ["start"])
        if free or not spec.model or alphabet:
            return parse_families([text], alphabet)
    if alphabet:
        raise InputError("--alphabet goes with a form: one model has its own outcomes")
    return parse_model(text)
