"""Resumable computations: generators that yield once a step, and return their result."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Steps: TypeAlias = Generator[None, None, T]


def finish(steps: Steps[T]) -> T:
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result


def attempt(steps: Steps[T], budget: int) -> tuple[int, list[T]]:
    """Takes up to ``budget`` more steps. Returns the steps taken, and ``[result]`` or ``[]``."""
    for taken in range(budget):
        try:
            next(steps)
        except StopIteration as stop:
            return taken, [stop.value]
    return budget, []
