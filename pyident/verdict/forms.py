"""Testing forms, the simplest first."""

import math
from collections.abc import Iterable

from pyident.base.form import Form
from pyident.support.progress import report
from pyident.support.words import printable
from pyident.verdict.cells import furthest
from pyident.verdict.checked import Check


def check_form(form: Form, alpha: float) -> Check:
    bar = -math.log2(alpha)
    evidence, worst, data = form.evidence(bar), furthest(form.visits()), form.data
    bits, refuted = evidence.reported(bar), evidence.low >= bar
    return Check(form.model, data.n, alpha, bits, refuted, worst, "", form, _data=data)


def until_one_stands(forms: Iterable[Form], alpha: float) -> list[Check]:
    """The tests of the forms, up to the first that has a member that the data allows."""
    checks = []
    for form in forms:
        report(f"testing a form: {printable(form.name)}")
        checks.append(check_form(form, alpha))
        if checks[-1]._stands:
            break
    return checks


def nearest(forms: Iterable[Form], alpha: float) -> Check | None:
    """The test of the simplest form that stands, or else of the least contradicted, if any."""
    checks = until_one_stands(forms, alpha)
    return min(checks, key=lambda check: (check.refuted, check.deficiency), default=None)


def least_evidence(forms: Iterable[Form], bar: float) -> float:
    """A lower bound on log2 of the e-value against all the forms, good once it reaches the bar."""
    found = []
    for form in forms:
        found.append(form.evidence(bar).low)
        if found[-1] < bar:
            break
    return min(found, default=-math.inf)
