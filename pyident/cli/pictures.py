"""The files that --plot and --report write for a verdict or a check."""

from collections.abc import Mapping
from pathlib import Path

from pyident.cli.terminal import account
from pyident.io.read import Reading
from pyident.io.show.page import write_page
from pyident.support.progress import report
from pyident.verdict import Check, Verdict


def show(
    read: Reading | Mapping[str, Reading],
    result: Verdict | Check,
    plot: Path | None,
    page: Path | None,
) -> None:
    if plot:
        from pyident.drawing.canvas import save

        report("drawing")
        save(result.plot(), plot)
    if page:
        report("writing the report")
        readings = [read] if isinstance(read, Reading) else read.values()
        files = dict.fromkeys(Path(reading.source).name for reading in readings)
        write_page(result, ", ".join(files), account(read), page)
