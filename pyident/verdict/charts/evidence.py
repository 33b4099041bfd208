"""The evidence against models and forms, as the data came in."""

import math
from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes

from pyident.base.form import Chart
from pyident.drawing.canvas import INK, log_axis
from pyident.support.words import printable, shorten
from pyident.verdict.history import GUESS, Look

_LINEAR = 10  # bits, past which the scale is logarithmic
_CAPTION = (
    "The test made again on beginnings of the data. It takes the dotted line to refute."
    " The scale is logarithmic past ±10 bits."
)


def evidence(looks: Sequence[Look], alpha: float) -> Chart | None:
    if not (looks := [look for look in looks if look.bits > -math.inf]):
        return None
    notes = " The guess was chosen with all the data." * any(x.against == GUESS for x in looks)
    notes += " A cross marks data that is impossible." * any(x.bits == math.inf for x in looks)
    return Chart("Evidence over time", _CAPTION + notes, partial(_draw, looks, alpha), (8, 4))


def _draw(looks: Sequence[Look], alpha: float, axes: Axes) -> None:
    bar = -math.log2(alpha)
    finite = [look.bits for look in looks if look.bits < math.inf]
    bottom, top = 1.3 * min([-1, *finite]), 1.5 * max([bar, *finite])
    axes.set_yscale("symlog", linthresh=_LINEAR, linscale=1.5)
    names, lines = list(dict.fromkeys(look.against for look in looks)), []
    for k, name in enumerate(names):
        ns, bits = zip(*((x.n, x.bits) for x in looks if x.against == name), strict=True)
        lines += axes.plot(ns, bits, ".-", color=f"C{k}", markersize=4)
        if math.inf in bits:
            axes.plot(ns[bits.index(math.inf)], top, "X", color=f"C{k}", clip_on=False)
    lines.append(axes.axhline(bar, color=INK, linestyle=":"))
    axes.axhline(0, color="0.85", linewidth=0.8, zorder=0)
    log_axis(axes, "x")
    steps = (1, -1, 3, -3) if max(top, -bottom) < 1000 else (1, -1)
    powers = [step * 10**power for power in range(1, 20) for step in steps]
    axes.set_yticks([tick for tick in (0, 5, -5, *powers) if bottom <= tick <= top])
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}")
    axes.set(ylim=(bottom, top), xlabel="observations", ylabel="bits against")
    labels = [
        *(" " + shorten(printable(name), 44) for name in names),
        f" refuted at {bar:.1f} bits",
    ]
    axes.legend(lines, labels, fontsize="small")
