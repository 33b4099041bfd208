"""Figures, written to a file whole or not at all. Labels are never read as mathematics."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pyident.base.measure import as_run
from pyident.base.model import Model
from pyident.data.kinds import Data, Run
from pyident.data.outcomes import is_integer, show
from pyident.learners.learner import Change
from pyident.support.errors import InputError
from pyident.support.files import PathLike, replacing
from pyident.support.words import plural, quote, shorten
from pyident.verdict.comparison import Cell, cells_of, largest
from pyident.verdict.report import describe

_FORMATS = "png", "pdf", "svg"
_BARS, _LINES, _STEPS = 48, 6, 400


def plot_format(path: PathLike) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in _FORMATS:
        raise InputError(f"a plot's name must end in .png, .pdf or .svg, unlike {quote(str(path))}")
    return kind


@contextmanager
def drawing(path: PathLike) -> Iterator[Figure]:
    with matplotlib.rc_context({"text.parse_math": False, "text.usetex": False}):
        figure = Figure(figsize=(8, 4.5), layout="constrained")
        yield figure
        with replacing(path) as scratch, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(scratch, format=plot_format(path), dpi=150)


def log_axis(axes: Axes, which: str) -> None:
    """With labels in plain text, since the usual ones are mathematics."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axes.set(**{f"{which}scale": "log"})
    axis.set_major_formatter(lambda value, _: _tick(value))
    axis.set_minor_formatter(lambda value, _: "")


def _tick(value: float) -> str:
    power = round(math.log10(value))
    if abs(power) < 4 or not math.isclose(value, 10.0**power):
        return f"{value:,.12g}"
    return "10" + str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def title(model: Model | None, width: int) -> str:
    text = describe(model)
    return text if len(text) <= width else shorten(text.partition(" (")[0], width)


def _label(cell: Cell) -> str:
    before = " ".join(map(show, cell.context))
    return shorten(f"{before} → {show(cell.outcome)}" if before else show(cell.outcome), 24)


def plot_fit(model: Model, data: Data, path: PathLike) -> None:
    """Observed against expected counts, or the bits so far for a measure that has no rows."""
    if not (cells := cells_of(model._visits(data))):
        run = as_run(data)
        plot_bits(np.append(0, np.cumsum(model.surprisal(run))), run, title(model, 70), path)
        return
    with drawing(path) as figure:
        axes = figure.subplots()
        numbers = [c.outcome for c in cells if not c.context and is_integer(c.outcome)]
        if len(numbers) == len(cells) > _BARS and max(map(abs, numbers)) < 1e300:
            places = np.array(numbers, float)
            axes.plot(places, [c.observed or np.nan for c in cells], ".", label="observed")
            axes.plot(places, [c.expected for c in cells], color="black", label="expected")
            if places[0] > 0 and places[-1] > 100 * np.median(places[:_BARS]):
                log_axis(axes, "x")
                log_axis(axes, "y")
                axes.set_ylim(bottom=0.1)
            axes.set_xlabel("outcome")
        else:
            shown = largest(cells, _BARS)
            places, labels = np.arange(len(shown)), [_label(cell) for cell in shown]
            axes.bar(places, [c.observed for c in shown], color="#8fb8de", label="observed")
            axes.plot(places, [c.expected for c in shown], "o", color="black", label="expected")
            axes.set_xticks(places, labels, rotation=90 if len("".join(labels)) > 60 else 0)
            part = f" (the {_BARS} commonest of {len(cells):,})" * (len(shown) < len(cells))
            axes.set_xlabel(
                ("state → next symbol" if any(c.context for c in cells) else "outcome") + part
            )
        axes.set(ylabel="count", title=title(model, 70))
        axes.legend()


def plot_bits(bits: np.ndarray, run: Run, label: str, path: PathLike) -> None:
    """``bits[j]`` is what the first j symbols take."""
    ns = np.unique(np.geomspace(1, run.n, 4 * _STEPS).round().astype(int))
    with drawing(path) as figure:
        axes = figure.subplots()
        axes.plot(ns, np.maximum(bits[ns], 0.1), label=" " + label)
        plain = ns * math.log2(max(len(run.counts), 2))
        axes.plot(ns, plain, color="black", linestyle=":", label=" equally likely symbols")
        log_axis(axes, "x")
        log_axis(axes, "y")
        axes.set(xlim=(1, max(run.n, 2)), xlabel="length of the prefix", ylabel="bits")
        axes.legend()


def plot_guesses(changes: Sequence[Change], data: Data, path: PathLike) -> None:
    """The guessed probabilities of the commonest outcomes or transitions, against n."""
    if len(changes) > _STEPS:
        places = np.unique(np.geomspace(1, len(changes), _STEPS).round())
        steps = [changes[int(place) - 1] for place in places]
    else:
        steps = list(changes)
    last = next((model for _, model in reversed(steps) if model is not None), None)
    cells = largest(cells_of(last._visits(data)), _LINES) if last else []
    if last and (not cells or last._by_state):
        _plot_names(steps, data.n, path)
        return
    with drawing(path) as figure:
        axes = figure.subplots()
        ns = [*(n for n, _ in steps), data.n]
        lines = []
        for cell in cells:
            values = [_probability(model, cell) for _, model in steps]
            lines += axes.step(ns, [*values, values[-1]], where="post")
            frequency = (
                cell.observed * cell.probability / cell.expected if cell.expected else np.nan
            )
            axes.plot([data.n], [frequency], "o", color=lines[-1].get_color(), clip_on=False)
        # An explicit list, since a legend would leave out labels that begin with an underscore.
        axes.legend(
            lines, [" " + _label(cell) for cell in cells], loc="upper left", bbox_to_anchor=(1, 1)
        )
        log_axis(axes, "x")
        final = title(steps[-1].model if steps else None, 44)
        axes.set(
            xlim=(1, max(data.n, 2)),
            ylim=(-0.02, 1.02),
            xlabel="observations (dots: the frequencies at the end)",
            ylabel="probability under the guess",
            title=f"{plural(len(changes), 'change')} of mind; last guess: {final}",
        )


def _plot_names(changes: Sequence[Change], n: int, path: PathLike) -> None:
    """For models whose rows cannot be matched: which one was the guess, and when."""
    shown = changes[-2 * _LINES :]
    with drawing(path) as figure:
        axes = figure.subplots()
        starts = [change.n for change in shown]
        axes.hlines(range(len(shown)), starts, [*starts[1:], n + 1], linewidth=6)
        axes.set_yticks(range(len(shown)), [title(change.model, 44) for change in shown])
        log_axis(axes, "x")
        axes.set(xlim=(1, n + 1), xlabel="observations", title="The latest guesses")


def _probability(model: Model | None, cell: Cell) -> float:
    row = (
        model._row_after(cell.context)
        if model and (model._memory or 0) <= len(cell.context)
        else None
    )
    return float(np.exp2(row._log2([cell.outcome])[0])) if row else np.nan
