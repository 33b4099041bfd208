"""Sentences as people write them, with capitals and punctuation."""

import re
from collections.abc import Sequence
from functools import cache

from pyident.io.read.lines import SAMPLE, Lines
from pyident.io.read.request import Request
from pyident.support.words import quote

_MARKS = '.,;:!?…()"“”«»¿¡'
_ENDS = tuple('.!?…"”»')
_NEXT_SENTENCE = re.compile(r"[a-z]{2}[.!?] +[A-Z]")


def note_paragraphs(texts: Lines, request: Request) -> None:
    sample = texts.sample
    several = [text for text in sample if _NEXT_SENTENCE.search(text[:SAMPLE])]
    if 4 * len(several) > len(sample):
        request.note(
            f"Line {texts.line_of(several[0])} seems to hold several sentences, and is not cut at"
            " full stops. For a model of sentences, put each on a line of its own."
        )


def in_known_words(rows: list[Sequence[str]], request: Request) -> list[Sequence[str]]:
    """Sentences in the expected words, which may lack their capitals and their punctuation."""
    known = set(map(str, request.alphabet))
    if not known or 2 * sum(bool(row) and row[-1].endswith(_ENDS) for row in rows) <= len(rows):
        return rows
    attached = set("".join(known)) - known  # a model that has "cat." tells it from "cat"
    marks = "".join(mark for mark in _MARKS if mark not in attached)
    changed: dict[str, list[str]] = {}

    @cache
    def tokens(word: str, first: bool) -> list[str]:
        if word in known:
            return [word]
        before, bare, after = word.partition(word.strip(marks) or word)
        if first and bare not in known:
            bare = bare.lower()
        if bare not in known:
            return [word]
        changed[word] = [token for token in (*before, bare, *after) if token in known]
        return changed[word]

    rows = [[t for i, word in enumerate(row) for t in tokens(word, i == 0)] for row in rows]
    if changed:
        examples = [
            f"{quote(word)} as {quote(' '.join(changed[word]))}" for word in list(changed)[:2]
        ]
        request.note(
            f"Capitals and punctuation are read as the model has them: {', '.join(examples)}."
        )
    return rows


def note_unknown_words(texts: Lines, rows: Sequence[Sequence[str]], request: Request) -> None:
    """Notes the first word that the model lacks. ``rows`` are the words of the distinct texts."""
    known = {str(token).casefold() for token in request.alphabet}
    for text, row in zip(texts.distinct, rows, strict=True) if known else ():
        if word := next((word for word in row if word.casefold() not in known), None):
            request.note(
                f"{quote(word)} on line {texts.line_of(text)} is no token of the model, which"
                " therefore cannot produce that string."
            )
            return
