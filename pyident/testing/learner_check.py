"""Testing that a learner identifies its family."""

import itertools
import math
import pickle
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from pyident.base.family import Family, as_family
from pyident.base.model import Model, is_like, is_same
from pyident.base.search import as_effort
from pyident.curves.rivals import STEPS, as_run
from pyident.curves.watching import Changes, MakeLearner, guess_at, guess_of, name_of, start, watch
from pyident.families.listed import Listed
from pyident.support.errors import InputError
from pyident.support.rationals import as_whole
from pyident.support.words import quote, shorten
from pyident.testing.failures import seeds_from
from pyident.testing.horizons import WATCH, Field, Target

_LONGEST, _LONGEST_WITHOUT_ROWS = 12_000, 400  # the longest horizons that are tried
_AT_A_PINCH = 20  # a horizon may be so many times as long, to find a second target
_OBSERVATIONS = 3000  # the mean horizon that is afforded
_LAPSES, _FAULTY = 0.01, 0.15  # the shares of streams that the sequential test tells apart
_RISK, _ACQUITTAL = 1e-9, 0.01
_MURKY, _REPLAYED, _VETTED, _SHOWN = 60, 1500, 200, 10


def check_learner(
    make_learner: MakeLearner,
    family: Family,
    *,
    targets: int = 12,
    patience: float = 1,
    seed: int = 0,
) -> dict[Model, int]:
    """Fail unless the learner locks on to early members of the family, and stays there.

    ``make_learner(family)`` gives any object with ``observe(x)`` and ``guess``. It must guess None
    or a member, and be deterministic. Batches and pickling, if it offers them, must change nothing.

    Each target's horizon follows from how far it is from the members before it, times
    ``patience``. The guess must be right from there to four times as far, on streams that show the
    truth clearly. A learner that lapses on at most 1% of those fails with probability below 1e-9.

    Gives the targets that were checked, each with its horizon.

    >>> from pyident import FrequencyLearner, families
    >>> horizons = check_learner(FrequencyLearner, families.RationalPmfs("HT"), targets=4)
    >>> list(horizons)[-1]
    Categorical({'H': 1, 'T': 2})
    """
    __tracebackhide__ = True
    most, stretch = as_whole(targets, "targets", 1, 300), as_effort(patience)
    start(make_learner, as_family(family))
    field = Field(family, next(seeds_from(seed)))
    rows = all(member.model._memory is not None for member in field.listed)
    longest = _LONGEST if rows else _LONGEST_WITHOUT_ROWS
    exam = _Exam(make_learner, family, field)
    checked: dict[Model, int] = {}
    left, constants = most * min(_OBSERVATIONS, longest), 0
    alike: Counter[int] = Counter()  # members that differ only by their labels share a horizon
    farther = (t for t in field.targets(_AT_A_PINCH * longest) if t.model not in checked)
    wanted = itertools.takewhile(lambda _: len(checked) < 2, farther)
    for place, target in enumerate(itertools.chain(field.targets(longest), wanted)):
        model, horizon, constant = target
        kind = 0 if constant else horizon
        if (horizon > left and len(checked) > 2) or alike[kind] == 2:
            continue
        target = Target(model, math.ceil(horizon * stretch), constant)
        # Wavering shows on few streams, so the simplest targets get many.
        streams = 3 * longest // (WATCH * horizon * (1 + len(checked) - constants) ** 2)
        if exam.sit(target, seeds_from(seed, place), 1 if constant else max(streams, 1)):
            checked[model], left, constants = target.horizon, left - horizon, constants + constant
            alike[kind] += 1
        if len(checked) == most or (left < 200 and len(checked) > 1):
            break
    # On one target, a learner that never moves would pass.
    if not checked or (len(checked) < min(2, most) and field.choices() > 1):
        raise InputError(
            f"{len(checked)} of the first members of {family._name} can be told from their rivals"
            f" within {_AT_A_PINCH * longest:,} observations, which is too few for a check"
        )
    return checked


