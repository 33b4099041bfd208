"""What runs of characters and runs of words have in common."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from pyident.data.kinds import Draws, Run
from pyident.data.outcomes import Outcome
from pyident.io.read.request import Request, no_data

# Mean lengths of a line, in symbols: too long for a value, likely a run, and possibly one.
LONG, LIKELY, POSSIBLE = 20, 8, 3


def refuse_lone_header(hardly_repeats: bool, request: Request) -> None:
    if hardly_repeats and not (request.kind or request.tokens or request.header is False):
        raise no_data("the only line looks like a header, and --no-header reads it as symbols")


def offer_corpus(request: Request) -> None:
    request.offer("Where a line ends tells nothing. --as corpus reads it as a complete string.")


def offer_draws(request: Request) -> None:
    if not request.ordered:
        request.offer("The order of the symbols is used. --as draws reads them as independent.")


def as_runs(runs: Sequence[Sequence[Outcome] | np.ndarray], request: Request) -> Draws | Run:
    if not runs:
        raise no_data()
    if request.kind == "draws":
        return Draws(runs[0] if len(runs) == 1 else list(chain.from_iterable(runs)))
    offer_draws(request)
    return Run(*runs)
