"""A directed graph with labels: the one description behind both DOT text and a drawing."""

import heapq
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from pyident.support.markup import dot_graph, dot_text
from pyident.support.words import shorten

NODES, ARROWS = 48, 64  # the most that are drawn whole
_PART_NODES, _PART_ARROWS = 28, 36  # what is drawn of a larger graph
_LINES, _WIDTH = 4, 60  # of a drawn label


class Node(NamedTuple):
    """The name is a DOT identifier, and never a user's text."""

    name: str
    label: str = ""
    shape: Literal["box", "circle", "doublecircle", "ellipse", "point"] = "ellipse"


class Arrow(NamedTuple):
    """Likelier arrows are drawn thicker, and are the last to be left out."""

    tail: str
    head: str
    label: str = ""
    probability: float | None = None
    dashed: bool = False


class Diagram(NamedTuple):
    """Nodes and arrows. A walk through them begins at the first node."""

    nodes: Sequence[Node]
    arrows: Sequence[Arrow]
    note: str = ""

    def to_dot(self) -> str:
        lines = []
        for name, label, shape in self.nodes:
            settings = [f"shape={shape}"] * (shape != "ellipse")
            settings += [f"label={dot_text(label)}"] * (shape != "point")
            lines.append(f"{name} [{', '.join(settings)}];")
        for tail, head, label, _, dashed in self.arrows:
            settings = [f"label={dot_text(label)}"] * bool(label) + ["style=dashed"] * dashed
            listed = f" [{', '.join(settings)}]" * bool(settings)
            lines.append(f"{tail} -> {head}{listed};")
        return dot_graph(lines)

    def legible(self) -> "Diagram":
        """One arrow for each pair of nodes, short labels, and no more than can be read."""
        bundles: dict[tuple[str, str], list[Arrow]] = {}
        for arrow in self.arrows:
            bundles.setdefault(arrow[:2], []).append(arrow)
        nodes, arrows, note = self.nodes, list(map(_bundled, bundles.values())), self.note
        if len(nodes) > NODES or len(arrows) > ARROWS:
            names, kept = _likeliest(nodes, arrows)
            which = "likeliest" if any(arrow.probability for arrow in arrows) else "first"
            note = f"only the {which} {len(kept)} of {len(arrows):,} arrows" + f"; {note}" * bool(
                note
            )
            nodes = [node for node in nodes if node.name in names]
            arrows = [arrow for arrow in arrows if arrow[:2] in kept]
        return Diagram(
            tuple(node._replace(label=_clipped(node.label)) for node in nodes),
            tuple(arrow._replace(label=_clipped(arrow.label)) for arrow in arrows),
            note,
        )


def _bundled(arrows: list[Arrow]) -> Arrow:
    if len(arrows) == 1:
        return arrows[0]
    arrows = sorted(arrows, key=lambda arrow: -(arrow.probability or 0))
    total = sum(arrow.probability or 0 for arrow in arrows)
    return arrows[0]._replace(label="\n".join(a.label for a in arrows), probability=total)


def _clipped(label: str) -> str:
    lines = label.split("\n")
    if len(lines) > _LINES:
        lines[_LINES - 1 :] = [f"and {len(lines) - _LINES + 1:,} more"]
    return "\n".join(map(_elided, lines))


def _elided(line: str) -> str:
    """The line without its middle, since its end may be a probability."""
    return line if len(line) <= _WIDTH else shorten(line, _WIDTH - 12) + line[-12:]


def _likeliest(
    nodes: Sequence[Node], arrows: Sequence[Arrow]
) -> tuple[set[str], set[tuple[str, str]]]:
    """The nodes and arrows on the likeliest paths from the first node (Dijkstra's algorithm)."""
    leaving: dict[str, list[Arrow]] = {}
    for arrow in arrows:
        leaving.setdefault(arrow.tail, []).append(arrow)
    names, kept = set[str](), set[tuple[str, str]]()
    waiting = [(-1.0, 0, "", nodes[0].name)]
    while waiting and len(kept) < _PART_ARROWS:
        mass, depth, tail, head = heapq.heappop(waiting)
        if head not in names:
            if len(names) == _PART_NODES:
                continue
            names.add(head)
            for arrow in leaving.get(head, ()):
                heapq.heappush(waiting, (mass * (arrow.probability or 1), depth + 1, *arrow[:2]))
        if tail:
            kept.add((tail, head))
    return names, kept


def chance(probability: Fraction | float) -> str:
    """A probability on an arrow: exact if it is a fraction."""
    return str(probability) if isinstance(probability, Fraction) else f"{probability:.3g}"
