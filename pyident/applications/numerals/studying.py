"""Running the three experiments, so that they can be stopped and resumed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import Any, Literal

from pyident.applications.numerals import populations, store
from pyident.applications.numerals.agents import Agent
from pyident.applications.numerals.languages import distinct_humans, human
from pyident.applications.numerals.neighbourhoods import human_neighbourhoods
from pyident.applications.numerals.results import Study
from pyident.applications.numerals.settings import as_settings
from pyident.applications.numerals.store import Outcome, Plan, Subject
from pyident.applications.numerals.training import Trainer, area, as_repeats, require_trainable
from pyident.support.arrays import Floats
from pyident.support.errors import InputError
from pyident.support.files import PathLike, as_path
from pyident.support.progress import report
from pyident.support.rationals import as_whole
from pyident.support.words import printable, quote

_PRESETS = {"quick": (2, 60), "paper": (20, 300)}  # repeats, and random systems
_POPULOUS = 10  # a neighbourhood must have more systems


def study(
    folder: PathLike,
    *,
    preset: Literal["quick", "paper"] = "quick",
    repeats: int | None = None,
    random: int | None = None,
    seed: int = 0,
    jobs: int = -1,
    scheduler: str | None = None,
    backend: Literal["native", "torch"] = "native",
    device: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Study:
    """Run Experiments 1 to 3, and write their tables and figures in the folder.

    Each finished run is stored at once. The same call resumes a study that was stopped, with the
    same results; one with other settings is refused. ``repeats`` and ``random``, the number of
    random systems, override the preset's. ``scheduler`` is the address of a Dask cluster.
    """
    path, trainer = as_path(folder), Trainer(backend, device).checked()
    if not isinstance(preset, str) or preset not in _PRESETS:
        raise InputError(f"the preset is 'quick' or 'paper', not {quote(preset)}")
    plan = Plan(
        as_settings(settings),
        as_repeats(_PRESETS[preset][0] if repeats is None else repeats),
        as_whole(_PRESETS[preset][1] if random is None else random, "random", 0, 100_000),
        populations.as_seed(seed),
        trainer.backend,
        trainer.device,
    )
    require_trainable(human("mandarin"), plan.settings, "uniform")
    with _on_cluster(scheduler):
        if not store.has_study(path):
            store.require_free(path)
            store.create(path, plan, _subjects(plan))
        stored, subjects = store.read_plan(path)
        _require_same(plan, stored, str(folder))
        done = store.read_runs(path, plan, len(subjects))
        places = {id(subject.system): place for place, subject in enumerate(subjects)}

        def outcome(agent: Agent, curves: Floats) -> Outcome:
            areas = [area(curve, plan.settings) for curve in curves]
            return Outcome(places[id(agent.system)], agent.repeat, areas, curves[:, -1].tolist())

        agents = (
            Agent(s.system, plan.settings, plan.seed, r)
            for r in range(plan.repeats)
            for s in subjects
        )
        # A group is trained again whole, so that it is the same group as if nothing had stopped.
        left = [
            group
            for group in trainer.groups(agents)
            if any((places[id(agent.system)], agent.repeat) not in done for agent in group)
        ]
        with closing(trainer.run(left, store.TESTS, jobs, progress)) as results:
            for group in results:
                store.add_runs(path, (outcome(agent, curves) for agent, curves in group))
    (result := Study(path)).write()
    return result


def _subjects(plan: Plan) -> Iterator[Subject]:
    yield from (Subject(system, store.HUMAN, count) for system, count in distinct_humans().items())
    for population, systems in (
        (store.DS, populations.denic_szymanik_optimal(seed=plan.seed)),
        (store.YR, populations.yang_regier_optimal(seed=plan.seed)),
        (store.RANDOM, populations.random_systems(plan.random, seed=plan.seed)),
    ):
        yield from (Subject(system, population) for system in systems)
    for name, own in human_neighbourhoods().items():
        report(f"the neighbourhood of {name}")
        for system in (own.most_regular(), own.least_regular()) if own.size > _POPULOUS else ():
            yield Subject(system, store.NEIGHBOUR, neighbourhood=name)


def _require_same(plan: Plan, stored: Plan, folder: str) -> None:
    ours, theirs = plan.flat(), stored.flat()
    if other := [
        f"{name} {quote(theirs[name])}, not {quote(ours[name])}"
        for name in ours
        if ours[name] != theirs[name]
    ]:
        raise InputError(
            f"{printable(folder)} holds a study with {'; '.join(other)}:"
            " resume it with its own settings, or name a new folder"
        )


@contextmanager
def _on_cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    if not find_spec("distributed"):
        raise InputError('a scheduler needs Dask: in a clone, pip install ".[cluster]"')
    from distributed import Client
    from joblib import parallel_config

    try:
        client = Client(address, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"cannot reach the scheduler {quote(address)}: {error}") from None
    with client, parallel_config(backend="dask", wait_for_workers_timeout=0):
        yield
