"""Images: blocks of rows, parted by empty lines."""

import re
from collections import Counter
from itertools import accumulate, chain, pairwise
from typing import TypeAlias, TypeGuard

import numpy as np

from pyident.data.kinds import Draws
from pyident.data.outcomes import Outcome
from pyident.io.read.cells import is_digits, unquote
from pyident.io.read.columns import as_column
from pyident.io.read.lines import MARGIN, SAMPLE, Lines, Row, Rows, note_skipped
from pyident.io.read.request import Found, Request, at_line, no_data
from pyident.io.read.sheet import to_sheet
from pyident.io.read.spelling import note_case
from pyident.io.read.values import read_outcomes
from pyident.io.read.words import trimmed
from pyident.support import limits
from pyident.support.words import plural

Image: TypeAlias = tuple[tuple[Outcome, ...], ...]


def is_image(outcome: Outcome) -> TypeGuard[Image]:
    return (
        isinstance(outcome, tuple)
        and all(isinstance(row, tuple) and row for row in outcome)
        and len(set(map(len, outcome))) == 1
    )


def _blocks(lines: Lines | Rows) -> list[tuple[int, int]]:
    starts = np.flatnonzero(np.diff(lines.numbers) > 1) + 1
    return list(pairwise([0, *starts.tolist(), len(lines)]))


def offer_images(lines: Lines, request: Request) -> None:
    sample = lines[:SAMPLE]
    heights = {end - start for start, end in _blocks(sample)[:-1]}
    if len(heights) == 1 and heights != {1} and len(sample) >= 3 * max(heights):
        request.offer("Empty lines part blocks of one height. --as images reads each as an image.")


def read_images(lines: Lines, request: Request) -> Found:
    rows, separated = _split(lines, request)
    rows = _without_remarks(rows, lines, request)
    blocks = _blocks(rows)
    height, width = _shape(rows, blocks)
    if len(blocks) == 1:
        request.note("All the rows are read as one image. Empty lines part images.")
    pixels = _pixels(rows, separated, request)
    flat = list(map(pixels.__getitem__, rows.items))
    images = [tuple(flat[start:end]) for start, end in blocks]
    limits.require(len(set(images)), limits.OUTCOMES, "distinct images")
    return Found(Draws(images), f"images of {plural(height, 'row')} by {plural(width, 'pixel')}")


def _split(lines: Lines, request: Request) -> tuple[Rows, bool]:
    """The rows of pixels, and whether a separator parts them."""
    if request.tokens != "chars":
        sheet = to_sheet(lines, request)
        sample = [trimmed(row) for row in sheet.sample.items]
        long = request.tokens or any(len(str(pixel)) > 1 for pixel in request.alphabet)
        if long or 2 * sum(len(row) > 1 for row in sample) > len(sample):
            return sheet.rows.apply(trimmed), True
        if sheet.separator not in (None, " "):  # one column of a spreadsheet
            lines = sheet.lines.apply(lambda line: "".join(sheet.split(line)))
    lines = lines.apply(unquote)
    return lines[~lines.equal("")].split(tuple), False


def _without_remarks(rows: Rows, lines: Lines, request: Request) -> Rows:
    """The rows without titles and footnotes: end rows with words, and cells that are no pixels."""

    def is_remark(index: int) -> bool:
        row = rows.items[index]
        edge = min(MARGIN, len(rows) // 3)
        usual = set(chain.from_iterable(rows.items[edge : len(rows) - edge][:SAMPLE]))
        own = set(row) - set(map(str, request.alphabet))
        return 2 * len(own - usual) > len(set(row)) and bool(re.search(r"[^\W\d]{3}", "".join(row)))

    top, end = 0, len(rows)
    while request.header is not False and top < min(MARGIN, end) and is_remark(top):
        top += 1
    top = top or int(bool(request.header))
    while end > max(top, len(rows) - MARGIN) and is_remark(end - 1):
        end -= 1
    if top >= end:
        raise no_data()
    # A rare image can be made of rare pixels, so rows that form whole images are kept.
    if not request.header and len({(b - a, len(rows.items[a])) for a, b in _blocks(rows)}) == 1:
        top, end = (0, len(rows)) if len(set(map(len, rows.items))) == 1 else (top, end)
    for what, part in ("a title", rows[:top]), ("a footnote", rows[end:]):
        note_skipped(request, what, lines[np.isin(lines.numbers, part.numbers)])
    return rows[top:end]


def _shape(rows: Rows, blocks: list[tuple[int, int]]) -> tuple[int, int]:
    """The height and the width, which all images must share."""
    width = Counter(map(len, rows.items)).most_common(1)[0][0]
    for row in rows.distinct:
        if len(row) != width:
            raise at_line(
                rows.line_of(row),
                f"the image is ragged: this row has {plural(len(row), 'pixel')}, and most"
                f" have {width}",
            )
    height = Counter(end - start for start, end in blocks).most_common(1)[0][0]
    for start, end in blocks:
        if end - start != height:
            raise at_line(
                rows.line(start),
                f"the image that starts here has {plural(end - start, 'row')}, and most have"
                f" {height}: empty lines part images, and all must have one size",
            )
    gaps = np.diff(rows.numbers)
    if height == 1 and len(set(gaps.tolist())) > 1:
        raise at_line(
            rows.line(0) + 1,
            "every row stands alone, but the gaps differ: put empty lines only between images",
        )
    return height, width


def _pixels(rows: Rows, separated: bool, request: Request) -> dict[Row, tuple[Outcome, ...]]:
    """Each distinct row as pixels, which are numbers if all of them are."""
    distinct = rows.distinct
    if not separated:
        symbols = set().union(*distinct)
        note_case(sorted(symbols), request, "pixels")
        if all(map(is_digits, symbols)):
            return {row: tuple(map(int, row)) for row in distinct}
        if any(map(is_digits, symbols)):
            request.note("Not all the pixels are digits, so all are read as labels.")
        return {row: row for row in distinct}
    first = dict(zip(reversed(rows.items), reversed(rows.numbers.tolist()), strict=True))
    cells = as_column(Rows(np.array([first[row] for row in distinct]), distinct))
    pixels = list(read_outcomes(cells, request))
    ends = pairwise([0, *accumulate(map(len, distinct))])
    return {row: tuple(pixels[a:b]) for row, (a, b) in zip(distinct, ends, strict=True)}
