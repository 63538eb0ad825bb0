"""What each command does and prints. Each imports only what it needs."""

import math
import os
import shutil
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

from tripmill.flows.launch import launch, session
from tripmill.flows.messages import announce, explaining_failure
from tripmill.project import Project

if TYPE_CHECKING:
    import pandas as pd


def demo(folder: Path) -> None:
    from tripmill.flows import demo

    print(demo.demo(folder))


def init(folder: Path, **options: str | list[str] | None) -> None:
    from tripmill.flows.init import initialise

    print(initialise(folder, **options))  # type: ignore[arg-type]


def run(folder: Path, changes: list[str], start: str | None, retrain: bool) -> int:
    project = Project.at(folder)
    settings = project.settings(changes)  # a wrong setting is refused before anything starts
    will_copy = project.warehouse.exists() and not project.standby.exists()
    if will_copy:  # bring the file from the disk while Prefect starts
        Thread(target=shutil.copyfile, args=[project.warehouse, os.devnull], daemon=True).start()
    will_train = settings.modes.fixed == "none" and (retrain or not project.warehouse.exists())
    with session(checks=True, trains=will_train), explaining_failure():
        ended = launch(project, changes, start, retrain=retrain)
    return announce(project, ended)


def export(
    folder: Path,
    table: str,
    file: Path,
    run: int | None,
    anonymise: bool,
    where: str | None,
    matrix: bool,
    cells: str | None,
) -> None:
    from tripmill import exports

    exports.export(
        Project.at(folder), table, file, run=run, anonymise=anonymise, where=where, matrix=matrix, cells=cells
    )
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


def withdraw(folder: Path, file: str, revision: int | None, yes: bool) -> int:
    from tripmill.flows import removals

    return removals.withdraw(Project.at(folder), file, revision, ask=not yes)


def forget(folder: Path, subject: str, yes: bool) -> None:
    from tripmill.flows import removals

    removals.forget(Project.at(folder), subject, ask=not yes)


def _aligned(rows: "pd.DataFrame") -> str:
    if rows.empty:
        return ""
    cells = [list(rows), *([_cell(value) for value in row] for row in rows.itertuples(index=False))]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return "-" if math.isnan(value) else f"{value:.6g}"
