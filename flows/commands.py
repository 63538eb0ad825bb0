"""What each command does and prints. Each imports only what it needs."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from tripmill.errors import TripmillError, UsageError
from tripmill.flows.launch import launch, recorded, session
from tripmill.project import Project, flattened
from tripmill.tasks.run import STAGES

if TYPE_CHECKING:
    import pandas as pd

    from tripmill.tasks.publish import Ended

_MOST_NAMED = 10


def demo(folder: Path) -> None:
    from tripmill.flows import demo

    print(demo.demo(folder))


def init(folder: Path, **options: str | list[str] | None) -> None:
    from tripmill.flows.init import initialise

    print(initialise(folder, **options))  # type: ignore[arg-type]


def run(folder: Path, changes: list[str], start: str | None, retrain: bool) -> int:
    project = Project.at(folder)
    settings = project.settings(changes)  # a wrong setting is refused before anything starts
    if start not in (None, *STAGES):
        raise UsageError(f"there is no stage {start}; --from takes {', '.join(STAGES)}")
    if project.warehouse.exists():  # a run begins by copying it, so bring it from the disk while Prefect starts
        Thread(target=shutil.copyfile, args=[project.warehouse, os.devnull], daemon=True).start()
    with session(checks=True, trains=settings.modes.fixed == "none" and (retrain or not project.warehouse.exists())):
        ended = _explained(lambda: launch(project, changes, start, retrain=retrain))
    if ended.quarantined:
        _name_quarantined(project)
    print(f"Run {ended.run_id} is published. Report: {ended.report}")
    return int(ended.quarantined > 0)


def export(folder: Path, table: str, file: Path, run: int | None, anonymise: bool) -> None:
    from tripmill import exports

    exports.export(Project.at(folder), table, file, run=run, anonymise=anonymise)
    print(f"Wrote {file}")


def show(folder: Path, subject: str | None, day: str | None, trip: str | None) -> None:
    from tripmill import report

    print(report.show(Project.at(folder), subject=subject, day=day, trip=trip))


def runs(folder: Path) -> None:
    from tripmill.warehouse import reading

    with reading(folder) as database:
        print(_aligned(database.query("warehouse/runs")))


def diff(folder: Path, before: int, after: int) -> None:
    from tripmill.warehouse import reading
    from tripmill.warehouse.differences import compare

    with reading(folder) as database:
        parts = compare(database, before, after)._asdict()
    print("\n\n".join(f"{name.capitalize()}\n{_aligned(rows) or 'no change'}" for name, rows in parts.items()))


def tune(folder: Path) -> None:
    from tripmill.flows import tune

    print(tune.tune(folder))


def serve(folder: Path, port: int) -> None:
    from tripmill.flows import serve

    serve.serve(Project.at(folder), port)


def prune(folder: Path, keep: int) -> None:
    from tripmill.warehouse import rewriting

    project = Project.at(folder)
    dropped = rewriting.prune(project, keep)
    done = f"Dropped runs {dropped[0]} to {dropped[-1]}" if dropped else f"No run is older than the last {keep}"
    print(f"{done}. The warehouse takes {project.warehouse.stat().st_size / 1e6:,.1f} MB.")


def forget(folder: Path, subject: str, yes: bool) -> None:
    project = Project.at(folder)
    files = _files_holding(project, subject)
    if not yes and not _agrees(
        f"Erase {subject} from {folder}, with every earlier run and report? It cannot be undone."
    ):
        raise TripmillError("nothing was erased")
    with session():
        from pydantic import SecretStr

        from tripmill.flows import pipeline

        ended = _explained(lambda: recorded(pipeline.forget, str(project.folder), SecretStr(subject)))
    print(f"{subject} is erased, and will not be ingested again. Report: {ended.report}")
    print("tripmill changes no input or export. Delete the subject from your exports, and from these files:")
    print("\n".join(f"  {file}" for file in files))


def _explained(flow: Callable[[], "Ended"]) -> "Ended":
    """Tell the user what Prefect was not told."""
    from tripmill.tasks.publish import RunFailed

    try:
        return flow()
    except RunFailed as failure:
        if failure.report:
            print(f"Report: {failure.report}")
        raise TripmillError(f"the run failed, and no table has changed: {failure.explain}") from None


def _name_quarantined(project: Project) -> None:
    from tripmill.warehouse import reading

    with reading(project) as database:
        held = database.read("quarantine").sort_values("file")
    for row in held.head(_MOST_NAMED).itertuples():
        print(f"tripmill: quarantined {row.file}: {row.reason}", file=sys.stderr)
    if len(held) > _MOST_NAMED:
        print(f"tripmill: and {len(held) - _MOST_NAMED:,} more files; see the `quarantine` table", file=sys.stderr)


def _files_holding(project: Project, subject: str) -> list[str]:
    """The input files with records of a subject, and the analyst's own files, which may name it."""
    from tripmill.warehouse import reading

    with reading(project) as database:
        files = [file for (file,) in database.execute("warehouse/holding", subject=subject).fetchall()]
    if not files:
        raise UsageError(f"the warehouse has no subject {subject!r}")
    settings = flattened(project.settings().model_dump())
    return files + [settings[name] for name in ("survey.corrections", "survey.weights") if settings[name]]


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        raise UsageError("there is nobody to ask; add --yes to go ahead") from None


def _aligned(rows: "pd.DataFrame") -> str:
    if rows.empty:
        return ""
    cells = [list(rows), *([_cell(value) for value in row] for row in rows.itertuples(index=False))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _cell(value: object) -> str:
    return "-" if value != value else f"{value:.6g}" if isinstance(value, float) else str(value)
