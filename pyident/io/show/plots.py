"""Figures that go to a file: a learner's guesses, and the bits of a run's prefixes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib.figure import Figure

from pyident.base.model import Model
from pyident.data.kinds import Data, Run
from pyident.drawing.canvas import log_axis, panels, save
from pyident.learners.learner import Change
from pyident.support.files import PathLike
from pyident.support.words import plural
from pyident.verdict.charting import render
from pyident.verdict.charts.fit import bits
from pyident.verdict.comparison import Cell, cells_of, largest
from pyident.verdict.report import title

_LINES, _STEPS = 6, 400


@contextmanager
def drawing(path: PathLike) -> Iterator[Figure]:
    """A new figure, which is saved when the block ends."""
    with panels() as figure:
        yield figure
    save(figure, path)


def plot_bits(spent: np.ndarray, run: Run, label: str, path: PathLike) -> None:
    save(render(bits(spent, run, label)), path)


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
            lines, [" " + cell.label for cell in cells], loc="upper left", bbox_to_anchor=(1, 1)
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
