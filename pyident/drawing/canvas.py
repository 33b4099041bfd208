"""Figures that need no pyplot, and whose labels are never read as mathematics."""

import base64
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, NullFormatter, ScalarFormatter

from pyident.drawing.fonts import Lettering, lettering
from pyident.support.errors import InputError
from pyident.support.files import PathLike, replacing
from pyident.support.warning import warn
from pyident.support.words import quote

SIZE = 8.0, 4.5  # in inches
BLUE, PALE, INK = "#8fb8de", "#e8f0f9", "#222222"
_FORMATS = "png", "pdf", "svg"
_NAMED = 12  # the missing characters that a warning lists


class NotebookFigure(Figure):
    """A figure that Jupyter shows as a cell's value. Pyplot does not know it, so it shows once."""

    def _repr_png_(self) -> bytes:
        return _png(self, dpi=100)


@contextmanager
def panels(size: tuple[float, float] = SIZE) -> Iterator[Figure]:
    """A new, empty figure. The labels that the block adds stay plain text from then on."""
    with matplotlib.rc_context({"text.usetex": False}):
        figure = NotebookFigure(figsize=size, layout="constrained")
        with _plain_labels(figure):
            yield figure


@contextmanager
def drawing(ax: Axes | None = None, size: tuple[float, float] = SIZE) -> Iterator[Axes]:
    """The user's axes, or those of a new figure. The labels that the block adds stay plain text."""
    if ax is None:
        with panels(size) as figure:
            yield figure.subplots()
    elif isinstance(ax, Axes):
        with _plain_labels(ax):
            yield ax
    else:
        raise InputError(f"ax must be one matplotlib Axes, not {quote(ax)}")


def figure_of(axes: Axes) -> Figure:
    """The whole figure, even if the axes are in a subfigure."""
    figure = axes.figure.figure
    assert isinstance(figure, Figure)
    return figure


@contextmanager
def _plain_labels(root: Figure | Axes) -> Iterator[None]:
    """Marks each new label itself, since Matplotlib's settings may differ when it is rendered."""
    before = _labels(root)
    yield
    added = [text for text, words in _labels(root).items() if before.get(text) != words]
    letters = lettering(text.get_text() for text in added)
    for axis in _worded_axes(root):
        if any(set(letters.missing) & set(text.get_text()) for text in axis.get_ticklabels()):
            _spell_ticks(axis, letters)
    for text in added:
        text.set_usetex(False)
        if "$" in text.get_text():
            text.set_parse_math(False)
        if not text.get_text().isascii():
            text.set_fontfamily(letters.families)
        text.set_text(letters.spell(text.get_text()))
    if missing := [c for c in letters.missing if c.isprintable()]:
        more = f" and {len(missing) - _NAMED:,} more" * (len(missing) > _NAMED)
        warn(
            f"no font that matplotlib knows has {' '.join(missing[:_NAMED])}{more}, so the figure "
            f"shows codes such as {letters.spell(missing[0])}: install one that has, such as Noto, "
            f"and delete the font list in {matplotlib.get_cachedir()}"
        )


def _labels(root: Figure | Axes) -> dict[Text, str]:
    """Every label but the numbers on scales, which Matplotlib may write as mathematics."""
    ticks = [text for axis in _worded_axes(root) for text in axis.get_ticklabels()]
    scales = {text for axis in root.findobj(Axis) for text in axis.findobj(Text)}
    names = [axis.label for axis in root.findobj(Axis)]
    others = [text for text in root.findobj(Text) if text not in scales]
    return {text: text.get_text() for text in [*ticks, *names, *others] if text.get_text()}


def _worded_axes(root: Figure | Axes) -> list[Axis]:
    numeric = ScalarFormatter, LogFormatter, NullFormatter
    return [a for a in root.findobj(Axis) if not isinstance(a.get_major_formatter(), numeric)]


def _spell_ticks(axis: Axis, letters: Lettering) -> None:
    write: Any = axis.get_major_formatter()
    axis.set_major_formatter(lambda value, place: letters.spell(write(value, place)))


def log_axis(axes: Axes, which: str) -> None:
    """Makes the "x" or the "y" axis logarithmic, with its numbers in plain text."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axes.set(**{f"{which}scale": "log"})
    axis.set_major_formatter(lambda value, _: _tick(value))
    axis.set_minor_formatter(NullFormatter())


def _tick(value: float) -> str:
    if not 0 < value < math.inf:
        return ""
    power = round(math.log10(value))
    if abs(power) < 4 or not math.isclose(value, 10.0**power):
        return f"{value:,.12g}"
    return "10" + str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def plot_format(path: PathLike) -> str:
    """The kind of image that the file's name asks for."""
    kind = Path(path).suffix[1:].lower()
    if kind not in _FORMATS:
        raise InputError(f"a plot's name must end in .png, .pdf or .svg, unlike {quote(str(path))}")
    return kind


def save(figure: Figure, path: PathLike) -> None:
    """Writes the figure to a PNG, PDF or SVG file, whole or not at all."""
    kind = plot_format(path)
    with replacing(path) as scratch, matplotlib.rc_context({"text.usetex": False}):
        figure.savefig(scratch, format=kind, dpi=150)


def data_uri(figure: Figure) -> str:
    """The figure as the ``src`` of an HTML image, sharp on a dense screen."""
    return "data:image/png;base64," + base64.b64encode(_png(figure, dpi=150)).decode("ascii")


def _png(figure: Figure, dpi: int) -> bytes:
    buffer = io.BytesIO()
    with matplotlib.rc_context({"text.usetex": False}):
        figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()
