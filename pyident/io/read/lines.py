"""Lines and rows that remember where in the file they stood."""

import re
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, filterfalse
from typing import Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from pyident.io.read.request import Request
from pyident.support.words import plural, quote

T = TypeVar("T", bound=Hashable)
U = TypeVar("U", bound=Hashable)

# A layout is judged on this many lines. Every line is then held to it.
SAMPLE = 1000
# Titles and footnotes are looked for in this many lines at each end.
MARGIN = 10

# The space tells a comment from a value such as "#ff0000". Backticks fence text in Markdown.
_COMMENT = r"[ \t]*(#+ +\S|##|```).*"
# Strings and images may be made of "#", so there a comment has a word.
_WORDY_COMMENT = r"[ \t]*(#+ +.*[^\W\d]{2}|```).*"


@dataclass(frozen=True)
class Numbered(Generic[T]):
    """Items with their line numbers."""

    items: list[T]
    numbers: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, part: slice) -> "Numbered[T]":
        return Numbered(self.items[part], self.numbers[part])

    @cached_property
    def distinct(self) -> list[T]:
        """The distinct items, in order of first appearance."""
        return list(dict.fromkeys(self.items))

    def line(self, index: int) -> int:
        return int(self.numbers[index])

    def line_of(self, item: T) -> int:
        return self.line(self.items.index(item))

    def gap_before(self, index: int) -> bool:
        """Whether empty lines part this item from the one before."""
        return 0 < index < len(self) and self.line(index) - self.line(index - 1) > 1

    def apply(self, function: Callable[[T], U]) -> "Numbered[U]":
        """The function's value for each item. Where items repeat, the calls are not repeated."""
        sample = self.items[:SAMPLE]
        if len(set(sample)) < len(sample):
            function = {item: function(item) for item in self.distinct}.__getitem__
        return Numbered(list(map(function, self.items)), self.numbers)

    def ends(self) -> "Numbered[T]":
        """The first ``SAMPLE`` items and the last few: at least ``MARGIN``, and the one before."""
        tail = slice(max(SAMPLE, len(self) - MARGIN - 1), None)
        numbers = np.concatenate([self.numbers[:SAMPLE], self.numbers[tail]])
        return Numbered(self.items[:SAMPLE] + self.items[tail], numbers)

    def where(self, keep: NDArray[np.bool_]) -> "Numbered[T]":
        return Numbered(list(compress(self.items, keep.tolist())), self.numbers[keep])

    def without(self, unwanted: Container[T]) -> "Numbered[T]":
        if not unwanted:
            return self
        return self.where(~np.fromiter(map(unwanted.__contains__, self.items), bool, len(self)))


Lines: TypeAlias = Numbered[str]
Row: TypeAlias = tuple[str, ...]
Rows: TypeAlias = Numbered[Row]


def filled_lines(text: str) -> Lines:
    items = text.rstrip("\n").split("\n")
    lines = Numbered(items, np.arange(1, len(items) + 1, dtype=np.int64))
    return lines.without(set(filterfalse(str.strip, items)))


def matching(lines: Lines, pattern: str) -> set[str]:
    """The lines that match whole. One search of the text is much quicker than one a line."""
    text = "\n" + "\n".join(lines.items)
    return {match[1] for match in re.finditer(rf"\n({pattern})$", text, re.MULTILINE)}


def without_comments(lines: Lines, request: Request) -> Lines:
    wordy = request.wants_corpus or request.wants_images
    comments = matching(lines, _WORDY_COMMENT if wordy else _COMMENT)
    if not comments:
        return lines
    rest = lines.without(comments if wordy else {*comments, "#"})
    first = next(filter(comments.__contains__, lines.items))
    request.note(
        f"Skipped {plural(len(lines) - len(rest), 'comment line')},"
        f" from line {lines.line_of(first)}: {quote(first)}."
    )
    return rest


def note_gaps(request: Request, lines: Lines, advice: str = "") -> None:
    if lines and (empty := lines.line(-1) - lines.line(0) + 1 - len(lines)):
        request.note(f"Skipped {plural(empty, 'line')} without a value among the values.{advice}")


def note_skipped(request: Request, what: str, part: Lines | Rows) -> None:
    if not part:
        return
    first = part.items[0]
    text = first if isinstance(first, str) else " ".join(filter(None, first))
    where = f"line {part.line(0)}" if len(part) == 1 else f"lines {part.line(0)}-{part.line(-1)}"
    request.note(f"Skipped {where} as {what}: {quote(text)}.")
