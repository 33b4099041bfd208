"""What ``lock_on`` returns."""

from collections.abc import Iterable, Iterator, Mapping

from pyident.base.form import Estimate
from pyident.base.model import Model
from pyident.curves.curve import Curve, Trial
from pyident.support.files import PathLike
from pyident.support.words import columns, printable, shorten
from pyident.verdict.report import describe

__all__ = ["Curve", "Curves", "Estimate", "Trial"]


class Curves(Mapping[tuple[str, Model], Curve]):
    """A curve for each learner's name and target. ``str`` gives a table."""

    def __init__(self, curves: Iterable[Curve]) -> None:
        self._curves = {(curve.learner, curve.target): curve for curve in curves}

    def __getitem__(self, key: tuple[str, Model]) -> Curve:
        return self._curves[key]

    def __iter__(self) -> Iterator[tuple[str, Model]]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    def plot(self, path: PathLike) -> None:
        """The share correct against n, with a panel for each target, as PNG, PDF or SVG."""
        from pyident.curves.plot import plot_curves

        plot_curves(list(self.values()), path)

    def __repr__(self) -> str:
        table = [["target", "learner", "data needed", "interval", "changes", "correct", "bound"]]
        for curve in self.values():
            needed, horizon = curve.data_needed(), curve.ns[-1]
            value, low, high = (f">{horizon:,}" if x > horizon else f"{x:,.0f}" for x in needed)
            table.append(
                [
                    shorten(describe(curve.target), 40),
                    printable(curve.learner),
                    value,
                    f"{low} to {high}" if needed.low <= horizon else "",
                    f"{curve.changes().value:,.0f}",
                    f"{sum(trial.correct[-1] for trial in curve.trials)}/{len(curve.trials)}",
                    "" if curve.bound is None else f"{curve.bound:,.0f}",
                ]
            )
        return "\n".join(columns(table, left=2))
