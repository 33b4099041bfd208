"""Using all cores: threads for a kernel, or independent calls through joblib."""

import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import cache
from typing import Any, TypeVar

from pyident.support.errors import InputError
from pyident.support.words import quote

T = TypeVar("T")


@cache
def cores() -> int:
    from joblib import cpu_count  # it heeds a container's quota, and is slow to import

    return int(cpu_count())


def in_parallel(
    function: Callable[..., T],
    calls: Sequence[tuple[Any, ...]],
    jobs: int,
    label: str | None,
    *,
    threads: bool = False,
) -> Generator[tuple[int, T]]:
    """Yields each call's index and result as it finishes. A ``label`` shows a bar on a terminal.

    ``threads`` is for a function that releases the GIL. A joblib backend that is set overrides it.
    """
    from joblib import Parallel, delayed
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    if type(jobs) is not int or not jobs:
        raise InputError(f"jobs is a number of processes, or -1 for all cores, not {quote(jobs)}")
    console = Console(stderr=True)
    hidden = label is None or not (console.is_terminal or console.is_jupyter)
    parts = *Progress.get_default_columns(), MofNCompleteColumn()
    tasks = (delayed(_placed)(place, function, call) for place, call in enumerate(calls))
    prefer = "threads" if threads else None
    pool = Parallel(jobs, return_as="generator_unordered", prefer=prefer, batch_size=1)
    with (
        warnings.catch_warnings(),
        Progress(*parts, console=console, transient=True, disable=hidden) as bar,
        closing(pool(tasks)) as results,
    ):
        warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning)  # of a stop that was meant
        yield from bar.track(results, total=len(calls), description=label or "")


def _placed(place: int, function: Callable[..., T], call: tuple[Any, ...]) -> tuple[int, T]:
    return place, function(*call)
