"""Which mark parts the cells of a line."""

import re
from collections import Counter

from pyident.io.read.lines import MARGIN, SAMPLE, Lines
from pyident.io.read.request import Request

PUNCTUATION = "\t;,|"

_QUOTED = re.compile(r'"[^"]*"')
_GROUPED_COUNT = re.compile(r"([^,]+) \d{1,3}(,\d{3})+")


def find_separator(lines: Lines, request: Request) -> str | None:
    """The punctuation mark that parts most lines alike, else a space if any line has one."""
    sample = [_QUOTED.sub("q", line[: 10 * SAMPLE]) for line in lines.sample]
    # A tab at the edge of a line is as likely to be padding.
    trimmed = [line.strip() for line in sample]
    has_cells = request.needs_table or request.wants_corpus or request.wants_images
    if request.tokens == "words" and not has_cells and all(map(_is_prose, trimmed)):
        return " "
    best = max(PUNCTUATION, key=lambda mark: _support(trimmed, mark))
    if _support(trimmed, best) and not (best == "," and _commas_group_digits(trimmed)):
        return best
    if any(line.startswith("\t") for line in sample) and _support(sample, "\t"):
        return "\t"
    return " " if any(len(line.split(None, 1)) > 1 for line in sample) else None


def _is_prose(line: str) -> bool:
    """Whether more spaces than commas part the words."""
    return len(line.split()) > 1 + sum(map(line.count, PUNCTUATION))


def _support(sample: list[str], mark: str) -> int:
    """How many lines the mark parts into equally many cells; 0 if it is no separator."""
    marks = [line.count(mark) if line != mark else 0 for line in sample]
    parted = list(filter(None, marks))
    if not parted:
        return 0
    # Title lines have no say, but one title or footnote with a comma is not a table.
    has_title = len(parted) > 1 or parted[0] >= MARGIN
    title = min(marks.index(parted[0]), MARGIN) if has_title else 0
    return max(Counter(parted).values()) if 2 * len(parted) >= len(marks) - title else 0


def _commas_group_digits(sample: list[str]) -> bool:
    """Whether commas mark thousands: "round 5,474", but not "face 1,100" and "face 2,120"."""
    matches = [_GROUPED_COUNT.fullmatch(line) for line in sample if "," in line]
    return len({match[1] for match in matches if match}) == len(matches)
