"""Results go to standard output, and progress to standard error."""

import itertools
import json
import os
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import typer

from pyident.io.read import Reading
from pyident.support.errors import InputError
from pyident.support.progress import listening
from pyident.support.words import printable
from pyident.verdict import Check, Verdict
from pyident.verdict.layout import as_text

_PATIENCE = 2  # seconds before any progress shows
_GROUPS = 12  # that are listed
_lock = threading.Lock()
_showing = threading.Event()


def _clear() -> None:
    if _showing.is_set():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        _showing.clear()


def say(text: str) -> None:
    with _lock:
        _clear()
        try:
            print(text, flush=True)
        except OSError as error:
            # Or Python would try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                raise typer.Exit(141) from None
            raise InputError(f"cannot write the result: {error.strerror}") from None


def account(read: Reading | Mapping[str, Reading]) -> str:
    """What was read: one file, or the groups by name."""
    groups = {read.source: read} if isinstance(read, Reading) else read
    lines = [
        f"Read {r.data}{f' for {name}' * (name != r.source)} from {r.source} ({r.layout})."
        for name, r in itertools.islice(groups.items(), _GROUPS)
    ]
    lines += [f"... and {len(groups) - _GROUPS:,} more groups."] * (len(groups) > _GROUPS)
    notes = {f"Note: {note}": None for reading in groups.values() for note in reading.notes}
    return "\n".join(map(printable, [*lines, *notes])) + "\n"


def say_report(read: Reading | Mapping[str, Reading], result: Verdict | Check) -> None:
    """A word that is out of place comes first, even before what was read."""
    caution, *rest = result._sections()
    say(f"{as_text([caution])}\n\n" * bool(caution.parts) + f"{account(read)}\n{as_text(rest)}")


def how_read(reading: Reading) -> dict[str, Any]:
    return {"data": str(reading.data), "layout": reading.layout, "notes": reading.notes}


def say_json(read: Reading | Mapping[str, Reading], fields: dict[str, Any]) -> None:
    hows = (
        how_read(read) if isinstance(read, Reading) else {k: how_read(r) for k, r in read.items()}
    )
    say(json.dumps({**fields, "reading": hows}, allow_nan=False))


@contextmanager
def progress() -> Iterator[None]:
    """One line that is rewritten on a terminal; elsewhere, a line every few seconds.

    A warning, as of a character that no font has, is a plain line there too.
    """
    doing, done, begun = ["working"], threading.Event(), time.monotonic()
    live = sys.stderr.isatty()

    def tick() -> None:
        pause: float = _PATIENCE
        while not done.wait(pause):
            with _lock:
                _clear()
                line = f"{doing[0]} ({time.monotonic() - begun:.0f} s)"
                print(line, end="" if live else "\n", file=sys.stderr, flush=True)
                if live:
                    _showing.set()
            pause = 0.25 if live else 10

    def hear(message: str) -> None:
        doing[0] = message

    def warn(message: Warning | str, *_: Any) -> None:
        with _lock:
            _clear()
            print(f"pyident: warning: {printable(str(message))}", file=sys.stderr)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        with listening(hear), warnings.catch_warnings():
            warnings.showwarning = warn  # type: ignore[assignment]
            yield
    finally:
        done.set()
        ticker.join()
        _clear()
