"""Reading a corpus with one string a line. One in a table, as with counts, is read as a table."""

import re
from collections import Counter
from itertools import chain

import numpy as np

from pyident.data import names
from pyident.data.kinds import Corpus
from pyident.io.read.cells import QUOTED, as_text, is_number, is_padded
from pyident.io.read.columns import Column
from pyident.io.read.counts import is_uniq_output
from pyident.io.read.lines import MARGIN, SAMPLE, Lines, note_gaps, note_skipped
from pyident.io.read.looks import seldom_repeat
from pyident.io.read.margins import heads_labels
from pyident.io.read.missing import present
from pyident.io.read.pautomac import note_lengths
from pyident.io.read.request import Found, Request, at_line, no_data
from pyident.io.read.runs import LIKELY, LONG
from pyident.io.read.strings import (
    are_spaced_columns,
    look_like_strings,
    read_strings,
    some,
    splitter,
)
from pyident.support.words import quote

_TAB = re.compile(r"\S\s*\t\s*\S|^\t *[0-9]+\s*$")
_COUNTED = re.compile(r"(.*[^ :=])[ :=]+[0-9][0-9,]*")
_COUNT_FIRST = re.compile(r"[0-9]+ +(.+)")


def read_string_lines(lines: Lines, request: Request) -> Found | None:
    """The corpus, or None if the lines are a table's rows or nothing says that they are strings."""
    if not (request.wants_corpus or request.allows_corpus) or are_rows(lines, request):
        return None
    ends = lines.ends().apply(as_text)
    top, foot = _margins(ends, request)
    sample = ends[top : len(ends) - foot]
    body = lines[top : len(lines) - foot]
    if not request.wants_corpus and (
        not look_like_strings(list(dict.fromkeys(map(as_text, some(body)))), request)
        or _are_runs(sample.items, request)
        or are_spaced_columns(sample)
        or _starts_with_name(sample, request)
    ):
        return None
    note_skipped(request, "a title", lines[:top])
    note_skipped(request, "a footnote", lines[len(lines) - foot :])
    if not body:
        raise no_data("there is a header and nothing below it")
    for line in body.distinct if body.hold("\t") else ():
        if "\t" in line and _TAB.search(line):
            raise at_line(body.line_of(line), "the rows are ragged: only some have a count")
    if request.header is None and not top and _is_foreign(sample.items[0], sample, request):
        request.note(
            f"Line {sample.line(0)}, {quote(sample.items[0])}, is read as a string, though it is"
            " unlike the others. --header skips it."
        )
    note_lengths(sample, request)
    note_gaps(request, body, ' The empty string is written "".')
    texts = body.apply(as_text)
    strings, tokens = read_strings(texts[present([Column(texts)], request)], request)
    request.offer("The strings are read as independent and complete. --as run reads them as runs.")
    return Found(Corpus(strings), f"one string of {tokens} a line")


