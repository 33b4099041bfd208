"""A diagram on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.text import Text

from pyident.drawing.canvas import INK, PALE
from pyident.drawing.diagram import Arrow, Diagram, Node
from pyident.drawing.layout import FONT, RING, Curve, Point, laid_out

_LEAST, _MOST = (4.5, 2.0), 16.0  # inches
_MARGIN, _ZOOM = 6, 1.25  # points round the graph, and the most that a small one is enlarged
_LINE = "#5a6775"
_BACKING = {"boxstyle": "square,pad=0", "facecolor": "white", "linewidth": 0, "alpha": 0.7}


class _Label(Text):
    """Text that grows and shrinks with the graph, so that it fits in axes of any size."""

    def draw(self, renderer: Any) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (FONT, 0)])
        self.set_fontsize(max((right - left) / renderer.points_to_pixels(1), 1))
        super().draw(renderer)


def size(diagram: Diagram) -> tuple[float, float]:
    """The inches at which the labels have their full size, within reason."""
    width, height = ((side + 2 * _MARGIN) / 72 for side in laid_out(diagram.legible()).size)
    scale = min(_MOST / max(width, height), 1)
    return max(scale * width + 0.2, _LEAST[0]), max(scale * height + 0.7, _LEAST[1])


def draw(diagram: Diagram, axes: Axes) -> None:
    diagram = diagram.legible()
    layout = laid_out(diagram)
    for node, (centre, extent) in zip(diagram.nodes, layout.nodes, strict=True):
        _node(axes, node, centre, extent)
    for arrow, curve in zip(diagram.arrows, layout.curves, strict=True):
        _arrow(axes, arrow, curve)
    middle, room = np.array(layout.size) / 2, np.array(axes.bbox.size) * 72 / axes.figure.dpi
    reach = np.maximum(middle + _MARGIN, room / _ZOOM / 2)
    (left, bottom), (right, top) = middle - reach, middle + reach
    axes.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[], xlabel=diagram.note)
    axes.set(aspect="equal", frame_on=False)


def _node(axes: Axes, node: Node, centre: Point, extent: Point) -> None:
    (x, y), (width, height) = centre, extent
    style: Any = {"facecolor": INK if node.shape == "point" else PALE, "edgecolor": INK, "lw": 0.9}
    if node.shape == "box":
        corner, rounded = (x - width / 2, y - height / 2), "round,pad=0,rounding_size=3"
        axes.add_artist(FancyBboxPatch(corner, width, height, boxstyle=rounded, **style))
    else:
        axes.add_artist(Ellipse(centre, width, height, **style))
    if node.shape == "doublecircle":
        axes.add_artist(Ellipse(centre, width - 2 * RING, height - 2 * RING, **style))
    _label(axes, node.label, centre)


def _arrow(axes: Axes, arrow: Arrow, curve: Curve) -> None:
    spline = Path(curve.points, [Path.MOVETO] + [Path.CURVE4] * (len(curve.points) - 1))
    width, dashes = 0.6 + 1.2 * (arrow.probability or 0), "--" if arrow.dashed else "-"
    axes.add_artist(PathPatch(spline, fill=False, edgecolor=_LINE, lw=width, linestyle=dashes))
    base, tip = np.array(curve.points[-1]), np.array(curve.tip)
    side = (tip - base)[::-1] * (0.36, -0.36)
    axes.add_artist(Polygon([base + side, tip, base - side], color=_LINE, linewidth=0.5))
    _label(axes, arrow.label, curve.label, bbox=_BACKING)


def _label(axes: Axes, text: str, centre: Point, **style: Any) -> None:
    if text:
        style |= {"color": INK, "ha": "center", "va": "center", "in_layout": False}
        axes.add_artist(_Label(*centre, text, **style))
