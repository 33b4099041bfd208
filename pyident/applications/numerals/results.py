"""What a stored study shows."""

import csv
import math
import statistics
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from pyident.applications.numerals import regressions, store
from pyident.applications.numerals.languages import human
from pyident.applications.numerals.measures import measure, to_dot
from pyident.applications.numerals.store import DS, HUMAN, NEIGHBOUR, RANDOM, TESTS, YR
from pyident.applications.numerals.training import standard_error
from pyident.support.files import PathLike, as_path, replacing
from pyident.support.progress import report
from pyident.support.words import columns, printable

Row = dict[str, Any]

REGULAR, ALL = (HUMAN, DS, YR), (HUMAN, DS, YR, RANDOM)
_LENGTH = "morphosyntactic_complexity"
# The systems, the measure, the test, and the slope that the paper prints.
_REGRESSIONS = [
    ("all", ALL, "irregularity", "power", -0.020),
    ("all", ALL, "irregularity", "uniform", -0.828),
    ("regular", REGULAR, "irregularity", "uniform", -2.110),
    ("random", (RANDOM,), "irregularity", "uniform", -0.259),
    ("regular", REGULAR, "local_irregularity", "uniform", None),
    ("random", (RANDOM,), _LENGTH, "uniform", None),
    ("regular", REGULAR, _LENGTH, "uniform", None),
]
_NEIGHBOURHOODS = -0.249


class Slope(NamedTuple):
    """The slope of learnability on a measure, with a 95% bootstrap interval.

    ``unit`` is what counts once: a language, a distinct system, a run or a neighbourhood.
    """

    systems: str
    measure: str
    test: str
    unit: str
    points: int
    slope: float
    low: float
    high: float
    paper: float | None


class Study:
    """The study in a folder, with the runs that it has finished.

    ``runs`` and ``systems`` are the rows of its tables, and ``slopes`` its regressions.
    """

    def __init__(self, folder: PathLike) -> None:
        self._folder = as_path(folder)
        self._plan, self._subjects = store.read_plan(self._folder)
        stored = store.read_runs(self._folder, self._plan, len(self._subjects))
        self._runs = [stored[key] for key in sorted(stored)]
        self._areas: dict[int, list[list[float]]] = {}  # by subject, then by test
        for run in self._runs:
            by_test = self._areas.setdefault(run.subject, [[], []])
            for own, area in zip(by_test, run.areas, strict=True):
                own.append(area)

    @property
    def settings(self) -> dict[str, Any]:
        return self._plan.flat()

    @property
    def runs(self) -> list[Row]:
        return [
            {
                "system": self._subjects[run.subject].system.name,
                "population": self._subjects[run.subject].population,
                "repeat": run.repeat,
                "test": test,
                "learnability": area,
                "last_accuracy": last,
            }
            for run in self._runs
            for test, area, last in zip(TESTS, run.areas, run.last, strict=True)
        ]

    @cached_property
    def systems(self) -> list[Row]:
        rows = []
        for place, areas in self._areas.items():
            system, population, languages, neighbourhood = self._subjects[place]
            report(f"measuring {system.name}")
            row: Row = {"system": system.name, "population": population, "languages": languages}
            row |= {"neighbourhood": neighbourhood, **measure(system)._asdict()}
            row |= {"homonyms": len(system.homonyms), "runs": len(areas[0])}
            for test, own in zip(TESTS, areas, strict=True):
                row |= {test: statistics.fmean(own), f"{test}_error": standard_error(own)}
            rows.append(row)
        return rows

    def _among(self, populations: Iterable[str]) -> list[Row]:
        return [row for row in self.systems if row["population"] in populations]

    @cached_property
    def slopes(self) -> list[Slope]:
        found = []
        for name, populations, along, test, paper in _REGRESSIONS:
            rows = self._among(populations)
            x, y = ([row[key] for row in rows] for key in (along, test))
            for unit in ("language", "system")[HUMAN not in populations :]:
                weights = [row["languages"] if unit == "language" else 1 for row in rows]
                estimate = regressions.slope(x, y, weights)
                found.append(Slope(name, along, test, unit, sum(weights), *estimate, paper))
        own = self._local_slopes
        estimate = regressions.mean([slope.slope for slope in own])
        names = "mean of neighbourhoods", "irregularity", "uniform", NEIGHBOUR
        return [*found, Slope(*names, len(own), *estimate, _NEIGHBOURHOODS), *own]

    @cached_property
    def _pairs(self) -> dict[str, list[tuple[float, list[float]]]]:
        """Each neighbourhood's two systems: their irregularity, and their runs' learnability."""
        pairs: dict[str, list[tuple[float, list[float]]]] = {}
        for row, areas in zip(self.systems, self._areas.values(), strict=True):
            if row["population"] == NEIGHBOUR:
                pairs.setdefault(row["neighbourhood"], []).append((row["irregularity"], areas[1]))
        return {name: own for name, own in pairs.items() if len({x for x, _ in own}) == 2}

    @property
    def _local_slopes(self) -> list[Slope]:
        names, slopes = ("irregularity", "uniform", "run"), []
        for name, ((near, a), (far, b)) in self._pairs.items():
            estimate = regressions.slope_of_two(far - near, a, b)
            slopes.append(Slope(f"{name}-like", *names, len(a + b), *estimate, None))
        return slopes

    def write(self) -> None:
        """Write the tables and the figures in the folder."""
        from pyident.applications.numerals import figures

        self._write_table("runs", self.runs)
        self._write_table("systems", self.systems)
        self._write_table("slopes", [slope._asdict() for slope in self.slopes])
        with replacing(self._folder / "figure1.dot") as scratch:
            scratch.write_text(to_dot(human("mandarin")), encoding="utf-8")
        report("drawing")
        figures.draw_study(self._among, self._pairs, self._folder)

    def _write_table(self, name: str, rows: list[Row]) -> None:
        with (
            replacing(self._folder / f"{name}.csv") as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerows([*rows[:1], *map(_cells, rows)])

    def __str__(self) -> str:
        table = [
            ["systems", "measure", "test", "counted by", "n", "slope", "95% interval", "paper"]
        ]
        for s in (slope for slope in self.slopes if slope.unit != "run"):
            figures = rounded(s.slope), f"{rounded(s.low)} to {rounded(s.high)}", rounded(s.paper)
            table.append(
                [s.systems, s.measure.replace("_", " "), s.test, s.unit, str(s.points), *figures]
            )
        own = [slope.slope for slope in self.slopes if slope.unit == "run"]
        return "\n".join(
            [
                f"{len(self._runs):,} of {self._plan.repeats * len(self._subjects):,} runs, of"
                f" {self._plan.settings.epochs:,} epochs each, are in"
                f" {printable(str(self._folder))}.",
                "",
                "Slopes of learnability:",
                *("  " + line for line in columns(table, left=4)),
                "",
                f"The slope is negative in {sum(slope < 0 for slope in own)} of {len(own)}"
                f" neighbourhoods (the paper: 21 of 30). Their mean has the standard error"
                f" {rounded(standard_error(own))}.",
            ]
        )


def _cells(row: Mapping[str, Any]) -> list[Any]:
    """The row's CSV cells. NaN is empty, and no text can pass for a spreadsheet's formula."""
    values = ("" if value != value else value for value in row.values())
    return [
        f"'{v}" if isinstance(v, str) and v.startswith(tuple("=+-@\t\r")) else v for v in values
    ]


def rounded(value: float | None) -> str:
    if value is None or math.isnan(value):
        return "-"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3f}"
