"""Results in plain words."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pyident.base.categorical import Categorical
from pyident.base.model import Model
from pyident.data.kinds import Corpus, Data
from pyident.data.outcomes import show
from pyident.data.tokens import are_characters, counted, in_words
from pyident.data.transitions import Context, suffix
from pyident.families.automata.model import GraphModel
from pyident.support.words import columns, printable, shorten
from pyident.verdict.comparison import Cell, compare, largest

if TYPE_CHECKING:
    from pyident.verdict.results import Check, Gap, Rival, Verdict

_WIDTH, _ROWS = 88, 16


def of_verdict(verdict: "Verdict") -> str:
    if (model := verdict.model) is None:
        if verdict.status == "refuted":
            cause = f"No member of {verdict.family} can produce this data"
            return _text([[f"Verdict: refuted. {cause}, {_obstacle(verdict)}"]])
        return _text([["Verdict: undecided. No model that was examined can produce this data."]])
    return _text(
        [
            [f"Best guess: {describe(model)}", f"Family: {verdict.family}"],
            _guess_table(model, verdict._data),
            [f"Verdict: {verdict.status}. {_meaning(verdict)}"],
            _evidence(verdict),
            _family_table(verdict.family_bits),
            [f"A family was left out, as there are {limit}." for limit in verdict._left_out],
            _rival_table(model, verdict.rivals),
        ]
    )


def _obstacle(verdict: "Verdict") -> str:
    if (string := verdict._impossible) is not None:
        text = ("" if are_characters(string) else " ").join(map(str, string))
        return f"which has the string {shorten(show(text), 200)}"
    if verdict._tokens and isinstance(verdict._data, Corpus):
        foreign = (
            x
            for x in counted(in_words(verdict._data, verdict._tokens)).tokens
            if x not in verdict._tokens
        )
        if listing := ", ".join(map(show, foreign)):
            return f"which has the tokens: {shorten(listing, 60)}"
    return f"whose outcomes are: {shorten(', '.join(map(show, verdict._data.counts)), 60)}"


def of_check(check: "Check") -> str:
    if check.deficiency == math.inf:
        meaning = "Refuted. The data holds something that the model calls impossible."
    elif check.refuted:
        meaning = (
            f"Refuted. A general-purpose code describes the data in {_bits(check.deficiency)}"
            f" fewer than the model does. {_risk(check.alpha, 'model')}"
        )
        if check._program:
            meaning += f" That code is a program for {printable(check._program)}."
    else:
        meaning = (
            "Not refuted. That does not make the model true: more data could still refute it."
            f" {_fit(check.deficiency, check.alpha, 'model')}"
        )
    return _text(
        [[f"Model: {describe(check.model)}"], [meaning], _gap_table(check.model, check.worst)]
    )


def describe(model: Model | None) -> str:
    return "none" if model is None else printable(str(model))


def _text(paragraphs: Iterable[Sequence[str]]) -> str:
    """Indented lines belong to a table, and stay as they are."""

    def wrapped(line: str) -> str:
        hang = "  " if line.startswith(("- ", "Best guess", "Model")) else ""
        return textwrap.fill(line, _WIDTH, subsequent_indent=hang, break_on_hyphens=False)

    return "\n\n".join(
        "\n".join(line if line.startswith("  ") else wrapped(line) for line in lines)
        for lines in paragraphs
        if lines
    )


def _meaning(verdict: "Verdict") -> str:
    if verdict.status == "refuted":
        return (
            f"A general-purpose code describes the data in {_bits(verdict._margin)} fewer than any"
            f" model of this family can. {_risk(verdict.alpha, 'family')}"
        )
    if verdict.status == "supported":
        return (
            "No model in the family describes the data more briefly, the others together are"
            " unlikely, and the data does not contradict the guess. More data could still do so."
        )
    if verdict.status == "leading":
        return (
            "The guess is clearly the best of the models examined, and the data does not"
            " contradict it. The search could not rule out the rest of the family."
        )
    if verdict.deficiency >= -math.log2(verdict.alpha):
        return (
            "The guess is the best found, but the data contradicts it. Another model may yet fit."
        )
    return "The guess is the best so far, but the data does not yet single out one exact model."


def _evidence(verdict: "Verdict") -> list[str]:
    scope = "all models in the family" if verdict.exhaustive else "the models examined"
    lines = [
        f"- Confidence: {_percent(verdict.confidence)}. The guess has at least this share of the"
        f" evidence among {scope}, with simpler ones favoured. It takes"
        f" {100 * (1 - verdict.alpha):g}% to single one out.",
        f"- Fit: {_fit(verdict.deficiency, verdict.alpha, 'guess')}",
    ]
    if verdict.status == "refuted":
        return lines[1:]
    if verdict.structure_settled is not None:
        state = "settled" if verdict.structure_settled else "not settled"
        lines.append(f"- Structure: in the guess, {verdict._structure}. That is {state}.")
    if verdict.resolution is not None:
        lines.append(
            f"- Resolution: a true probability could be up to {verdict.resolution:.2g} away from"
            " the guess's without the data showing it yet."
        )
    return lines


def _fit(deficiency: float, alpha: float, subject: str) -> str:
    bar = f"a lead of {_bits(-math.log2(alpha))} refutes the {subject}"
    if deficiency <= 0:
        return f"A general-purpose code does {_bits(-deficiency)} worse than the {subject}; {bar}."
    return f"A general-purpose code does {_bits(deficiency)} better than the {subject}; {bar}."


def _risk(alpha: float, subject: str) -> str:
    return f"With the right {subject}, a refutation happens in at most {100 * alpha:g}% of studies."


def _bits(bits: float) -> str:
    return f"{bits:,.1f} bits"


def _percent(share: float) -> str:
    """Rounded down, as it is a lower bound."""
    return f"{min(math.floor(1000 * share), 999) / 10:g}%"


def _probability(cell: Cell) -> str:
    row, exact = cell.row, ""
    if isinstance(row, Categorical):
        exact = str(Fraction(row._weights.get(cell.outcome, 0), row._denominator))
    return exact if 0 < len(exact) <= 15 else f"{cell.probability:.4g}"


def _heading(model: Model) -> list[str]:
    return ["state", "token"] if isinstance(model, GraphModel) else ["after", "outcome"]


def _outcome(model: Model, cell: Cell) -> str:
    shown = shorten(show(cell.outcome), 40)
    if isinstance(model, GraphModel) and cell.outcome is not None:
        state: Any = cell.context[0]
        return f"{shown}, to {model._moves[state][cell.outcome]}"
    return shown


def _guess_table(model: Model, data: Data) -> list[str]:
    cells = compare(model, data)
    table = [
        [
            _context(cell.context),
            _outcome(model, cell),
            _probability(cell),
            f"{cell.observed:,}",
            f"{cell.expected:,.1f}",
        ]
        for cell in largest(cells, _ROWS)
    ]
    lines = _table([*_heading(model), "probability", "observed", "expected"], table, 2)
    more = len(cells) - len(table)
    return lines + [f"  ... and {more:,} rarer ones"] * (more > 0) if cells else []


def _gap_table(model: Model, gaps: Sequence["Gap"]) -> list[str]:
    table = [
        [_context(g.context), shorten(show(g.outcome), 40), f"{g.observed:,}", f"{g.expected:,.1f}"]
        for g in gaps
    ]
    lines = _table([*_heading(model), "observed", "expected"], table, 2)
    return ["The counts furthest from the model:", *lines] if gaps else []


def _family_table(totals: Mapping[str, float]) -> list[str]:
    table = [
        [name, f"{bits:,.1f}" if bits < math.inf else "none found"] for name, bits in totals.items()
    ]
    lines = _table(["family", "bits"], table, 1)
    return ["Each family's best model, with the data:", *lines] if len(totals) > 1 else []


def _rival_table(guess: Model, rivals: Sequence["Rival"]) -> list[str]:
    def needed(observations: int | None) -> str:
        if observations is None:
            return "unknown"
        return f"about {int(float(f'{observations:.2g}')):,}" if observations else "none"

    table = [
        [shorten(_contrast(r.model, guess), 50), f"{r.bits_behind:,.1f}", needed(r.observations)]
        for r in rivals
    ]
    lines = _table(["model", "bits behind", "more data needed"], table, 1)
    return ["Next best (each bit behind halves the odds):", *lines] if rivals else []


def _contrast(rival: Model, guess: Model) -> str:
    """A rival table is told by how it differs from the guess."""
    if isinstance(guess, GraphModel) and isinstance(rival, type(guess)):
        return _other_graph(rival, guess)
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


def _other_graph(rival: GraphModel, guess: GraphModel) -> str:
    if len(rival._graph) == len(guess._graph):
        changed = [s for s in guess.states if rival._graph[s] != guess._graph[s]]
        if 0 < len(changed) <= 2:
            return "; ".join(f"in {state}: {rival._listing(state)}" for state in changed)
    return f"another graph, with {rival._size}"


def _context(context: Context) -> str:
    return shorten(" ".join(map(show, context)), 40)


def _table(header: list[str], rows: list[list[str]], left: int) -> list[str]:
    if not any(row[0] for row in rows):  # there are no contexts
        header, rows, left = header[1:], [row[1:] for row in rows], left - 1
    return ["  " + line for line in columns([header, *rows], left=left)]