def are_rows(lines: Lines, request: Request) -> bool:
    """Whether the lines have cells. The first few could be a title, and have no say."""
    if request.by or request.time or request.count is not None:
        return True
    if request.needs_table and (request.kind, request.columns) != ("corpus", ("1",)):
        return len(request.columns) != 1 or not any(
            request.asks_for([line]) and not re.search("[\t,;|]", line)
            for line in lines.sample[:MARGIN]
        )
    body = lines.sample[min(MARGIN, len(lines) // 3) :]
    sample = [QUOTED.sub("q", line[:SAMPLE]) for line in body]
    if 2 * sum(bool(_TAB.search(line)) for line in sample) >= len(sample):
        return True
    sample = [line.strip() for line in sample]
    return (
        any(_parts_cells(mark, sample) for mark in ",;|")
        or _have_counts(sample)
        or is_uniq_output(lines)
    )


def _parts_cells(mark: str, sample: list[str]) -> bool:
    """Whether the mark parts most lines alike, and not as it does in prose."""
    marks, alike = Counter(line.count(mark) for line in sample).most_common(1)[0]
    if not marks or 3 * alike < 2 * len(sample):
        return False
    rows = [line.split(mark) for line in sample if line.count(mark) == marks]
    prose = sum(
        all(cell.startswith(" ") for cell in row[1:])
        and not any(is_number(cell.strip()) for cell in row)
        and sum(len(cell.split()) for cell in row) > len(row)
        for row in rows
    )
    return 2 * prose <= len(rows)


def _have_counts(sample: list[str]) -> bool:
    """Whether most lines have a number at one end, beside a text that no other line has."""
    for pattern in _COUNTED, _COUNT_FIRST:
        texts = [match[1] for line in sample if (match := pattern.fullmatch(line))]
        words = [word for text in texts for word in text.split()]
        numbers = sum(is_number(word) and not is_padded(word) for word in words)
        if 3 * len(set(texts)) > 2 * len(sample) and numbers < max(len(words), 1):
            return True
    return False


def _starts_with_name(sample: Lines, request: Request) -> bool:
    """Whether the first line is a word above strings of other letters, as a table's header is."""
    first = sample.text(0)
    if request.header is not None or not first.isalpha() or sample.hold(" "):
        return False
    return _is_foreign(first, sample, request) and heads_labels(sample.split(lambda x: (x,)), 0)


def _are_runs(texts: list[str], request: Request) -> bool:
    """Whether the texts look like runs, which are long, seldom repeat, and reuse their symbols.

    Strings end soon, or at any length.
    """
    split = splitter(texts, request)
    strings = [split(text) for text in texts]
    lengths = list(map(len, strings))
    if sum(lengths) < LIKELY * len(texts) or not seldom_repeat(texts):
        return False
    if split is not str and 2 * sum(len(set(string)) for string in strings) > sum(lengths):
        return False
    lengths = lengths[:-1] or lengths  # the last line of a wrapped run is short
    return bool(np.quantile(lengths, 0.02) >= LONG or 4 * np.std(lengths) < np.mean(lengths))


def _margins(ends: Lines, request: Request) -> tuple[int, int]:
    """How many lines stand above the strings, and how many below."""
    last, top, foot = len(ends) - 1, int(bool(request.header)), 0
    for index in range(min(MARGIN, last or 1) if request.header is not False else 0):
        text = ends.items[index]
        if index == 0 or ends.gap_before(index):
            named = names.means_string(text) or names.is_usual_name(text)
        else:
            named = names.means_string(text) and all(" " in line for line in ends.items[:index])
        rare = ends.items.count(text) == 1 and text not in request.alphabet
        if request.asks_for([text]) or (named and rare and text.isalpha()):
            top = index + 1
            break
        if _are_remarks(ends[: index + 1], ends[index + 1 :], ends.gap_before(index + 1), request):
            top = index + 1
    for index in range(last, max(top, last - MARGIN), -1):
        if _are_remarks(ends[index:], ends[top:index], ends.gap_before(index), request):
            foot = len(ends) - index
    return top, foot


def _are_remarks(part: Lines, rest: Lines, apart: bool, request: Request) -> bool:
    """Whether the lines are prose that the rest has no tokens for, and are set off from it."""
    spaced = all(" " in text for text in part.items)
    if not (apart or (spaced and 4 * sum(" " in text for text in rest.items) < len(rest))):
        return False
    return all(_is_foreign(text, rest, request) for text in part.items)


def _is_foreign(text: str, rest: Lines, request: Request) -> bool:
    """Whether most tokens of the text are new to the others, which keep to a few."""
    others = [other[:SAMPLE] for other in rest.items if other != text]
    if len(others) + 1 < len(rest) or not re.search(r"[^\W\d]{2}", text):
        return False
    split = splitter(others, request)
    if split is str:  # any line with a space may be another remark
        others = [other for other in others if " " not in other]
    tokens = list(chain.from_iterable(map(split, others)))
    usual, own = {*tokens, *map(str, request.alphabet)}, set(split(text))
    return len(tokens) >= 3 * len(set(tokens)) > 0 and 2 * len(own - usual) > len(own)
