"""Training a predictor on one file, for another."""

from collections.abc import Sequence
from dataclasses import replace

from pyident.base.model import Model
from pyident.cli.options import Flags
from pyident.data.kinds import Corpus, Run, Shape
from pyident.data.outcomes import Outcome
from pyident.io.read import Reading
from pyident.io.read.groups import in_one_alphabet
from pyident.io.read.matching import symbols
from pyident.prediction.training import predictor
from pyident.support.errors import InputError
from pyident.support.words import plural, printable, quote


def trained(
    source: str, file: str, flags: Flags, declared: Sequence[Outcome] | None, effort: float
) -> tuple[Model, Reading, Reading]:
    """The predictor and both readings. With none declared, the alphabet is that of both files."""
    if source == file == "-":
        raise InputError("standard input can be only one of the two files")
    known = flags.read(source, alphabet=declared or ())
    shape = _shape(known)
    tokens = symbols(known.data, shape) if shape == "corpus" else ()
    new = flags.read(file, shape, declared or tokens)
    if _shape(new) != shape:
        raise InputError(
            f"{printable(known.source)} was read as {known.data}, and {printable(new.source)} as"
            f" {new.data}: say what both hold with --as"
        )
    known, new = in_one_alphabet({"known": known, "new": new}).values()
    own = set(symbols(known.data, shape))
    added = [] if declared else [x for x in symbols(new.data, shape) if x not in own]
    if added:
        note = (
            f"The training data lacks {plural(len(added), 'symbol')} of this file, such as"
            f" {quote(added[0])}. The alphabet is that of both files; --alphabet sets another."
        )
        new = replace(new, notes=(*new.notes, note))
    alphabet = declared or ([*own, *added] if added else None)
    return predictor(known.data, alphabet=alphabet, effort=effort), known, new


def _shape(reading: Reading) -> Shape:
    data = reading.data
    return "run" if isinstance(data, Run) else "corpus" if isinstance(data, Corpus) else "draws"
