"""Judging a candidate that may be slow, or never halt.

It gets one step for each observation. It works on the counts as they were when its stage began, is
judged on the latest stage that it has finished, and stands until it has finished one. Skipping it
while it is over budget would not identify: a slow truth would be skipped again and again.
"""

from collections.abc import Callable
from typing import Any

from pyident.learners.snapshot import Snapshot
from pyident.support.steps import Steps, attempt


class Stages:
    """The progress of one slow candidate through its tests."""

    def __init__(self) -> None:
        self._standing = True
        self._seen: Snapshot | None = None
        self._steps: Steps[bool] | None = None
        self._taken = 0
        self._result: list[bool] = []

    def judge(
        self, n: int, now: Callable[[], Snapshot], test: Callable[[Snapshot], Steps[bool]]
    ) -> tuple[bool, int]:
        """Whether the candidate stands at n, and the first n at which that could change."""
        while True:
            self._seen = seen = self._seen or now()
            if not self._result and seen.n + self._taken <= n:
                self._work(test, seen, 2 * n - seen.n)  # ahead, to be asked less often
            done = seen.n + self._taken
            if n < done:
                return self._standing, done
            (self._standing,) = self._result
            if n < (again := seen.n + seen.n // 8 + 1):
                return self._standing, again
            self._seen, self._taken, self._result = None, 0, []

    def _work(self, test: Callable[[Snapshot], Steps[bool]], seen: Snapshot, until: int) -> None:
        # A generator survives neither pickling nor an exception, and is then run from its start.
        steps, self._steps = self._steps, None
        before = self._taken if steps else 0
        steps = steps or test(seen)
        taken, result = attempt(steps, until - before)
        self._taken, self._result = before + taken, result  # together, in case of Ctrl-C
        self._steps = None if self._result else steps

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_steps": None}
