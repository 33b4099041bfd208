"""A study's folder: one file for its plan and systems, and files with a line for each run."""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pyident.applications.numerals.settings import Settings, as_settings
from pyident.applications.numerals.system import NumeralSystem
from pyident.base.saving import FORMAT, Document
from pyident.support.errors import InputError
from pyident.support.files import replacing
from pyident.support.words import printable, quote

TESTS = "power", "uniform"
HUMAN, DS, YR, RANDOM, NEIGHBOUR = "human", "D&S optimal", "Y&R optimal", "random", "neighbourhood"
_PLAN, _RUNS, _STREAMS, _KIND = "study.json", "runs.jsonl", "ideal.jsonl", "numeral_study"
_STREAM_KEY = "subject", "repeat", "horizon", "seed"


class Plan(NamedTuple):
    """All that a study's results depend on."""

    settings: Settings
    repeats: int
    random: int
    seed: int
    backend: str
    device: str | None

    def flat(self) -> Document:
        own = {name: value for name, value in self._asdict().items() if name != "settings"}
        return own | dataclasses.asdict(self.settings)


class Subject(NamedTuple):
    system: NumeralSystem
    population: str
    languages: int = 1  # how many have this system
    neighbourhood: str = ""


class Outcome(NamedTuple):
    """The result of one run, under each of the tests."""

    subject: int
    repeat: int
    areas: list[float]
    last: list[float]  # accuracy


class Stream(NamedTuple):
    """The ideal learner's result on one stream of uniform draws and one of power-law draws."""

    locked_on: int | None
    accepted: list[float]
    wrong: list[float]


@contextmanager
def _using(path: Path) -> Iterator[None]:
    name = printable(str(path))
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot use {name}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{name} is damaged, or belongs to no study") from None


def has_study(folder: Path) -> bool:
    return (folder / _PLAN).exists()


def require_free(folder: Path) -> None:
    """Makes the folder, and refuses one that holds other files, which a study could overwrite."""
    with _using(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            raise InputError("the folder holds other files, and no study: name a new one")


def create(folder: Path, plan: Plan, subjects: Iterable[Subject]) -> None:
    listed = [{**subject._asdict(), "system": subject.system._document()} for subject in subjects]
    document = {"format": FORMAT, "kind": _KIND, "plan": plan.flat(), "subjects": listed}
    with replacing(folder / _PLAN) as scratch:
        scratch.write_text(json.dumps(document) + "\n", encoding="ascii")


def read_plan(folder: Path) -> tuple[Plan, list[Subject]]:
    with _using(path := folder / _PLAN):
        document = json.loads(path.read_bytes())
        if (document["format"], document["kind"]) != (FORMAT, _KIND):
            raise InputError(f"this is no numeral study of format {FORMAT}")
        flat: dict[str, Any] = document["plan"]
        own = [flat.pop(name) for name in Plan._fields[1:]]
        subjects = [
            Subject(**{**item, "system": NumeralSystem._from_document(item["system"])})
            for item in document["subjects"]
        ]
        return Plan(as_settings(flat), *own), subjects


def read_runs(folder: Path, plan: Plan, subjects: int) -> dict[tuple[int, int], Outcome]:
    runs = {}
    with _using(path := folder / _RUNS):
        for line in _whole_lines(path):
            run = Outcome(**json.loads(line))
            fits = run.subject in range(subjects) and run.repeat in range(plan.repeats)
            if not fits or [len([*map(float, values)]) for values in run[2:]] != [len(TESTS)] * 2:
                raise InputError(f"a run is not of this study: {quote(line.decode())}")
            runs[run.subject, run.repeat] = run
    return runs


def add_runs(folder: Path, runs: Iterable[Outcome]) -> None:
    _append(folder / _RUNS, [run._asdict() for run in runs])


def read_streams(folder: Path) -> dict[tuple[int, ...], Stream]:
    """The stored streams, by subject, repeat, horizon and seed."""
    streams = {}
    with _using(path := folder / _STREAMS):
        for line in map(json.loads, _whole_lines(path)):
            key, locked_on = tuple(line[name] for name in _STREAM_KEY), line["locked_on"]
            shares = ([*map(float, line[name])] for name in Stream._fields[1:])
            streams[key] = Stream(None if locked_on is None else int(locked_on), *shares)
    return streams


def add_stream(folder: Path, key: tuple[int, ...], stream: Stream) -> None:
    _append(folder / _STREAMS, [dict(zip(_STREAM_KEY, key, strict=True)) | stream._asdict()])


def _whole_lines(path: Path) -> list[bytes]:
    """The file's lines, without a last one that has no newline and so was cut short."""
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []


def _append(path: Path, lines: Iterable[Document]) -> None:
    with _using(path), path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        if file.read() not in (b"", b"\n"):
            file.truncate(path.read_bytes().rfind(b"\n") + 1)
        file.write("".join(json.dumps(line) + "\n" for line in lines).encode())
