"""Drawing lock-on curves."""

import math
from collections.abc import Sequence

from matplotlib.artist import Artist

from pyident.curves.curve import Curve
from pyident.drawing.canvas import log_axis
from pyident.io.show.plots import drawing
from pyident.support.files import PathLike
from pyident.support.words import printable
from pyident.verdict.report import title

_DASHES = "-", "--", "-.", (0, (3, 1, 1, 1, 1, 1))


def plot_curves(curves: Sequence[Curve], path: PathLike) -> None:
    targets = list(dict.fromkeys(curve.target for curve in curves))
    learners = list(dict.fromkeys(curve.learner for curve in curves))
    width = min(len(targets), 2)
    height = math.ceil(len(targets) / width)
    with drawing(path) as figure:
        figure.set_size_inches(9, 1.5 + 2.6 * height)
        panels = [figure.add_subplot(height, width, i + 1) for i in range(len(targets))]
        legend: dict[str, Artist] = {}
        for curve in curves:
            axes, k = panels[targets.index(curve.target)], learners.index(curve.learner)
            share, low, high = zip(*curve.share_correct(), strict=True)
            (line,) = axes.plot(curve.ns, share, color=f"C{k}", linestyle=_DASHES[k % len(_DASHES)])
            legend[" " + printable(curve.learner)] = line
            axes.fill_between(curve.ns, low, high, color=f"C{k}", alpha=0.15, linewidth=0)
            log_axis(axes, "x")
            axes.set(xlim=(1, max(curve.ns[-1], 2)), ylim=(-0.02, 1.02))
            axes.set_title(title(curve.target, 90 // width), fontsize="medium")
        for curve in {curve.target: curve for curve in curves}.values():
            if curve.bound and curve.bound < math.inf:
                axes = panels[targets.index(curve.target)]
                legend["information bound"] = axes.axvline(
                    curve.bound, color="black", linestyle=":"
                )
        figure.supxlabel("observations", fontsize="medium")
        figure.supylabel("share of streams with the right guess", fontsize="medium")
        figure.legend(legend.values(), list(legend), loc="outside upper center", ncols=3)
