"""Learners by the names that people type, each with a family that suits it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pyident import learners
from pyident.base.family import Family
from pyident.data.kinds import Corpus, Data, Draws, Run, Shape
from pyident.data.outcomes import Outcome, sort_key
from pyident.families import (
    Automata,
    Grammars,
    MarkovChains,
    RandomFields,
    RationalPmfs,
    SimpleMeasures,
)
from pyident.families.fields.images import common_size, is_images
from pyident.io.read.matching import symbols
from pyident.io.read.notation import parse_families
from pyident.learners.learner import Learner
from pyident.support.errors import InputError
from pyident.support.words import quote
from pyident.verdict.identifying import default_family


class Choice(NamedTuple):
    make: Callable[[Family], Learner]
    default: Callable[[Sequence[Outcome]], Family] | None  # None: what suits the data

    @property
    def usual(self) -> Shape:
        return "run" if self.default in (MarkovChains, SimpleMeasures) else "draws"

    def build(
        self, data: Data, families: Sequence[str], declared: Sequence[Outcome] | None
    ) -> Learner:
        if isinstance(data, Draws) and data._sequence is None:
            raise InputError(
                "a learner reads observations in order, and a table of counts has none:"
                " use pyident identify"
            )
        endless = isinstance(data, Run)
        if families:
            takes = parse_families(families, declared)._takes()
        elif self.default is None and isinstance(data, Corpus):
            takes = "corpus"
        else:
            takes = "images" if self.default is None and is_images(data.counts) else "draws"
        found = symbols(data, takes)
        alphabet = declared or found
        if foreign := set(found).difference(alphabet):
            raise InputError(f"{quote(min(foreign, key=sort_key))} is not in the alphabet")
        if families:
            return self.make(parse_families(families, alphabet, endless=endless))
        if takes == "corpus":
            return self.make(Automata(alphabet) | Grammars(alphabet))
        if takes == "images":
            return self.make(RandomFields(alphabet, shape=common_size(data.counts)))
        default = self.default or (MarkovChains if endless else None)
        return self.make(default(alphabet) if default else default_family(data, alphabet))


_CHOICES = {
    "mdl": Choice(learners.MdlLearner, None),
    "frequency": Choice(learners.FrequencyLearner, RationalPmfs),
    "markov": Choice(learners.MarkovLearner, MarkovChains),
    "typicality": Choice(learners.TypicalityLearner, SimpleMeasures),
    "typicality-log": Choice(partial(learners.TypicalityLearner, slack="log"), SimpleMeasures),
    "relative-frequency": Choice(learners.RelativeFrequencyLearner, RationalPmfs),
    "kolmogorov-smirnov": Choice(learners.KolmogorovSmirnovLearner, RationalPmfs),
}
LEARNER_NAMES = ", ".join(_CHOICES)


def learner_named(name: str) -> Choice:
    """The class's own name will do too."""
    plain = name.lower().replace("-", "").replace("_", "").removesuffix("learner")
    for known, choice in _CHOICES.items():
        if plain == known.replace("-", ""):
            return choice
    raise InputError(f"no learner is called {quote(name)}: there are {LEARNER_NAMES}")
