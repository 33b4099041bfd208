"""Estimates with their intervals."""

import itertools
import math
import re
from collections.abc import Mapping
from functools import partial

from matplotlib.axes import Axes

from pyident.base.form import Chart, Estimate
from pyident.drawing.canvas import INK
from pyident.support.words import shorten
from pyident.verdict.report import interval_text, spoken

_MOST = 24
_GAP = 1.1  # rows that a scale takes
_NO_EFFECT = {"difference": 0, "odds_ratio": 1}


def estimates(name: str, found: Mapping[str, Estimate], alpha: float) -> Chart | None:
    if not found:
        return None
    scales: dict[str, dict[str, Estimate]] = {}
    for key in itertools.islice(found, _MOST):
        scales.setdefault(_quantity(key), {})[key] = found[key]
    caption = (
        f"Estimates with their {100 * (1 - alpha):g}% intervals, which hold however often you look."
    )
    caption += f" These are the first {_MOST} of {len(found):,}." * (len(found) > _MOST)
    rows = sum(len(own) + _GAP for own in scales.values())
    return Chart(name, caption, partial(_draw, scales), (8, 0.7 + 0.32 * rows))


def _quantity(name: str) -> str:
    """Estimates of one quantity share a scale: "mean_1" and "mean in A" are both means."""
    if name.startswith("P(") and " minus " in name:
        return "difference"
    return re.split(r"_?\d|[ (]", name, maxsplit=1)[0]


def _draw(scales: Mapping[str, Mapping[str, Estimate]], axes: Axes) -> None:
    axes.set_axis_off()
    rows = sum(len(own) + _GAP for own in scales.values()) - _GAP
    top = 1.0
    for quantity, own in scales.items():
        height = len(own) / rows
        _draw_scale(axes.inset_axes((0, top - height, 1, height)), own, quantity)
        top -= height + _GAP / rows


def _draw_scale(axes: Axes, own: Mapping[str, Estimate], quantity: str) -> None:
    ends = [float(x) for estimate in own.values() for x in estimate if abs(x) < 1e18]
    null = _NO_EFFECT.get(quantity)
    if null is not None:
        axes.axvline(null, color="0.6", linestyle=":")
        ends.append(null)
    least, most = min(ends, default=0), max(ends, default=1)
    margin = 0.08 * ((most - least) or abs(most) or 1)
    left, right = least - margin, most + margin
    for i, estimate in enumerate(own.values()):
        value, low, high = (min(max(x, left), right) for x in estimate)
        axes.plot([low, high], [i, i], color="C0", linewidth=2)
        for end, edge, arrow in (low, left, "<"), (high, right, ">"):
            if end == edge:
                axes.plot(end, i, arrow, color="C0", clip_on=False)
        if math.isfinite(estimate.value):
            axes.plot(value, i, "o", color=INK, markersize=5)
        place = axes.get_yaxis_transform()
        axes.text(1.03, i, interval_text(estimate), transform=place, va="center", fontsize="small")
    axes.set_yticks(range(len(own)), [shorten(spoken(name), 36) for name in own])
    axes.set(xlim=(left, right), ylim=(len(own) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=6)
    axes.ticklabel_format(axis="x", useOffset=False, style="plain")
    axes.tick_params(axis="x", labelsize="small")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
