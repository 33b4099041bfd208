"""FASTA: each record is one run."""

import re

from pyident.data.kinds import Corpus
from pyident.io.read.characters import from_characters
from pyident.io.read.lines import Lines
from pyident.io.read.request import Found, Request, at_line, no_data
from pyident.support.words import plural, quote

_NOT_SEQUENCE = re.compile(r"[^A-Za-z0-9*.-]")
_BIN_AND_COUNT = re.compile(r">=?[0-9.]+[,;\t] *[0-9]")
# GenBank and EMBL number the positions, before or after a line's letters.
_POSITION = re.compile(r"^\s*[0-9]+\s+(?=[A-Za-z])|(?<=[A-Za-z])\s+[0-9]+\s*$")
_SIZE = re.compile(r";size=[0-9]+")


def is_fasta(lines: Lines) -> bool:
    """Whether the lines are FASTA. A value such as ">50K" can start a list too, but it repeats."""
    sample = [line.strip() for line in lines.sample if not line.startswith(";")]
    if not sample or not sample[0].startswith(">") or _BIN_AND_COUNT.match(sample[0]):
        return False
    body = [line for line in sample if not line.startswith(">")]
    return (
        not body
        or len(body[0]) >= 10
        or (sample.count(sample[0]) == 1 and _POSITION.sub("", body[0])[0].isalpha())
    )


def read_fasta(lines: Lines, request: Request) -> Found:
    records: list[list[str]] = []
    for index, line in enumerate(lines.items):
        if line.lstrip().startswith(">"):
            records.append([])
            if _SIZE.search(line):
                request.warn('Each record is read once, whatever its "size=".')
        elif not line.lstrip().startswith(";"):
            if (bare := _POSITION.sub("", line)) != line:
                request.note("The numbers beside the letters are read as positions, and skipped.")
            line = "".join(bare.split())
            if stray := _NOT_SEQUENCE.search(line):
                raise at_line(lines.line(index), f"{quote(stray[0])} is not a FASTA symbol")
            records[-1].append(line)
    written = ["".join(record) for record in records if record]
    if not written:
        raise no_data("no FASTA record has a sequence")
    if empty := len(records) - len(written):
        request.note(f"Skipped {plural(empty, 'record')} without a sequence.")
    # In FASTA, lower case marks repeats or low quality, never another symbol.
    runs = [run.upper() for run in written]
    if runs != written:
        request.note("Lower-case letters are read as upper-case.")
    _note_unknown_bases(runs, request)
    if request.wants_corpus:
        return Found(Corpus(runs), "FASTA")
    return Found(from_characters(runs, request), "FASTA")


def _note_unknown_bases(runs: list[str], request: Request) -> None:
    text = "".join(runs)
    others = text.translate(dict.fromkeys(map(ord, "ACGTU")))
    if 0 < 4 * len(others) < len(text):
        request.note(f"Codes for unknown bases and gaps, such as {quote(others[0])}, are symbols.")
