"""The lists of all simple pmfs and all simple measures, by the length of their programs."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, ClassVar

import numpy as np

from pyident.base.family import Family, Searched, declared, family_repr
from pyident.base.measure import as_run
from pyident.base.model import Model
from pyident.base.search import TIE, Budget, Candidate, SearchResult, combine
from pyident.base.spec import Request, Spec
from pyident.base.traits import Traits
from pyident.coding.labels import alphabet_bits, label_bits
from pyident.data.encoding import Symbols, used
from pyident.data.kinds import Run
from pyident.data.outcomes import Outcome, as_alphabet
from pyident.data.transitions import Sample, seen
from pyident.families.simple import search
from pyident.families.simple.models import Simple, SimpleMeasure, SimplePmf
from pyident.kolmogorov.coded import WIDEST
from pyident.kolmogorov.search import work_for
from pyident.programs.language import Op
from pyident.programs.program import Program, all_programs
from pyident.programs.weights import as_bound
from pyident.support.errors import InputError
from pyident.support.information import entropy_bits, logsumexp
from pyident.support.steps import attempt

_WALKED, _STEPS, _GLANCE, _NEAR = 200, 2000, 4096, 40
_COMPARED = 20_000
_FEW = 100  # observations; with more, programs that have a symbol not yet seen are not weighed
_STREAMING = 1 / 256  # the share of the work for a learner, which searches again and again
_UNIFORM = Program("n")

_Alphabet = tuple[Outcome, ...]


class _Simples(Searched):
    _model: ClassVar[type[Simple]]

    def __init__(self, alphabet: Iterable[Any] | None = None, *, steps: Any = None) -> None:
        self._alphabet = None if alphabet is None else as_alphabet(alphabet)
        self._bound = as_bound(steps)

    @classmethod
    @abstractmethod
    def _lists(cls, program: Program) -> bool:
        """Whether the program is listed. Some that plainly repeat an earlier one are not."""

    @abstractmethod
    def _proposals(self, sample: Sample, alphabet: _Alphabet, work: int) -> Iterable[Program]: ...

    @classmethod
    def _admits(cls, program: Program, bound: Program | None) -> bool:
        return cls._lists(program) and not cls._model._fault(program, bound)

    def __iter__(self) -> Iterator[Simple]:
        alphabet = declared(self._alphabet, self._name)
        programs = (p for p in all_programs() if self._admits(p, self._bound))
        return (self._model(program, alphabet, steps=self._bound) for program in programs)

    def bits(self, model: Model) -> float:
        if not isinstance(model, self._model) or model._weights.bound != self._bound:
            return math.inf
        if self._alphabet not in (None, model._alphabet) or not self._lists(model.program):
            return math.inf
        return model.program.bits + (0 if self._alphabet else alphabet_bits(model._alphabet))

    def _search(self, sample: Sample, budget: Budget) -> SearchResult:
        alphabet = self._alphabet or tuple(seen(sample))
        if not set(alphabet).issuperset(seen(sample)):
            return SearchResult()
        work = work_for(sample.n, budget.effort * (1 if budget.steps == math.inf else _STREAMING))
        programs = dict.fromkeys(
            [*self._walked(sample, budget), *self._proposals(sample, alphabet, work)]
        )
        members = (_member(type(self), program, alphabet, self._bound) for program in programs)
        models = list(filter(None, members))
        steps = math.ceil(min(budget.effort * (_STEPS + sample.n**0.5), budget.steps))
        if isinstance(sample, Run):
            # Members that trail by far at a glance are left out. The glance grows with the data.
            glance = _beginning(sample, max(_GLANCE // len(alphabet), sample.n // 64, 16))
            if glance.n < sample.n and (early := self._scored(models, glance, steps)):
                bar = min(c.cost for c in early) + _NEAR + math.log2(sample.n)
                near = sorted((c for c in early if c.cost < bar), key=lambda c: c.cost)
                kept = {c.model for c in near[: 2 * _NEAR]}
                models = [model for model in models if model in kept]
        found = self._scored(models, sample, steps)
        costs = [candidate.cost for candidate in found]
        if budget.weigh:
            if self._alphabet is None and sample.n < _FEW:
                costs += self._widened(found, alphabet, sample, steps)
            found = _marginal(found, sample.n, budget.keep)
        bound = -entropy_bits(sample.counts.values()) if self._declared.ordered else 0.0
        result = SearchResult(found, bound, logsumexp(costs), bound, bound)
        return combine([result], budget.keep)

    def _widened(
        self, found: list[Candidate], alphabet: tuple[Outcome, ...], sample: Sample, steps: int
    ) -> list[float]:
        """The costs of these programs with one more symbol, for those that give it some weight.

        One label that sorts last stands for all labels, whose priors sum to 1.
        """
        label = (alphabet[-1],)
        known: dict[Any, float] = {
            _member(type(self), model.program, as_alphabet([*alphabet, label]), self._bound): cost
            for model, cost, _, _ in found
            if isinstance(model, Simple)
        }
        wider = self._scored(list(filter(None, known)), sample, steps)
        costs = ((c.cost - label_bits(label), known[c.model]) for c in wider)
        return [cost for cost, narrow in costs if abs(cost - narrow) > TIE]

    def _walked(self, sample: Sample, budget: Budget) -> Iterable[Program]:
        count = min(budget.effort * (_WALKED + sample.n**0.25), 4 * budget.steps**0.5)
        bounded = self._bound is not None
        return _first(type(self), bounded, 1 << int(count).bit_length())[: math.ceil(count)]

    def _scored(self, models: list[Simple], sample: Sample, steps: int) -> list[Candidate]:
        prompt = (m for m in models if not m._stepwise or attempt(m._halts_on(sample), steps)[1])
        costs = ((model, self.bits(model) + model._kl_bits(sample)) for model in prompt)
        return [Candidate(model, cost, cost, self._name) for model, cost in costs]

    def __repr__(self) -> str:
        steps = None if self._bound is None else str(self._bound)
        return family_repr(self._name, self._alphabet, steps=steps)


@lru_cache(maxsize=16)
def _first(family: type[_Simples], bounded: bool, count: int) -> tuple[Program, ...]:
    bound = _UNIFORM if bounded else None
    return tuple(itertools.islice((p for p in all_programs() if family._admits(p, bound)), count))


@lru_cache(maxsize=4096)
def _member(
    family: type[_Simples], program: Program, alphabet: _Alphabet, bound: Program | None
) -> Simple | None:
    """The program's model, if it is a member. It is cached for a learner's next search."""
    return family._model(program, alphabet, steps=bound) if family._admits(program, bound) else None


def _marginal(found: list[Candidate], n: int, keep: int) -> list[Candidate]:
    """The candidates, with those merged that seem to be one measure.

    Whether two programs are one measure is undecidable. Of the best, those count as one that fit
    the data alike and draw the same run, twice as long, from the same random numbers.
    """
    found = sorted(found, key=lambda candidate: candidate.cost)
    firsts: dict[object, Candidate] = {}
    for candidate in found[: 4 * keep]:
        model, key = candidate.model, object()
        if isinstance(model, SimpleMeasure) and not model._stepwise and candidate.cost < math.inf:
            drawn = model._weights.sample(min(2 * n, _COMPARED) + 256, np.random.default_rng(0))
            key = round(candidate.cost - model.program.bits, 5), *drawn
        if (first := firsts.setdefault(key, candidate)) is not candidate:
            firsts[key] = first._replace(marginal=logsumexp([first.marginal, candidate.marginal]))
    return [*firsts.values(), *found[4 * keep :]]


def _beginning(run: Run, n: int) -> Run:
    starts = np.append(0, run._ends[:-1]).tolist()
    parts = (
        part[: n - start] for start, part in zip(starts, run._parts(), strict=True) if start < n
    )
    return Run._of(used(run._symbols, part) for part in parts) if n < run.n else run


class SimplePmfs(_Simples):
    """Every ``SimplePmf`` on an alphabet, the shortest program first.

    With ``steps`` they are the time-bounded pmfs. Different programs may give one distribution.
    With no alphabet, that of the data is taken.

    >>> print(SimplePmfs().search({0: 101, 1: 198, 2: 502, 3: 1003, 4: 1696})[0].program)
    1 + n * n
    """

    _model = SimplePmf

    @classmethod
    def _lists(cls, program: Program) -> bool:
        return program._memory == 0

    def _proposals(self, sample: Sample, alphabet: _Alphabet, work: int) -> Iterable[Program]:
        counts = seen(sample)
        return search.for_counts([counts.get(x, 0) for x in alphabet], work)


def _no_order(order: int) -> Family:
    raise InputError("simple measures are no chains of one order: use TypicalityLearner")


class SimpleMeasures(_Simples):
    """Every ``SimpleMeasure`` on an alphabet, the shortest program first.

    With ``steps`` they are the time-bounded measures. All programs without x give independent,
    uniform symbols, so of those it holds only the first. With no alphabet, that of the data is
    taken.

    >>> run = SimpleMeasure("x * (n % 3) + 1", "ab").sample(5000, seed=0)
    >>> print(SimpleMeasures().search(run)[0].program)
    1 + n % 3 * x
    """

    _model = SimpleMeasure
    _declared = Traits("run", general=True, at_order=_no_order)

    @classmethod
    def _lists(cls, program: Program) -> bool:
        return Op.X in program._ops or program == _UNIFORM

    def _proposals(self, sample: Sample, alphabet: _Alphabet, work: int) -> Iterable[Program]:
        run = as_run(sample)
        runs = list(map(Symbols(alphabet).translate(run._symbols).take, run._parts()))
        found = search.for_runs(runs, len(alphabet), work) if len(alphabet) <= WIDEST else ()
        return (program if Op.X in program._ops else _UNIFORM for program in found)


class BeyondChains(SimpleMeasures):
    """The simple measures that are not plainly short chains, to stand beside ``MarkovChains``."""

    @property
    def _name(self) -> str:
        return SimpleMeasures.__name__

    @classmethod
    def _lists(cls, program: Program) -> bool:
        far = program._memory > 3 or not program._ops.isdisjoint([Op.N, Op.EARLIER, Op.COUNT])
        return far and Op.X in program._ops

    def _walked(self, sample: Sample, budget: Budget) -> Iterable[Program]:
        return ()


def _named(kind: type[_Simples], request: Request) -> Family:
    return kind(request.alphabet, steps=request.settings.pop("steps", None))


def _default(request: Request) -> Family | None:
    return BeyondChains(request.alphabet) if request.shape == "run" and not request.listed else None


SPECS = [
    Spec(("simple-pmfs",), partial(_named, SimplePmfs)),
    Spec(("simple-measures",), partial(_named, SimpleMeasures), _default),
]
