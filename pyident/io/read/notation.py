"""Models and families as people type them: ``round=3,wrinkled=1``, ``binomial:trials=12``."""

import functools
import operator
import os
import re
from collections.abc import Sequence
from typing import Any

from pyident.base.categorical import Categorical
from pyident.base.family import Family
from pyident.base.model import Model
from pyident.data.outcomes import Outcome
from pyident.families import (
    Automata,
    ContextTrees,
    CountLaws,
    Grammars,
    MarkovChains,
    RandomFields,
    RationalPmfs,
    SimpleMeasures,
    SimplePmfs,
)
from pyident.families.grammars import Grammar
from pyident.families.laws.family import LAWS
from pyident.io.read.loading import load
from pyident.support.errors import InputError, naming
from pyident.support.text import read_text
from pyident.support.words import printable, quote

_LAWS = {name.replace("_", ""): law for name, law in LAWS.items()}
FAMILY_NAMES = (
    f"rational, laws, {', '.join(LAWS)}, markov, trees, automata, machines, grammars,"
    " fields, simple-pmfs, simple-measures"
)


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name).lower()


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
    """A model file, a grammar, weights such as ``H=1,T=2``, or a law: ``poisson:rate=7/2``."""
    if text.lower().endswith((".cfg", ".pcfg")):
        with naming(printable(text)):
            return Grammar(read_text(text))
    if re.fullmatch(r"[0-9]+(:[0-9]+)+", text) and not os.path.exists(text):
        raise InputError(f"the weights {text} need their outcomes, as in round=3,wrinkled=1")
    if "=" not in text or os.path.exists(text):
        return load(text)
    name, _, rest = text.partition(":")
    if law := _LAWS.get(_plain(name)):
        values = law._checked(parse_settings(rest))
        if missing := [key for key in law._parameters if key not in (*values, "start")]:
            raise InputError(f"the {law._title()} law needs a value for {missing[0]}")
        return law(**values)
    if rest and name.lower() in FAMILY_NAMES.split(", "):
        raise InputError(f"{quote(name)} is a family, not one model: use identify --family")
    weights = parse_settings(text)
    if rest.partition("=")[0].strip() in {key for law in LAWS.values() for key in law._parameters}:
        raise InputError(f"no law is called {quote(name)}: there are {', '.join(LAWS)}")
    return Categorical(dict(zip(parse_outcomes(list(weights)), weights.values(), strict=True)))


def parse_families(
    texts: Sequence[str], alphabet: Sequence[Outcome] | None, *, endless: bool = False
) -> Family:
    """The union of the named families. ``endless`` says that the data is a run."""
    return functools.reduce(operator.or_, (_family(text, alphabet, endless) for text in texts))


def _family(text: str, alphabet: Sequence[Outcome] | None, endless: bool) -> Family:
    given, _, rest = text.partition(":")
    name, settings = _plain(given), parse_settings(rest)
    family: Family
    if name in _LAWS:
        return CountLaws(_LAWS[name]._kind, **_LAWS[name]._checked(settings))
    if name in ("markov", "markovchains"):
        ergodic = settings.pop("ergodic", "false").lower()
        if ergodic not in ("true", "false"):
            raise InputError(f"ergodic is true or false, not {quote(ergodic)}")
        order: Any = settings.pop("order", None)
        family = MarkovChains(alphabet, order=order, ergodic=ergodic == "true")
    elif name in ("trees", "contexttrees"):
        depth: Any = settings.pop("depth", None)
        family = ContextTrees(alphabet, depth=depth)
    elif name in ("automata", "machines"):
        family = Automata(alphabet, endless=endless or name == "machines")
    elif name == "grammars":
        path = settings.pop("rules", None)
        with naming(printable(path or given)):
            family = Grammars(alphabet, rules=None if path is None else read_text(path))
    elif name in ("fields", "randomfields"):
        family = RandomFields(alphabet)
    elif name in ("rational", "rationalpmfs"):
        family = RationalPmfs(alphabet)
    elif name in ("simplepmfs", "simplemeasures"):
        kind = SimplePmfs if name == "simplepmfs" else SimpleMeasures
        family = kind(alphabet, steps=settings.pop("steps", None))
    elif name in ("laws", "countlaws"):
        family = CountLaws()
    else:
        raise InputError(f"no family is called {quote(given)}: there are {FAMILY_NAMES}")
    if settings:
        raise InputError(f"the family {quote(given)} has no setting {quote(next(iter(settings)))}")
    return family
