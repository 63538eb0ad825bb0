"""What each command does and prints. Each imports only what it needs."""

import sys
from pathlib import Path
from typing import cast

from tripmill.errors import UsageError
from tripmill.flows.launch import launch, session
from tripmill.project import Project


def demo(folder: Path) -> None:
    from tripmill.flows import demo

    print(demo.demo(folder))


def init(folder: Path, **options: str | list[str] | None) -> None:
    from tripmill.flows.init import initialise

    print(initialise(folder, **options))


def run(folder: Path, changes: list[str], start: str | None, retrain: bool) -> int:
    from tripmill.tasks.run import STAGES, StageName

    project = Project.at(folder)
    project.settings(changes)  # a wrong setting is refused before anything starts
    if start not in (None, *STAGES):
        raise UsageError(f"there is no stage {start}; --from takes {', '.join(STAGES)}")
    with session():
        from tripmill.tasks.publish import RunFailed

        try:
            ended = launch(project, changes, cast(StageName | None, start), retrain=retrain)
        except RunFailed as failure:
            print(f"tripmill: the run failed, and no table has changed: {failure.explain}", file=sys.stderr)
            if failure.report:
                print(f"Report: {failure.report}")
            return 1
    if ended.quarantined:
        _name_quarantined(project)
    print(f"Run {ended.run_id} is published. Report: {ended.report}")
    return int(ended.quarantined > 0)


def export(folder: Path, table: str, file: Path, run: int | None, anonymise: bool) -> None:
    from tripmill import exports

    exports.export(Project.at(folder), table, file, run=run, anonymise=anonymise)
    print(f"Wrote {file}")


def _name_quarantined(project: Project, most: int = 10) -> None:
    from tripmill.warehouse import reading

    with reading(project) as database:
        held = database.read("quarantine").sort_values("file")
    for row in held.head(most).itertuples():
        print(f"tripmill: quarantined {row.file}: {row.reason}", file=sys.stderr)
    if len(held) > most:
        print(f"tripmill: and {len(held) - most:,} more files; see the `quarantine` table", file=sys.stderr)
