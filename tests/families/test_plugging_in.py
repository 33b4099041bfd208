"""A whole family in one file, and all that it gets from the layers above."""

import itertools
import math
from dataclasses import dataclass

import pytest

from pyident import Family, Monitor, Run, StatefulMeasure, check, identify
from pyident.base.spec import Spec
from pyident.cli import main
from pyident.families import registry
from pyident.testing import check_family, check_model

CALLS = itertools.count()


@dataclass(frozen=True)
class Streak(StatefulMeasure):
    """A hit gets likelier with each hit in a row, up to ``cap`` of them."""

    cap: int

    def outcomes(self):
        return iter("hm")

    def start(self):
        return 0

    def row(self, state):
        next(CALLS)
        return {"h": 1 + 2 * state, "m": 2}

    def step(self, state, symbol):
        next(CALLS)
        return min(state + 1, self.cap) if symbol == "h" else 0


class Streaks(Family):
    def __iter__(self):
        return map(Streak, range(1, 5))

    def bits(self, model):
        return 2 if isinstance(model, Streak) and model.cap < 5 else math.inf


def _default(request):
    return Streaks() if request.shape == "run" and set(request.data.counts) == {"h", "m"} else None


SPECS = [Spec(("streaks",), lambda request: Streaks(), _default)]

RUN = Run(Streak(3).sample(6000, seed=2))


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(registry, "MODULES", [*registry.MODULES, __name__])


def test_it_keeps_the_contracts():
    check_model(Streak(3))
    check_family(Streaks())


def test_its_verdict_has_a_resolution_rivals_and_a_table_by_state():
    verdict = identify(RUN, Streaks())
    assert (verdict.model, verdict.status) == (Streak(3), "supported")
    assert 0.02 < verdict.resolution < 0.2
    assert verdict.rivals[0].observations == 0
    lines = [line.split() for line in str(verdict).splitlines()]
    assert ["state", "token", "probability", "observed", "expected"] in lines
    assert ["3", "h", "7/9"] in [line[:3] for line in lines]


def test_check_and_monitor_name_the_state_that_is_wrong():
    checked, monitor = check(Streak(2), RUN), Monitor(Streak(2))
    monitor.observe_many(RUN)
    assert checked.refuted
    assert monitor.refuted
    assert checked.worst == monitor.worst
    assert checked.worst[0][:2] == ("m", (2,))
    assert not check(Streak(3), RUN).refuted


def test_a_monitor_and_a_sample_take_two_calls_for_each_symbol():
    monitor, (stream,) = Monitor(Streak(3)), RUN.sequences
    for work in (
        lambda: monitor.observe_many(stream),
        lambda: [monitor.observe(x) for x in stream],
        lambda: Streak(3).sample(RUN.n),
    ):
        before = next(CALLS)
        work()
        assert next(CALLS) - before - 1 == 2 * RUN.n


@pytest.mark.usefixtures("registered")
def test_one_registration_makes_it_a_default():
    verdict = identify(RUN)
    assert (verdict.family, verdict.model) == ("Streaks", Streak(3))
    assert "Streaks" not in identify(Run("ab" * 20)).family_bits


@pytest.mark.usefixtures("registered")
def test_one_registration_gives_it_a_name_a_report_and_a_plot(tmp_path, capsys):
    (data := tmp_path / "run.txt").write_text("".join(RUN.sequences[0]))
    plot = tmp_path / "fit.svg"
    assert main(["identify", str(data), "--family", "Streaks", "--plot", str(plot)]) == 0
    assert "Best guess: Streak(cap=3)" in capsys.readouterr().out
    assert "3 → h" in plot.read_text()
