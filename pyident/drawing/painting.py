"""Any picture on Matplotlib's axes, and the size of figure that suits it."""

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pyident.drawing import graphs
from pyident.drawing.canvas import BLUE, INK, PALE, log_axis
from pyident.drawing.diagram import Diagram
from pyident.drawing.pictures import Bars, Heatmap, Histogram, Images, Levels, Picture
from pyident.support.words import shorten

_BARS, _LINES, _COLUMNS = 32, 8, 120  # the most that are drawn
_LABEL = 40  # characters
_VISIBLE = 1e-3  # of the highest column


def size(picture: Picture) -> tuple[float, float]:
    """The width and height, in inches."""
    match picture:
        case Diagram():
            return graphs.size(picture)
        case Bars():
            return 7.0, 1.3 + 0.24 * min(len(picture.labels), _BARS)
        case Heatmap():
            return max(2.5 + 0.22 * len(picture.symbols), 6), 2 + 0.2 * len(picture.states)
    return 7.0, 3.5


def paint(picture: Picture, axes: Axes) -> None:
    match picture:
        case Diagram():
            graphs.draw(picture, axes)
        case Bars():
            _bars(picture, axes)
        case Histogram():
            _histogram(picture, axes)
        case Heatmap():
            _heatmap(picture, axes)
        case Levels():
            _levels(picture, axes)
        case Images():
            _images(picture, axes)


def _bars(bars: Bars, axes: Axes) -> None:
    amounts = np.array(bars.amounts)
    many = len(amounts) > _BARS
    places = np.argsort(-amounts, kind="stable")[:_BARS] if many else np.arange(len(amounts))
    drawn = axes.barh(range(len(places)), amounts[places], color=BLUE)
    axes.bar_label(drawn, fmt="%.3g", padding=3)
    axes.set_yticks(range(len(places)), [shorten(bars.labels[i], _LABEL) for i in places])
    part = f" (the {_BARS} likeliest of {len(amounts):,})" * many
    axes.set(xlabel=bars.measure + part, ylabel=shorten(bars.subject, _LABEL), xmargin=0.12)
    axes.set_ylim(max(len(places), 1) - 0.4, -0.6)


def _histogram(histogram: Histogram, axes: Axes) -> None:
    numbers, heights = np.array(histogram.numbers, float), np.array(histogram.probabilities)
    first, last = np.flatnonzero(heights >= _VISIBLE * heights.max())[[0, -1]]
    if heights[last + 1 :].sum() > 0.005 and numbers[0] > 0:  # a heavy tail
        axes.plot(numbers, heights, ".", color=BLUE)
        log_axis(axes, "x")
        log_axis(axes, "y")
    else:
        if len(numbers) > 24:
            numbers, heights = numbers[first : last + 1], heights[first : last + 1]
        if numbers[-1] - numbers[0] < _COLUMNS:
            axes.bar(numbers, heights, color=BLUE)
        else:
            axes.vlines(numbers, 0, heights, color=BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set_ylim(bottom=0)
    mass = sum(histogram.probabilities)
    part = f" (these have a probability of {mass:.2g} in all)" * (mass < 0.98)
    axes.set(xlabel="outcome" + part, ylabel="probability")


def _heatmap(heatmap: Heatmap, axes: Axes) -> None:
    states, symbols = ([shorten(x, 20) for x in labels] for labels in heatmap[:2])
    cells = np.array(heatmap.probabilities)
    shades = matplotlib.colormaps["Blues"].with_extremes(bad="#dddddd")
    image = axes.imshow(np.where(cells > 0, cells, np.nan), shades, vmin=0, aspect="auto")
    axes.figure.colorbar(image, ax=axes, label="probability" + " (grey: 0)" * (not cells.all()))
    axes.set_xticks(range(len(symbols)), symbols, rotation=90 * (max(map(len, symbols)) > 2))
    axes.set_yticks(range(len(states)), states)
    axes.set(xlabel="next symbol" + f"\n{heatmap.note}" * bool(heatmap.note), ylabel="after")


def _levels(levels: Levels, axes: Axes) -> None:
    # The last level has no end, so it is drawn as long as the others are on average.
    last = levels.starts[-1]
    edges = [*levels.starts, last + max(last // max(len(levels.starts) - 1, 1), 1)]
    lines = sorted(levels.lines, key=lambda line: min(line[1]) - max(line[1]))[:_LINES]
    drawn = [axes.stairs(values, edges, baseline=None, linewidth=2) for _, values in lines]
    if len(levels.lines) > 1:
        part = f"the {_LINES} that change most" if len(lines) < len(levels.lines) else None
        names = [" " + shorten(name, _LABEL) for name, _ in lines]  # or "_a" would be left out
        axes.legend(drawn, names, title=part, loc="upper left", bbox_to_anchor=(1, 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlim=(0, edges[-1]), xlabel="index in the run", ylabel=levels.measure)
    axes.set_ylim(0, 1.08 * max(max(values) for _, values in lines))


def _images(images: Images, axes: Axes) -> None:
    count = len(images.colours)
    colours = [PALE, INK, *(f"C{i}" for i in range(count))][:count]
    gapped = np.pad(np.array(images.images, float), [(0, 0), (0, 0), (0, 1)], constant_values=-1)
    strip = np.ma.masked_less(np.hstack(list(gapped))[:, :-1], 0)
    axes.imshow(strip, ListedColormap(colours), vmin=-0.5, vmax=count - 0.5, interpolation="none")
    keys = [Patch(facecolor=colour, edgecolor=INK) for colour in colours]
    names = [" " + shorten(name, _LABEL) for name in images.colours]
    axes.legend(keys, names, loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(xticks=[], yticks=[], xlabel=images.note, frame_on=False)