class _Exam:
    """Runs one learner on streams of its targets, and raises at the first fault."""

    def __init__(self, make: MakeLearner, family: Family, field: Field) -> None:
        self._make, self._family, self._field = make, family, field
        self._bar = math.log(300 / _RISK)  # shared by all the targets that could be tried
        self._vetted: set[Model] = {member.model for member in field.listed}
        self._left_to_vet = _VETTED

    def sit(self, target: Target, seeds: Iterator[int], least: int) -> bool:
        """Wald's sequential test of the share of lapses. False if no stream is clear."""
        __tracebackhide__ = True
        evidence, tried, lapses, first = 0.0, 0, 0, ""
        for seed, stream in self._clear_streams(target, seeds):
            try:
                changes = watch(start(self._make, self._family), stream)
                fault = self._foreign_guess(changes)
                fault = fault or ("" if tried else self._replay(stream[:_REPLAYED], changes, seed))
            except Exception as error:
                error.add_note(_whence(target, seed))
                raise
            if fault:
                raise AssertionError(self._account(fault, target, seed, changes))
            tried += 1
            if lapse := _lapse(target, changes):
                evidence += math.log(_FAULTY / _LAPSES)
                lapses, first = lapses + 1, first or self._account(lapse, target, seed, changes)
            else:
                evidence += math.log((1 - _FAULTY) / (1 - _LAPSES))
            if evidence >= self._bar:
                raise AssertionError(
                    f"{first}\nIt lapsed on {lapses} of {tried} streams."
                    " If it is slow by design, raise patience."
                )
            if tried >= least and (not lapses or evidence <= math.log(_ACQUITTAL)):
                break
        return tried > 0

    def _clear_streams(
        self, target: Target, seeds: Iterator[int]
    ) -> Iterator[tuple[int, list[Any]]]:
        murky, found = 0, False
        # A target that has had a clear stream will have more.
        while murky < _MURKY if found else murky < _MURKY // 10:
            stream = target.model.sample(WATCH * target.horizon, seed=(seed := next(seeds)))
            murky += 1
            if self._field.is_clear(target, as_run(stream)):
                murky, found = 0, True
                yield seed, stream

    def _foreign_guess(self, changes: Changes) -> str:
        for n, guess in changes:
            if guess is not None and not isinstance(guess, Model):
                return f"guesses {quote(guess)} at n = {n:,}, which is neither a model nor None"
            if guess is not None and self._left_to_vet and not self._is_member(guess):
                return f"guesses outside the family at n = {n:,}"
        return ""

    def _is_member(self, guess: Model) -> bool:
        if guess in self._vetted or any(is_same(guess, m.model) for m in self._field.listed):
            return True
        self._left_to_vet -= 1
        if isinstance(self._family, Listed):  # an endless list never says no
            found = any(is_same(guess, model) for model in itertools.islice(self._family, STEPS))
        else:
            try:
                found = self._family.bits(guess) < math.inf
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
                found = False  # a user's own code for a foreign model
        if found:
            self._vetted.add(guess)
        return found

    def _replay(self, stream: list[Any], changes: Changes, seed: int) -> str:
        again = watch(start(self._make, self._family), stream)
        for n in sorted({n for n, _ in [*changes, *again] if n <= len(stream)}):
            if not is_same(guess_at(changes, n), guess_at(again, n)):
                return f"is not deterministic: on the same stream, it differs at n = {n:,}"
        cuts = np.random.default_rng(seed).geometric(0.15, 24).cumsum() ** 1.5
        ends = [*np.unique(cuts[cuts < len(stream)].astype(int)).tolist(), len(stream)]
        for way in "batches", "pickling":
            learner = start(self._make, self._family)
            for begin, end in itertools.pairwise([0, *ends]):
                if way == "batches" and hasattr(learner, "observe_many"):
                    learner.observe_many(stream[begin:end])
                elif way == "pickling" and (stored := _pickled(learner)):
                    learner = pickle.loads(stored)
                    for x in stream[begin:end]:
                        learner.observe(x)
                else:
                    break
                if not is_same(guess := guess_of(learner), guess_at(changes, end)):
                    return f"is changed by {way}: with it, the guess at n = {end:,} is {guess}"
        return ""

    def _account(self, fault: str, target: Target, seed: int, changes: Changes) -> str:
        lines = [f"  from n = {n:>7,}: {shorten(str(guess), 100)}" for n, guess in _ends(changes)]
        if len(changes) > _SHOWN:
            lines.insert(_SHOWN // 2, f"  ... {len(changes) - _SHOWN:,} more ...")
        guesses = "\n".join(lines) or "  None throughout"
        return f"{name_of(self._make)} {fault}.\n{_whence(target, seed)}\nGuesses:\n{guesses}"


def _ends(changes: Changes) -> Changes:
    return changes if len(changes) <= _SHOWN else changes[: _SHOWN // 2] + changes[-_SHOWN // 2 :]


def _whence(target: Target, seed: int) -> str:
    stream = f"target.sample({WATCH * target.horizon}, seed={seed})"
    return f"Target: {target.model!r}\nStream: {stream}"


def _lapse(target: Target, changes: Changes) -> str:
    later = [change for change in changes if change[0] > target.horizon]
    for n, guess in [(target.horizon, guess_at(changes, target.horizon)), *later]:
        if not is_like(guess, target.model):
            fault = "does not lock on by" if n == target.horizon else "leaves the truth after"
            return f"{fault} the horizon of {target.horizon:,}: at n = {n:,} it guesses {guess}"
    return ""


def _pickled(learner: Any) -> bytes:
    """The pickled learner, or no bytes if it cannot be pickled."""
    try:
        return pickle.dumps(learner)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        if "pickle" not in str(error) and "local object" not in str(error):
            raise  # from its own __getstate__
        return b""
