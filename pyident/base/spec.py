"""How a family of the library is named, pinned and chosen. ``families/registry.py`` lists them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pyident.base.family import Family
from pyident.base.model import Model
from pyident.data.images import is_images
from pyident.data.kinds import Corpus, Run, Shape
from pyident.data.outcomes import Outcome


@dataclass
class Request:
    """What a family is made for.

    Attributes:
        alphabet: The declared outcomes, tokens or pixels, if any.
        settings: What was typed after the family's name. A family pops those that it knows.
        data: The data, if it has been read.
        listed: Whether the family is for a learner, which needs a list and keeps only counts.
        declared: Whether the user gave the alphabet. For a learner it may be just what was seen.
    """

    alphabet: Sequence[Outcome] | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    data: Any = None
    listed: bool = False
    declared: bool = True

    @cached_property
    def shape(self) -> Shape:
        if isinstance(self.data, Corpus | Run):
            return "run" if isinstance(self.data, Run) else "corpus"
        return "images" if self.data and is_images(self.data._seen) else "draws"


class Spec(NamedTuple):
    """One entry of the registry.

    Attributes:
        names: What ``--family`` calls it. The first is shown; letter case and hyphens are ignored.
        make: Makes the family that was named.
        default: Makes the family to try when none is named, or gives None if it does not suit.
        model: Makes the one model that is typed as the name with all its ``parameters``.
        files: By a file's suffix, what makes a model of the text in it.
    """

    names: tuple[str, ...]
    make: Callable[[Request], Family]
    default: Callable[[Request], Family | None] = lambda _: None
    model: Callable[[dict[str, str]], Model] | None = None
    parameters: Collection[str] = ()
    files: Mapping[str, Callable[[str], Model]] = {}
