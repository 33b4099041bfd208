"""The arguments that several commands share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from pyident.base.model import Model
from pyident.data.kinds import Shape
from pyident.data.outcomes import Outcome
from pyident.families import registry
from pyident.io.read import Reading, read_data
from pyident.io.read.groups import read_groups
from pyident.io.read.matching import respelled
from pyident.io.read.notation import parse_outcomes
from pyident.io.read.reading import expected
from pyident.io.read.request import Kind, Request, Tokens
from pyident.support.errors import InputError
from pyident.support.progress import report
from pyident.support.words import printable, quote

File = Annotated[str, typer.Argument(metavar="FILE", help="The data; - is standard input.")]
ModelText = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A model file, weights such as round=3,wrinkled=1, or a law such as poisson:rate=7/2.",
    ),
]
ModelOrForm = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A model file, weights such as round=3,wrinkled=1, a law such as poisson:rate=7/2,"
        " or a form as --family writes it, such as poisson or markov:order=1.",
    ),
]
As = Annotated[Kind | None, typer.Option("--as", case_sensitive=False, help="What the file holds.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME", help="The column to read; repeat for joint outcomes."),
]
By = Annotated[
    list[str] | None,
    typer.Option("--by", metavar="NAME", help="A run for each value of this column; repeat it."),
]
Token = Annotated[
    Tokens | None, typer.Option("--tokens", case_sensitive=False, help="What one symbol is.")
]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether the first row names columns.")
]
Families = Annotated[
    list[str] | None,
    typer.Option(
        "--family",
        metavar="NAME",
        help=f"One of {registry.names()}; repeat for a union. Pin parameters as in"
        " binomial:trials=12 or markov:order=2,ergodic=true.",
    ),
]
Alphabet = Annotated[
    str | None, typer.Option(metavar="A,B,...", help="All the outcomes, tokens or pixels possible.")
]
Alpha = Annotated[float, typer.Option(metavar="A", help="The error rate that you accept.")]
Effort = Annotated[float, typer.Option(metavar="E", help="A multiple of the default work.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw the result here.")]
Report = Annotated[
    Path | None, typer.Option("--report", metavar="FILE.html", help="Write the result as one page.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead.")]


def read(
    file: str,
    kind: Kind | None,
    columns: list[str] | None,
    by: list[str] | None,
    tokens: Tokens | None,
    header: bool | None,
    *,
    prefer: Shape = "draws",
    alphabet: Sequence[Outcome] = (),
    model: Model | None = None,
) -> Reading:
    report("reading the file")
    reading = read_data(
        file,
        kind=kind,
        columns=columns or (),
        by=by or (),
        tokens=tokens,
        header=header,
        prefer=prefer,
        alphabet=alphabet,
        model=model,
    )
    report("working")
    return respelled(reading, alphabet if model is None else expected(model)[1])


def read_parts(
    file: str,
    kind: Kind | None,
    columns: list[str] | None,
    by: list[str],
    tokens: Tokens | None,
    header: bool | None,
    prefer: Shape,
) -> dict[str, Reading]:
    """The first of ``by`` names the groups, and any others part each group's rows into runs."""
    report("reading the file")
    group, *runs = by
    kind = kind or ("run" if runs else None)
    return read_groups(
        file, group, Request(kind, tuple(columns or ()), tokens, header, prefer, by=tuple(runs))
    )


def declared(alphabet: str | None) -> Sequence[Outcome] | None:
    if alphabet is None:
        return None
    return parse_outcomes([label.strip() for label in alphabet.split(",") if label.strip()])


def vet_outputs(file: str, save: Path | None, plot: Path | None, page: Path | None = None) -> None:
    """Refuses before the work what would fail after it."""
    if plot is not None:
        from pyident.drawing.canvas import plot_format

        plot_format(plot)
    if page is not None and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a report's name must end in .html, unlike {quote(str(page))}")
    taken = {os.path.realpath(file)}
    for path in filter(None, [save, plot, page]):
        if os.path.realpath(path) in taken:
            raise InputError(f"cannot write {printable(str(path))}: this command uses that file")
        if not os.path.isdir(path.parent):
            raise InputError(f"cannot write {printable(str(path))}: there is no such folder")
        taken.add(os.path.realpath(path))
