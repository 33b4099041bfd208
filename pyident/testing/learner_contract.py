"""What a learner owes at every n: guesses from the family, which depend on the stream alone."""

import itertools
import math
import pickle
from typing import Any

import numpy as np

from pyident.base.family import Family
from pyident.base.model import Model, is_same
from pyident.curves.rivals import STEPS
from pyident.curves.watching import Changes, MakeLearner, guess_at, guess_of, start, watch
from pyident.families.listed import Listed
from pyident.support.words import quote
from pyident.testing.horizons import Field

_VETTED, _TURNS = 200, 3


class Contract:
    """Each test gives the fault in words, or no words."""

    def __init__(self, make: MakeLearner, family: Family, field: Field) -> None:
        self._make, self._family, self._field = make, family, field
        self._vetted: set[Model] = {member.model for member in field.listed}
        self._left_to_vet = _VETTED

    def foreign_guess(self, changes: Changes) -> str:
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

    def replay(self, stream: list[Any], changes: Changes, seed: int) -> str:
        again = watch(start(self._make, self._family), stream)
        for n in sorted({n for n, _ in [*changes, *again] if n <= len(stream)}):
            if not is_same(guess_at(changes, n), guess_at(again, n)):
                return f"is not deterministic: on the same stream, it differs at n = {n:,}"
        cuts = np.random.default_rng(seed).geometric(0.15, 24).cumsum() ** 1.5
        ends = [*np.unique(cuts[cuts < len(stream)].astype(int)).tolist(), len(stream)]
        # A miscount of one shows only where the guess changes.
        turns = [n - before for n, _ in again[-_TURNS:] for before in (0, 1) if n > before]
        for way, stops in ("batches", sorted({*ends, *turns})), ("pickling", ends):
            learner = start(self._make, self._family)
            for begin, end in itertools.pairwise([0, *stops]):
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


def _pickled(learner: Any) -> bytes:
    """The pickled learner, or no bytes if it cannot be pickled."""
    try:
        return pickle.dumps(learner)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        if "pickle" not in str(error) and "local object" not in str(error):
            raise  # from its own __getstate__
        return b""
