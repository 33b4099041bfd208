"""Labels that are one word, typed in several ways."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from pyident.io.read.lines import Lines
from pyident.io.read.request import Request, listing
from pyident.support.arrays import Codes
from pyident.support.words import plural, quote

_KEPT_APART = "Labels that differ only in case"


def in_one_spelling(labels: Lines, request: Request) -> list[str]:
    """The distinct labels in their commonest spellings, unless case has a meaning."""
    alike = _spellings(labels.distinct)
    if not alike or request.tokens == "words":
        return labels.distinct
    if any(_case_matters(label) for group in alike for label in group):
        note_case(labels.distinct, request)
        return labels.distinct
    counts = labels.tally()
    usual = {label: max(group, key=counts.__getitem__) for group in alike for label in group}
    merged = [
        f"{quote(label)} ({plural(counts[label], 'row')}) as {quote(usual[label])}"
        for label in usual
        if usual[label] != label
    ]
    request.warn(
        f"Spellings of one word are merged: read {listing(merged, most=5)}."
        " --tokens words keeps them apart."
    )
    return [usual.get(label, label) for label in labels.distinct]


def label_codes(labels: Lines, request: Request) -> tuple[list[str], Codes]:
    """The distinct labels once spellings are merged, and each row's index among them."""
    index: dict[str, int] = {}
    codes = [index.setdefault(label, len(index)) for label in in_one_spelling(labels, request)]
    return list(index), np.array(codes, np.int32)[labels.codes]


def note_case(labels: Iterable[str], request: Request, what: str = "outcomes") -> None:
    alike = _spellings(labels)
    if alike and not any(note.startswith(_KEPT_APART) for note in request.notes):
        first, second, *_ = map(quote, alike[0])
        request.note(f"{_KEPT_APART}, such as {first} and {second}, are different {what}.")


def fold(label: str) -> str:
    """The label without its case, the width of its letters or a final full stop."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _spellings(labels: Iterable[str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for label in labels:
        if label.lower() != label.upper():
            groups.setdefault(fold(label), []).append(label)
    return [group for group in groups.values() if len(group) > 1]


def _case_matters(label: str) -> bool:
    """Whether case has a meaning, as in "h", "Aa" or "aB", but not in "yes", "Yes" or "YES"."""
    letters = set(filter(str.isalpha, label.casefold()))
    usual = (label.lower(), label.upper(), label.capitalize(), label.title())
    return len(letters) < 2 or label not in usual
