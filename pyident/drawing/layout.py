"""Where the parts of a diagram go, in points. Graphviz is given their sizes, but never a label."""

import json
import math
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import pygraphviz
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from pyident.drawing.diagram import Diagram
from pyident.drawing.fonts import Lettering, lettering

Point: TypeAlias = tuple[float, float]
FONT, RING = 10.0, 3.0  # the size of labels, and the gap in a double circle
_FRONT = ", headport=w"  # where an arrow enters a box
_WIDE = 800  # a graph that is wider may go from top to bottom


class Curve(NamedTuple):
    """An arrow as a cubic Bézier spline that stops short of its tip, and its label's centre."""

    points: list[Point]
    tip: Point
    label: Point


class Layout(NamedTuple):
    """The size of the whole, each node's centre and size, and each arrow's curve."""

    size: Point
    nodes: list[tuple[Point, Point]]
    curves: list[Curve]


def laid_out(diagram: Diagram) -> Layout:
    """From left to right, unless the graph then is very wide, and fits a page better upright."""
    letters = lettering(part.label for parts in diagram[:2] for part in parts)
    places = {node.name: i for i, node in enumerate(diagram.nodes)}
    lines = []
    for i, (_, label, shape) in enumerate(diagram.nodes):
        width, height = _around(_extent(label, letters), shape)
        outline = "box" if shape == "box" else "ellipse"
        lines.append(f"{i} [shape={outline}, width={width / 72:.3f}, height={height / 72:.3f}];")
    for i, arrow in enumerate(diagram.arrows):
        width, height = _extent(arrow.label, letters)
        blank = (
            f'<<table fixedsize="true" width="{width + 6:.0f}" height="{height:.0f}" border="0"'
            ' cellspacing="0" cellpadding="0"><tr><td></td></tr></table>>'
        )
        label = f", label={blank}" * bool(arrow.label)
        tail, head = places[arrow.tail], places[arrow.head]
        port = _FRONT * (diagram.nodes[head].shape == "box")
        lines.append(f"{tail} -> {head} [id={i}{label}{port}];")
    boxes = [i for i, node in enumerate(diagram.nodes) if node.shape == "box"]
    if boxes and set(boxes).isdisjoint(places[arrow.tail] for arrow in diagram.arrows):
        lines.append(f"{{ rank=sink; {' '.join(map(str, boxes))} }}")  # leaves, in one column
    across = _by_graphviz("\n".join(lines), "LR")
    if across.size[0] <= _WIDE:
        return across
    upright = _by_graphviz("\n".join(lines).replace(_FRONT, ""), "TB")
    return min(across, upright, key=lambda layout: max(layout.size[0], 0.7 * layout.size[1]))


def _extent(label: str, letters: Lettering) -> Point:
    font = FontProperties(family=letters.families, size=FONT)
    lines = letters.spell(label).split("\n")
    width = max(text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines)
    return width, 1.25 * FONT * len(lines)


def _around(text: Point, shape: str) -> Point:
    """The size of a node that holds so much text."""
    width, height = text
    if shape == "point":
        return 5, 5
    if shape == "box":
        return width + 12, height + 8
    if shape == "ellipse":
        return max(1.2 * width + 14, 30), max(1.4 * height, 28)
    diameter = max(math.hypot(width, height) + 4, 28) + 2 * RING * (shape == "doublecircle")
    return diameter, diameter


@lru_cache(maxsize=8)  # a figure asks for its size before it is drawn
def _by_graphviz(statements: str, direction: str) -> Layout:
    graph = pygraphviz.AGraph(
        string=f"digraph {{ rankdir={direction}; nodesep=0.25; ranksep=0.25;"
        f' node [label="", fixedsize=true]; edge [arrowsize=0.7]; {statements} }}'
    )
    placed = json.loads(graph.draw(format="json0", prog="dot"))
    nodes = [
        (_point(node["pos"]), (72 * float(node["width"]), 72 * float(node["height"])))
        for node in placed["objects"][placed["_subgraph_cnt"] :]
    ]
    curves = []
    for edge in sorted(placed.get("edges", ()), key=lambda edge: int(edge["id"])):
        tip, *points = map(_point, edge["pos"].split())
        curves.append(Curve(points, tip, _point(edge.get("lp", "0,0"))))
    return Layout(_point(placed["bb"]), nodes, curves)


def _point(text: str) -> Point:
    """The last two numbers of ``x,y``, of a tip ``e,x,y``, or of a box ``0,0,x,y``."""
    *_, x, y = text.split(",")
    return float(x), float(y)
