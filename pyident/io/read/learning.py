"""Learners by the names that people type, each with a family that suits it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pyident import learners
from pyident.base.family import Family
from pyident.base.spec import Request
from pyident.data.kinds import Data, Draws, Shape
from pyident.data.outcomes import Outcome, sort_key
from pyident.families import registry
from pyident.io.read.matching import symbols
from pyident.io.read.notation import parse_families
from pyident.learners.learner import Learner
from pyident.support.errors import InputError
from pyident.support.words import quote


class Choice(NamedTuple):
    """A learner, the name of its default family, and the kind of data that it usually reads."""

    make: Callable[[Family], Learner]
    default: str = ""  # if empty, the families that suit the data
    usual: Shape = "draws"

    def build(
        self, data: Data, families: Sequence[str], declared: Sequence[Outcome] | None
    ) -> Learner:
        if isinstance(data, Draws) and data._sequence is None:
            raise InputError(
                "a learner reads observations in order, and a table of counts has none:"
                " use pyident identify"
            )
        names = families or [self.default] * bool(self.default)
        takes = (
            parse_families(names, declared)._traits().takes if names else Request(data=data).shape
        )
        found = symbols(data, takes)
        alphabet = declared or found
        if foreign := set(found).difference(alphabet):
            raise InputError(f"{quote(min(foreign, key=sort_key))} is not in the alphabet")
        if names:
            return self.make(parse_families(names, alphabet, data, declared=bool(declared)))
        request = Request(alphabet, data=data, listed=True, declared=bool(declared))
        return self.make(registry.default_family(request))


_CHOICES = {
    "mdl": Choice(learners.MdlLearner),
    "frequency": Choice(learners.FrequencyLearner, "rational"),
    "markov": Choice(learners.MarkovLearner, "markov", "run"),
    "typicality": Choice(learners.TypicalityLearner, "simple-measures", "run"),
    "typicality-log": Choice(
        partial(learners.TypicalityLearner, slack="log"), "simple-measures", "run"
    ),
    "relative-frequency": Choice(learners.RelativeFrequencyLearner, "rational"),
    "kolmogorov-smirnov": Choice(learners.KolmogorovSmirnovLearner, "rational"),
}
LEARNER_NAMES = ", ".join(_CHOICES)


def learner_named(name: str) -> Choice:
    """The class's own name will do too."""
    plain = name.lower().replace("-", "").replace("_", "").removesuffix("learner")
    for known, choice in _CHOICES.items():
        if plain == known.replace("-", ""):
            return choice
    raise InputError(f"no learner is called {quote(name)}: there are {LEARNER_NAMES}")
