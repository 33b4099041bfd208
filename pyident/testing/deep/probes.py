"""What the kinds of trial have in common."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator

from pyident.testing.deep.sitting import Subject, Work


class Probe(ABC):
    """One kind of trial, which goes from the easy to the hard for as long as it is given time."""

    def __init__(self, subject: Subject, kind: str, seeds: Iterator[int]) -> None:
        self.subject, self.kind, self.seeds = subject, kind, seeds
        self.reached = 0  # the hardest level that the learner has passed
        self.share = 1.0  # of the time, beside the other probes
        self.suspicious = False  # whether a failure is in sight
        self.failure: AssertionError | None = None  # it may yet be shrunk, or withdrawn

    @abstractmethod
    def run(self) -> Work[None]: ...


def ladder(first: float, last: float, ratio: float) -> list[int]:
    """Whole numbers that grow by about this ratio."""
    levels = (round(first * ratio**k) for k in itertools.count())
    return sorted(set(itertools.takewhile(lambda level: level <= last, levels)))
