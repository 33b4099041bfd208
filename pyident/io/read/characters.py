"""Runs of characters, one a line."""

import re
from collections import Counter
from itertools import chain

import numpy as np

from pyident.data import names
from pyident.data.kinds import Draws, Run
from pyident.io.read.cells import is_digits, is_number, is_padded, is_void, unquote
from pyident.io.read.lines import MARGIN, SAMPLE, Lines, note_skipped
from pyident.io.read.looks import seldom_repeat
from pyident.io.read.request import Found, Request
from pyident.io.read.runs import LIKELY, LONG, POSSIBLE, as_runs, offer_corpus, refuse_lone_header
from pyident.io.read.spelling import note_case
from pyident.support.words import quote

_SEPARATOR = re.compile(r"[\s,;|]")


def _title_length(lines: Lines, request: Request) -> int:
    """How many first lines are written in other characters than the long lines below them."""
    if request.header is False:
        return 0
    sample = [unquote(line)[:SAMPLE] for line in lines.sample]
    for length in reversed(range(1, min(MARGIN, len(sample)))):
        below = "".join(sample[length:])
        alphabet = set(below)
        if len(below) >= max(LONG, 4 * len(alphabet)) and all(
            re.search(r"[^\W\d]{2}", line) and 2 * len(set(line) - alphabet) > len(set(line))
            for line in sample[:length]
        ):
            return length
    return 1 if request.header else 0


def are_character_runs(lines: Lines, request: Request) -> bool:
    """Whether each line is a string of symbols rather than one value or a row of cells."""
    if request.tokens or request.needs_table:
        return request.tokens == "chars" and not request.needs_table
    top = _title_length(lines, request)
    sample = [unquote(line)[: 10 * SAMPLE] for line in lines[top:].sample]
    if not sample or any(map(_SEPARATOR.search, sample)):
        return False
    if any(is_number(line) and not is_digits(line) for line in sample):
        return False
    if len(sample) == 1:
        return not (names.is_usual_name(sample[0]) or is_void(sample[0]))
    if request.kind == "draws":
        return False
    length = sum(map(len, sample)) / len(sample)
    alphabet = set("".join(sample))
    if length >= max(LONG, 2 * len(alphabet)):
        return True
    if all(map(is_digits, sample)):
        possible = any(map(is_padded, sample)) or alphabet <= {"0", "1"}
    else:
        possible = len(alphabet) <= max(4, length / 2) and not any(map(is_number, sample))
    if not possible or length < POSSIBLE:
        return False
    if seldom_repeat(sample) and (request.ordered or length >= LIKELY):
        return True
    request.note(
        f"A line such as {quote(sample[0])} is read as one value."
        " --as run --tokens chars reads each line as a run of symbols."
    )
    return False


def read_character_runs(lines: Lines, request: Request) -> Found:
    top = _title_length(lines, request)
    note_skipped(request, "a title", lines[:top])
    runs = lines[top:].apply(unquote).items
    if len(runs) == 1 and len(runs[0]) < LONG and not (runs[0].isupper() or is_digits(runs[0])):
        refuse_lone_header(len(set(runs[0])) > max(3, len(runs[0]) / 2), request)
    if request.tokens is None and (len(runs) > 1 or 1 < sum(map(len, runs)) < LIKELY):
        request.note("Each line is a run of characters. --tokens words reads it as one value.")
    if len(runs) > 1:
        offer_corpus(request)
    if len(runs) > 2 and len(set(map(len, runs[:-1]))) == 1 and len(runs[-1]) < len(runs[0]):
        request.note("The lines look wrapped. If they are one run, join them into one line.")
    if any(" " in run for run in runs):
        request.note("A space is read as a symbol. --tokens words splits the lines at spaces.")
    layout = "one line of symbols" if len(runs) == 1 else "one run a line"
    return Found(from_characters(runs, request), layout)


def from_characters(runs: list[str], request: Request) -> Draws | Run:
    """The data whose symbols are the runs' characters, as ints if all of them are digits."""
    if all(map(is_digits, runs)):
        return as_runs([np.frombuffer(run.encode(), np.uint8) - ord("0") for run in runs], request)
    counts = Counter(chain.from_iterable(runs))
    others = [symbol for symbol in counts if not is_digits(symbol)]
    if others and 10 * sum(map(counts.__getitem__, others)) < counts.total():
        request.note(f"Among the digits, {quote(others[0])} is read as a symbol too.")
    note_case(others, request)
    return as_runs(runs, request)
