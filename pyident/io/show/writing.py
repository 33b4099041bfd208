"""A sample as text that the readers give back exactly."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from pyident.base.measure import Measure
from pyident.base.model import Model
from pyident.base.string_pmf import StringPmf
from pyident.data.outcomes import Outcome, show
from pyident.io.read.corpus import are_rows
from pyident.io.read.images import is_image
from pyident.io.read.lines import SAMPLE, filled_lines
from pyident.io.read.pautomac import find_header
from pyident.io.read.request import Request
from pyident.support.errors import InputError
from pyident.support.words import quote

# Bare, such a line would be skipped, trimmed, or taken for a comment or another format.
_NEEDS_QUOTES = re.compile(r"""^$| $|"|^([ #>`@]|\[.*,|\[? *\{ *(['0-9]|$)|\[$)""")


def sample_text(model: Model, drawn: Sequence[Any]) -> str:
    """What ``model.sample`` gave: an outcome or a string a line, images, or a run."""
    distinct = list(dict.fromkeys(drawn))
    if not isinstance(model, Measure) and all(map(is_image, distinct)):
        return "\n\n".join(map(_images(distinct).__getitem__, drawn))
    widths = {len(x) for x in distinct if isinstance(x, tuple)}
    if isinstance(model, StringPmf) or len(widths) > 1 or 0 in widths:
        return _strings(distinct, drawn)
    texts = {x: "\t".join(map(show, x)) if isinstance(x, tuple) else show(x) for x in distinct}
    one_line = isinstance(model, Measure) and all(len(text) == 1 for text in texts.values())
    return ("" if one_line else "\n").join(map(texts.__getitem__, drawn))


def _strings(distinct: list[Any], drawn: Sequence[Any]) -> str:
    texts = {x: " ".join(map(_word, x)) if isinstance(x, tuple) else _text(x) for x in distinct}
    lines = {x: _quoted(text) if _NEEDS_QUOTES.search(text) else text for x, text in texts.items()}
    written = list(map(lines.__getitem__, drawn))
    top = filled_lines("\n".join(written[: SAMPLE + 1]))
    if find_header(top) or are_rows(top, Request("corpus", (), None, None, "corpus")):
        written = [_quoted(texts[x]) for x in drawn]
    return "\n".join(written)


def _images(distinct: Iterable[Any]) -> dict[Outcome, str]:
    rows = set(chain.from_iterable(distinct))
    words = {pixel: _word(pixel) for pixel in set().union(*rows)}
    for word in words.values():
        if re.search('[",;|]', word):
            raise InputError(f"the pixel {quote(word)} cannot be written: it holds a separator")
    gap = "" if all(len(word) == 1 for word in words.values()) else " "
    lines = {row: gap.join(map(words.__getitem__, row)) for row in rows}
    return {image: "\n".join(map(lines.__getitem__, image)) for image in distinct}


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _text(value: Outcome) -> str:
    text = str(value)
    if not (text.isprintable() and unicodedata.is_normalized("NFC", text)):
        raise InputError(f"{quote(value)} cannot be written as a line of text: sample from Python")
    return text


def _word(token: Outcome) -> str:
    text = _text(token)
    if text.split() != [text]:
        raise InputError(f"{quote(token)} cannot be written as one word: sample from Python")
    return text
