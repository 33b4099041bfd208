"""The figure of a comparison: the shares in which the groups differ most."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from pyident import _core
from pyident.base.form import Chart
from pyident.data.outcomes import Outcome, show, sort_key
from pyident.data.transitions import Context, Counts
from pyident.support.words import shorten

_LINES, _MARKERS = 16, "osD^vP<X"
Strata = Mapping[Context, Mapping[str, Counts]]


def shares(strata: Strata, groups: Iterable[str]) -> Chart:
    gaps: dict[tuple[Context, Outcome], float] = {}
    apart: defaultdict[str, float] = defaultdict(float)
    for context, rows in strata.items():
        own = {group: sum(counts.values()) for group, counts in rows.items()}
        pooled = sum(map(Counter, rows.values()), Counter[Outcome]())
        for x, count in pooled.items():
            expected = [n * count / sum(own.values()) for n in own.values()]
            deviances = _core.deviance([rows[g].get(x, 0) for g in own], expected)
            gaps[context, x] = deviances.sum()
            for group, deviance in zip(own, deviances, strict=True):
                apart[group] += deviance
    cells = sorted(sorted(gaps, key=lambda cell: -gaps[cell])[:_LINES], key=sort_key)
    furthest = sorted(apart, key=lambda group: -apart[group])[: len(_MARKERS)]
    shown = [group for group in groups if group in furthest]
    caption = "Each group's observed shares."
    if len(cells) < len(gaps):
        caption += f" Of {len(gaps):,} outcomes, these differ most between the groups."
    if len(shown) < len(apart):
        caption += f" Of {len(apart):,} groups, these differ most from the rest."
    draw = partial(_draw, strata, cells, shown, len(apart))
    return Chart("The groups side by side", caption, draw, (8, max(1.4 + 0.3 * len(cells), 2.8)))


def _draw(
    strata: Strata, cells: list[tuple[Context, Outcome]], groups: list[str], total: int, axes: Axes
) -> None:
    dots = []
    for k, group in enumerate(groups):
        rows = [(i, strata[context].get(group), x) for i, (context, x) in enumerate(cells)]
        found = {i: row.get(x, 0) / sum(row.values()) for i, row, x in rows if row}
        # A little apart, so that equal shares do not hide each other.
        places = [i + 0.4 * ((k + 0.5) / len(groups) - 0.5) for i in found]
        dots += axes.plot(list(found.values()), places, _MARKERS[k], color=f"C{k}", clip_on=False)
    labels = [" → ".join(filter(None, [" ".join(map(show, c)), show(x)])) for c, x in cells]
    axes.set_yticks(range(len(cells)), [shorten(label, 32) for label in labels])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    within = ", after that context" * any(context for context, _ in cells)
    axes.set(ylim=(max(len(cells), 1) - 0.5, -0.5), xlabel=f"share in the group{within}")
    axes.set_xlim(left=0)
    axes.grid(axis="y", color="0.9")
    names = [" " + shorten(group, 20) for group in groups]  # a legend drops a leading underscore
    title = f"{len(groups)} of {total:,} groups" if len(groups) < total else None
    axes.legend(dots, names, title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
