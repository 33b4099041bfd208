"""Users' text in LaTeX and DOT, where it must stay text."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

_MATH = {"\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", "<": r"\lt ", ">": r"\gt "}
_DOT = str.maketrans({"\\": r"\\", '"': r"\"", "&": "&amp;", "\n": r"\n"})


def latex_text(text: str) -> str:
    """The text for math mode.

    Special characters go outside ``\\text``, where MathJax and TeX agree.
    """
    parts = re.split(r"([\\^~<>#$%&_{}])", text)
    return "".join(
        _MATH.get(part, "\\" + part) if i % 2 else rf"\text{{{part}}}"
        for i, part in enumerate(parts)
        if part
    )


def latex_number(value: Fraction | int) -> str:
    if value.denominator == 1:
        return str(value)
    return rf"\tfrac{{{value.numerator}}}{{{value.denominator}}}"


def dot_text(text: str) -> str:
    """A quoted DOT string. Graphviz reads backslash escapes and HTML entities even there."""
    return '"' + text.translate(_DOT) + '"'


def latex_table(lines: Sequence[str], *, more: bool) -> str:
    """A LaTeX array of two columns. ``more`` says that some lines were left out."""
    return r"\begin{array}{ll}" + r" \\ ".join([*lines, *[r"\vdots"] * more]) + r"\end{array}"


def dot_graph(lines: Iterable[str], *, directed: bool = True) -> str:
    """A DOT graph with these statements. A directed one is drawn from left to right."""
    head = "digraph {\n  rankdir=LR;\n" if directed else "graph {\n"
    return head + "".join(f"  {line}\n" for line in lines) + "}\n"
