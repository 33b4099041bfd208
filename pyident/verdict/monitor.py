"""Testing one model or form on a stream."""

import math
from collections.abc import Mapping

from pyident.base.family import Family
from pyident.base.form import Estimate
from pyident.base.model import Model, as_model
from pyident.data.stream import Observer
from pyident.support.arrays import Codes
from pyident.support.errors import InputError
from pyident.support.words import plural
from pyident.verdict.cells import Gap
from pyident.verdict.checking import as_alpha
from pyident.verdict.layout import Section, as_text
from pyident.verdict.report import caution
from pyident.verdict.watching import FormWatch, ModelWatch


class Monitor(Observer):
    """``check`` on a stream. Once it has refuted the model or form, it stays so.

    A true one is ever refuted with probability at most ``alpha``. A model is tested after every
    observation. ``ordered=True`` also tests a pmf for dependence between the draws, as ``check``
    does on a ``Run``. It seeks no program.

    >>> from pyident import Categorical
    >>> monitor = Monitor(Categorical({"H": 1, "T": 1}))
    >>> monitor.observe_many("H" * 20)
    >>> monitor.refuted, monitor.refuted_at
    (True, 8)

    A form is tested whenever the stream has grown by 2%, and whenever you read a result. For a form
    of runs, the monitor keeps the stream.
    """

    def __init__(
        self, model: Model | Family, *, alpha: float = 0.05, ordered: bool = False
    ) -> None:
        super().__init__(None)
        self._watch: FormWatch | ModelWatch
        if not isinstance(model, Family):
            self._watch = ModelWatch(
                as_model(model), -math.log2(as_alpha(alpha)), ordered, self._symbols
            )
        elif not model._is_form:
            raise InputError(f"{model!r} is no form: pin its structure, or monitor one model")
        elif ordered and not model._traits().ordered:
            raise InputError("a form of independent draws is tested on counts: leave ordered out")
        else:
            self._watch = FormWatch(model, as_alpha(alpha), self._symbols)

    @property
    def n(self) -> int:
        return self._watch.n

    @property
    def deficiency(self) -> float:
        """log2 of the present e-value: the bits by which the general code beats the model."""
        return self._watch.deficiency

    @property
    def refuted(self) -> bool:
        return self.refuted_at is not None

    @property
    def refuted_at(self) -> int | None:
        """The number of observations at which the model or form was first found refuted."""
        return self._watch.refuted_at

    @property
    def mismatch(self) -> str | None:
        """A sentence that names a word which is out of place, as in ``Check``, or None."""
        return self._watch.mismatch

    @property
    def worst(self) -> tuple[Gap, ...]:
        """The counts furthest from what the model expects, as in ``Check``."""
        return self._watch.worst

    @property
    def estimates(self) -> Mapping[str, Estimate]:
        """A form's parameters with their present intervals, as in ``Check``."""
        latest = self._watch.latest if isinstance(self._watch, FormWatch) else None
        return latest.estimates if latest else {}

    def __str__(self) -> str:
        so_far = plural(self.n, "observation")
        said = f"Not refuted after {so_far}. More data could still refute it."
        if self.refuted:
            said = f"Refuted at observation {self.refuted_at:,} of {self.n:,}."
        return as_text([caution(self.mismatch), Section("", [said])])

    def _restart(self) -> None:
        self._watch.restart()

    def _feed(self, codes: Codes) -> None:
        self._watch.feed(codes)
