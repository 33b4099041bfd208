"""The evidence as it stood earlier on: the same test, made again on beginnings of the data."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pyident.base.form import Form
from pyident.base.model import Model
from pyident.data.kinds import Data
from pyident.forms.beginnings import beginning, has_order
from pyident.support.errors import InputError
from pyident.support.progress import report
from pyident.verdict.deficiency import deficiency

GUESS = "the guess"
_LOOKS, _FIRST = 30, 10  # the looks grow by equal factors, from so many observations


class Look(NamedTuple):
    """log2 of the e-value against a model or a form, after n observations."""

    against: str
    n: int
    bits: float


def _shares(n: int) -> list[float]:
    sizes = np.unique(np.geomspace(max(min(_FIRST, n // 4), 1), n, _LOOKS).round())
    return list((sizes / n).tolist())


def of_model(name: str, model: Model, data: Data) -> Iterator[Look]:
    for share in _shares(data.n) if has_order(data) else ():
        with suppress(InputError):  # a few fractions may pass for measurements
            part = beginning(data, share) if share < 1 else data
            report(f"testing the first {part.n:,} observations")
            yield Look(name, part.n, deficiency(model, part).bits)


def of_form(form: Form, alpha: float) -> Iterator[Look]:
    bar, last = -math.log2(alpha), 0
    for share in _shares(form.data.n) if form.has_history else ():
        with suppress(InputError):
            if (then := form.earlier(share) if share < 1 else form) and then.data.n > last:
                last = then.data.n
                report(f"testing the first {last:,} observations")
                yield Look(form.name, last, then.evidence(bar).reported(bar))
