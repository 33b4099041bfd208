"""Choosing one of a result's charts, and drawing it."""

import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeAlias

from pyident.base.form import Chart
from pyident.support.errors import InputError
from pyident.support.words import printable, quote

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# By kind, the most telling first. Each is made when asked for, and is None if it does not suit.
Offers: TypeAlias = Mapping[str, Callable[[], Chart | None]]
_TITLE = 10  # characters to an inch


def suitable(offers: Offers) -> Iterator[tuple[str, Chart]]:
    return ((kind, chart) for kind, make in offers.items() if (chart := make()))


def plot(offers: Offers, kind: str | None, ax: "Axes | None") -> "Figure":
    if kind is None:
        chart = next((chart for _, chart in suitable(offers)), None)
    else:
        chart = offers[kind]() if isinstance(kind, str) and kind in offers else None
    if chart:
        return render(chart, ax)
    if not (kinds := ", ".join(dict(suitable(offers)))):
        raise InputError("there is nothing to draw: no model was found, and no form")
    why = " (it takes the observations in their order, not sorted or counted)" * (
        kind == "evidence"
    )
    raise InputError(f"this result has no figure {quote(kind)}{why}: it has {kinds}")


def render(chart: Chart, ax: "Axes | None" = None) -> "Figure":
    from pyident.drawing.canvas import drawing, figure_of

    with drawing(ax, chart.size) as axes:
        chart.draw(axes)
        if chart.title:
            inches = chart.size[0] if ax is None else axes.bbox.width / figure_of(axes).dpi
            width = max(round(_TITLE * inches), 30)
            title = textwrap.fill(printable(chart.title), width, max_lines=2, placeholder="...")
            axes.set_title(title, fontsize="medium")
        axes.spines[["top", "right"]].set_visible(False)
    return figure_of(axes)
