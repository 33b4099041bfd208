"""The phrases and tables that reports are made of."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from pyident.base.categorical import Categorical
from pyident.base.form import Estimate
from pyident.base.model import Model
from pyident.data.kinds import Data
from pyident.data.outcomes import show
from pyident.data.transitions import Context, suffix
from pyident.support.words import columns, printable, shorten
from pyident.verdict.cells import Gap
from pyident.verdict.comparison import Cell, cells_of, largest
from pyident.verdict.distances import Rival

_WIDTH, _ROWS = 88, 16


def describe(model: Model | None) -> str:
    return "none" if model is None else printable(str(model))


def wrapped(*paragraphs: Sequence[str]) -> str:
    """The paragraphs, wrapped. Indented lines belong to a table, and stay as they are."""

    def filled(line: str) -> str:
        hang = "  " if line.startswith(("- ", "Best guess", "Model")) else ""
        return textwrap.fill(line, _WIDTH, subsequent_indent=hang, break_on_hyphens=False)

    return "\n\n".join(
        "\n".join(line if line.startswith("  ") else filled(line) for line in lines)
        for lines in paragraphs
        if lines
    )


def fit(deficiency: float, alpha: float, subject: str) -> str:
    bar = f"a lead of {in_bits(-math.log2(alpha))} refutes the {subject}"
    if deficiency <= 0:
        return (
            f"A general-purpose code does {in_bits(-deficiency)} worse than the {subject}; {bar}."
        )
    return f"A general-purpose code does {in_bits(deficiency)} better than the {subject}; {bar}."


def risk(alpha: float, subject: str) -> str:
    return f"With the right {subject}, a refutation happens in at most {100 * alpha:g}% of studies."


def in_bits(amount: float) -> str:
    return f"{amount:,.1f} bits"


def percent(share: float) -> str:
    """The share as a percentage, rounded down because it is a lower bound."""
    return f"{min(math.floor(1000 * share), 999) / 10:g}%"


def rounded_up(bound: float) -> str:
    unit = 10.0 ** (math.floor(math.log10(bound)) - 1)
    return f"{math.ceil(bound / unit) * unit:#.2g}"


def interval_text(estimate: Estimate) -> str:
    """The value and its interval, to the second digit of the narrower side, rounded outward."""
    value, low, high = estimate
    if all(isinstance(x, int) or x == math.inf for x in estimate):
        return f"{value:,} ({low:,} to {high:,})".replace("inf", "infinity")
    sides = [side for side in (value - low, high - value) if 0 < side < math.inf]
    # A value at its bound has one side of next to nothing, which must not set the digits.
    sides = [side for side in sides if side > max(sides) / 1000]
    places = max(1 - math.floor(math.log10(min(sides, default=1))), 0)

    def shown(x: float, to: Callable[[float], int]) -> str:
        return f"{to(x * 10**places) / 10**places:,.{places}f}" if abs(x) < 1e18 else "infinity"

    return f"{shown(value, round)} ({shown(low, math.floor)} to {shown(high, math.ceil)})"


def estimates_text(estimates: Mapping[str, Estimate], most: int) -> str:
    """The first estimates as a sentence: "Mean 0.61 (0.44 to 0.81)."."""
    names = list(estimates)[:most]
    parts = [
        f"{spoken(name)}{':' * name[-1].isdigit()} {interval_text(estimates[name])}"
        for name in names
    ]
    text = "; ".join(parts + [f"and {len(estimates) - most:,} more"] * (len(estimates) > most))
    capital = text[:1] if text.startswith("p ") else text[:1].upper()
    return f"{capital}{text[1:]}." if text else ""


def spoken(name: str) -> str:
    """An estimate's name in words. What follows its first word may be the user's, and stays."""
    first, space, rest = name.partition(" ")
    first = first.replace("_", " ") if first.isidentifier() else first
    return shorten(printable(first + space + rest), 60)


def _probability(cell: Cell) -> str:
    row, exact = cell.row, ""
    if isinstance(row, Categorical):
        exact = str(Fraction(row._weights.get(cell.outcome, 0), row._denominator))
    return exact if 0 < len(exact) <= 15 else f"{cell.probability:.4g}"


def _heading(model: Model) -> list[str]:
    return ["state", "token"] if model._by_state else ["after", "outcome"]


def guess_table(model: Model, data: Data) -> list[str]:
    cells = cells_of(model._visits(data))
    table = [
        [
            _context(cell.context),
            shorten(show(cell.outcome), 40) + model._label(cell.context, cell.outcome),
            _probability(cell),
            f"{cell.observed:,}",
            f"{cell.expected:,.1f}",
        ]
        for cell in largest(cells, _ROWS)
    ]
    lines = aligned([*_heading(model), "probability", "observed", "expected"], table, 2)
    more = len(cells) - len(table)
    return lines + [f"  ... and {more:,} rarer ones"] * (more > 0) if cells else []


def gap_table(model: Model, gaps: Sequence[Gap], heading: str = "") -> list[str]:
    table = [
        [_context(g.context), shorten(show(g.outcome), 40), f"{g.observed:,}", f"{g.expected:,.1f}"]
        for g in gaps
    ]
    lines = aligned(
        [*([heading, "outcome"] if heading else _heading(model)), "observed", "expected"], table, 2
    )
    return ["The counts furthest from the model:", *lines] if gaps else []


def family_table(totals: Mapping[str, float]) -> list[str]:
    table = [
        [name, f"{bits:,.1f}" if bits < math.inf else "none found"] for name, bits in totals.items()
    ]
    lines = aligned(["family", "bits"], table, 1)
    return ["Each family's best model, with the data:", *lines] if len(totals) > 1 else []


def rival_table(guess: Model, rivals: Sequence[Rival]) -> list[str]:
    def needed(observations: int | None) -> str:
        if observations is None:
            return "unknown"
        return f"about {int(float(f'{observations:.2g}')):,}" if observations else "none"

    table = [
        [shorten(_contrast(r.model, guess), 50), f"{r.bits_behind:,.1f}", needed(r.observations)]
        for r in rivals
    ]
    lines = aligned(["model", "bits behind", "more data needed"], table, 1)
    return ["Next best (each bit behind halves the odds):", *lines] if rivals else []


def _contrast(rival: Model, guess: Model) -> str:
    """A description of the rival by how it differs from the guess."""
    if own := rival._contrast(guess):
        return own
    ours, theirs = guess._finite_rows() or {}, rival._finite_rows() or {}
    if () in ours and () in theirs and ours[()]._weights.keys() == theirs[()]._weights.keys():
        weights, shown = theirs[()]._weights, ours[()]._shown()
        if len(shown) < len(weights):
            return f"other weights, out of {theirs[()]._denominator:,}"
        return ":".join(str(weights[outcome]) for outcome in shown)
    if not ours or not theirs or () in theirs:
        return describe(rival)
    order, longer = len(next(iter(ours))), len(next(iter(theirs)))
    changed = [state for state, row in theirs.items() if ours.get(suffix(state, order)) != row]
    if not 0 < len(changed) <= 2:
        return describe(rival)
    rows = "; ".join(f"after {_context(state)}: {theirs[state]._listing()}" for state in changed)
    return rows if order == longer else f"order {longer}, {rows}"


def _context(context: Context) -> str:
    return shorten(" ".join("None" if part is None else show(part) for part in context), 40)


def aligned(header: list[str], rows: list[list[str]], left: int) -> list[str]:
    if not any(row[0] for row in rows):  # there are no contexts
        header, rows, left = header[1:], [row[1:] for row in rows], left - 1
    return ["  " + line for line in columns([header, *rows], left=left)]
