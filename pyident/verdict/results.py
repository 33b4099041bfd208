"""What ``identify`` and ``check`` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from pyident.base.model import Model
from pyident.data.kinds import Data
from pyident.data.outcomes import Outcome
from pyident.data.transitions import Context
from pyident.verdict import report
from pyident.verdict.smoothing import smoothed

Status: TypeAlias = Literal["supported", "leading", "undecided", "refuted"]


class Gap(NamedTuple):
    """How often an outcome came up after a context, and how often the model expects it to.

    For an automaton or a machine the context holds its state, and the outcome None is the end.
    """

    outcome: Outcome
    context: Context
    observed: int
    expected: float


class Rival(NamedTuple):
    """A next-best model.

    ``observations`` is about how many more would give the guess odds of 1 - alpha against this one,
    if the guess is true: 0 if it has them, and None if that cannot be estimated.
    """

    model: Model
    family: str
    bits_behind: float
    observations: int | None


@dataclass(frozen=True)
class Check:
    """The test of one model. "Not refuted" never means "true".

    ``deficiency`` is the bits by which a general code beats the model, and ``refuted`` says that
    they reach log2(1 / alpha). ``worst`` are the counts furthest from what the model expects.
    """

    model: Model
    n: int
    alpha: float
    deficiency: float
    refuted: bool
    worst: tuple[Gap, ...]
    _program: str = field(default="", repr=False)

    def __str__(self) -> str:
        return report.of_check(self)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The best guess on the data so far, and the evidence for it. ``str`` gives it in words.

    Attributes:
        status: "supported": proved best, with confidence 1 - alpha, and not refuted by ``check``.
            "leading": the same among the models examined. "refuted": a general code beats every
            member of the family. "undecided": all else.
        model: The member with the shortest description of the data; None if none can produce it.
        family: The name of the family that the guess comes from.
        confidence: A lower bound on the guess's posterior under the prior 2^-bits.
        exhaustive: Whether the guess is proved best in the whole family, and ``confidence`` allows
            for all of it. Otherwise both hold only among the models examined.
        resolution: How far a probability could be from the guess's without the data showing it
            yet. None if the model has no rows.
        deficiency: The bits by which a general code beats the guess.
        rivals: The next best models.
        structure_settled: For a family that chooses a structure, such as the order of a chain,
            whether that has confidence 1 - alpha and the guess is not refuted. Otherwise None.
        family_bits: For each family compared, the least first, the bits of the best model found and
            of the data under it. They are infinite if none was found.
    """

    status: Status
    model: Model | None
    family: str
    n: int
    alpha: float
    confidence: float
    exhaustive: bool
    resolution: float | None
    deficiency: float
    rivals: tuple[Rival, ...]
    structure_settled: bool | None
    family_bits: Mapping[str, float] = field(hash=False)
    _structure: str = field(repr=False)
    _impossible: tuple[Outcome, ...] | None = field(repr=False)
    _left_out: tuple[str, ...] = field(repr=False)  # the limits that families were past
    _margin: float = field(repr=False)  # the bits by which the whole family is beaten
    _data: Data = field(repr=False)
    _alphabet: tuple[Outcome, ...] = field(repr=False)
    _tokens: tuple[Outcome, ...] = field(repr=False)

    @cached_property
    def predictive(self) -> Model:
        """The guess, smoothed so that nothing over the alphabet has probability zero."""
        return smoothed(self.model, self._data, self._alphabet, self._tokens)

    def __str__(self) -> str:
        return report.of_verdict(self)
