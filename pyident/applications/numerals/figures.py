"""Figures 2 to 5 of the study, that of the ideal learner, and one system among the human ones."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from pyident.applications.numerals import regressions
from pyident.applications.numerals.ideal_learner import Ideal
from pyident.applications.numerals.store import DS, HUMAN, RANDOM, YR
from pyident.drawing.canvas import log_axis
from pyident.io.show.plots import drawing
from pyident.support.files import PathLike
from pyident.support.words import printable, shorten

Rows = Sequence[Mapping[str, Any]]
Pairs = Mapping[str, list[tuple[float, list[float]]]]

_STYLES = {RANDOM: ("C1", "."), DS: ("C3", "s"), YR: ("C2", "^"), HUMAN: ("C0", "o")}
_LABELS = {
    "irregularity": "irregularity (bits)",
    "local_irregularity": "local irregularity (bits)",
    "morphosyntactic_complexity": "morphosyntactic complexity (tokens)",
    "power": "learnability, power-law test (epochs)",
    "uniform": "learnability, uniform test (epochs)",
    "learnability": "learnability (epochs)",
    "locked_on": "uniform draws to lock on",
    "accepted": "share of numerals accepted, on average",
    "wrong": "probability of wrong strings, on average",
}
_EXAMPLES = "Arawak", "Diola", "Nahuatl", "Yakut"  # those that the paper shows


def draw_study(among: Callable[[Iterable[str]], Rows], pairs: Pairs, folder: Path) -> None:
    everyone, regular, random = among(_STYLES), among([HUMAN, DS, YR]), among([RANDOM])
    length = "morphosyntactic_complexity"
    for number, panels in {
        2: [(everyone, "irregularity", "power"), (everyone, "irregularity", "uniform")],
        3: [(regular, "irregularity", "uniform"), (regular, "local_irregularity", "uniform")],
        4: [(random, length, "uniform"), (regular, length, "uniform")],
    }.items():
        with drawing(folder / f"figure{number}.png") as figure:
            figure.set_size_inches(10, 4.4)
            for axes, (rows, x, y) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
                _scatter(axes, rows, x, y)
                _fit(axes, rows, x, y)
    _draw_neighbourhoods(pairs, folder / "figure5.png")


def _scatter(axes: Axes, rows: Rows, x: str, y: str) -> None:
    """Plots a dot for each system, whose area grows with the number of its languages."""
    for population, (colour, marker) in _STYLES.items():
        if own := [row for row in rows if row["population"] == population]:
            sizes = [28 * row["languages"] ** 0.5 for row in own]
            points = [row[x] for row in own], [row[y] for row in own]
            axes.scatter(
                *points, sizes, colour, marker=marker, alpha=0.7, label=population, linewidths=0
            )
    axes.set(xlabel=_LABELS[x], ylabel=_LABELS[y])


def _fit(axes: Axes, rows: Rows, x: str, y: str) -> None:
    xs, ys, weights = ([row[key] for row in rows] for key in (x, y, "languages"))
    if np.isfinite(slope := regressions.slope(xs, ys, weights).value):
        ends = np.array([min(xs), max(xs)])
        line = np.average(ys, weights=weights) + slope * (ends - np.average(xs, weights=weights))
        axes.plot(ends, line, color="black", linewidth=1, label=f"slope {slope:,.4g}")
        axes.legend(fontsize="small")


def _draw_neighbourhoods(pairs: Pairs, path: Path) -> None:
    with drawing(path) as figure:
        figure.set_size_inches(10, 4.8)
        grid = figure.add_gridspec(2, 3, width_ratios=[2.2, 1, 1])
        whole = figure.add_subplot(grid[:, 0], title="most and least regular in each neighbourhood")
        examples = [name for name in pairs if name.startswith(_EXAMPLES)]
        for k, (name, pair) in enumerate(pairs.items()):
            line = [x for x, _ in pair], [float(np.mean(runs)) for _, runs in pair]
            whole.plot(*line, ".-", color=f"C{k}", linewidth=1)
            if name in examples:
                row, column = divmod(examples.index(name), 2)
                axes = figure.add_subplot(grid[row, 1 + column], title=f"{name.split()[0]}-like")
                axes.plot(*line, color=f"C{k}")
                for x, runs in pair:
                    axes.plot([x] * len(runs), runs, ".", color=f"C{k}", alpha=0.5)
        figure.supxlabel(
            f"{_LABELS['irregularity']}; at the right, a dot is a run", fontsize="medium"
        )
        whole.set_ylabel(_LABELS["uniform"])


def draw_ideal(rows: Rows, ideals: Sequence[Ideal], path: Path) -> None:
    """Draws the ideal learner's results.

    A bar spans a system's repeats, and a band the middle 95% of a population's systems.
    """
    with drawing(path) as figure:
        figure.set_size_inches(13, 10.5)
        grid = figure.subplots(3, 3)
        for (*panels, curves), y in zip(grid, ("locked_on", "accepted", "wrong"), strict=True):
            for axes, x in zip(panels, ("irregularity", "uniform"), strict=True):
                _scatter_ideal(axes, rows, x, y, never=2 * ideals[0].sizes[-1])
            for population, (colour, _) in _STYLES.items():
                own = [
                    i for i, r in zip(ideals, rows, strict=True) if r["population"] == population
                ]
                if own:
                    _curve(curves, own, y, colour, population)
            log_axis(curves, "x")
        grid[0, 2].legend(fontsize="small")


def _scatter_ideal(axes: Axes, rows: Rows, x: str, y: str, never: int) -> None:
    shown = [{**r, **{k: min(r[k], never) for k in (y, f"{y}_low", f"{y}_high")}} for r in rows]
    places, lows, highs = ([row[key] for row in shown] for key in (x, f"{y}_low", f"{y}_high"))
    axes.vlines(places, lows, highs, color="0.8", linewidth=0.6, zorder=0)
    _scatter(axes, shown, x, y)
    if x == "irregularity":
        log_axis(axes, "x")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if y == "locked_on":
        log_axis(axes, "y")
        axes.axhline(never, color="black", linestyle=":", linewidth=1)
        axes.annotate(
            "not by the horizon", (0.02, never), xycoords=("axes fraction", "data"), va="top"
        )


def _curve(axes: Axes, ideals: Sequence[Ideal], y: str, colour: str, label: str) -> None:
    sizes = ideals[0].sizes
    if y == "locked_on":
        draws = np.sort([n for ideal in ideals for n in ideal._draws])
        ns = np.geomspace(sizes[0], sizes[-1], 200)
        axes.plot(ns, np.searchsorted(draws, ns + 0.5) / len(draws), color=colour, label=label)
        axes.set(xlabel="uniform draws", ylabel="share of streams that have locked on")
        return
    means = np.array([np.mean(getattr(ideal, y), axis=0) for ideal in ideals])
    axes.plot(sizes, means.mean(axis=0), color=colour)
    axes.fill_between(sizes, *np.percentile(means, [2.5, 97.5], axis=0), color=colour, alpha=0.15)
    axes.set(xlabel="power-law draws", ylabel=_LABELS[y].removesuffix(", on average"))


def draw_placing(name: str, own: Mapping[str, Any], rows: Rows, y: str, path: PathLike) -> None:
    with drawing(path) as figure:
        axes = figure.subplots()
        _scatter(axes, rows, "irregularity", y)
        label = " " + shorten(printable(name), 40)
        axes.plot(own["irregularity"], own[y], "k*", markersize=16, label=label)
        axes.legend()
