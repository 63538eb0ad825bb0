"""Projects for tests: write some files, run the stages or the whole flow, read the tables."""

from types import SimpleNamespace

import pandas as pd

from tripmill.flows.cli import main
from tripmill.flows.graph import GRAPH
from tripmill.flows.launch import launch
from tripmill.project import Project
from tripmill.tasks.failures import failing_as
from tripmill.tasks.opening import opened
from tripmill.tasks.perform import perform
from tripmill.tasks.publish import enter_run
from tripmill.tasks.run import Request
from tripmill.warehouse import TABLES, Writer, reading

PROVENANCE = ["delivery_id", "file", "line"]
HOW_IT_CAME = ["files", "admissions", "retained_fixes", "retained_diary", "findings"]


class Sandbox:
    """A project that reads positions from `gps/` and diaries from `diary/`."""

    def __init__(self, folder, profile="people"):
        self.folder, self.project = folder, Project(folder)
        for name in ("gps", "diary"):
            (folder / name).mkdir(parents=True)
        self.configure(profile)
        self.stages = GRAPH.stages

    def configure(self, profile, more=""):
        """Rewrite the settings. `more` is TOML that follows the lines of `[input]`."""
        self.project.settings_file.write_text(
            f'profile = "{profile}"\n[input]\ngps = ["gps"]\ndiary = ["diary"]\n{more}', "utf-8"
        )

    def put(self, name, content):
        """Write text, or a frame as CSV, to a file in the project."""
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text, "utf-8")

    def run_flow(self, *changes, start=None, retrain=False):
        """Run the flow under Prefect. A failure raises `RunFailed`, whose `explain` is what the command would print."""
        return launch(self.project, changes, start, retrain=retrain)

    def run(self, *changes, start=None, retrain=False):
        """Run the stages and publish, as the flow does but in half its time: with no Prefect and no report."""
        with opened(self.project, Request(changes, start, retrain)) as (run, draft):
            warehouse = Writer(draft.connection, run.run_id)
            for stage in self.stages:
                with failing_as(stage.name):
                    perform(stage, GRAPH, run, warehouse)
            enter_run(run, warehouse, "published")
            quarantined = draft.count("quarantine")
            draft.publish()
        return SimpleNamespace(run_id=run.run_id, quarantined=quarantined)

    def only(self, *names):
        """Let `run` leave out all but these stages and those that feed them. That too saves time."""
        wanted = [stage for stage in GRAPH.stages if stage.name in names]
        needed = {other.name for stage in wanted for other in (*GRAPH.ancestors(stage), stage)}
        self.stages = [stage for stage in GRAPH.stages if stage.name in needed]
        return self

    def table(self, name, run=None):
        with reading(self.project, run) as database:
            return database.read(name)

    def command(self, name, *words):
        """Type a command, and give its exit status."""
        return main([name, str(self.folder), *map(str, words)])

    def remove(self, name):
        (self.folder / name).unlink()

    def findings(self, name=None):
        """The findings of one name; or else the names of all that stand."""
        findings = self.table("findings")
        return set(findings.name) if name is None else findings[findings.name == name]

    def outcomes(self):
        """What the last run did at each stage."""
        stages = self.table("stages")
        return stages[stages.run_id == stages.run_id.max()].set_index("stage").outcome.to_dict()

    def metrics(self):
        """The last run's figures, by `stage.name`."""
        metrics = self.table("metrics").query("run_id == run_id.max()")
        return dict(zip(metrics.stage + "." + metrics.name, metrics.value, strict=True))

    def results(self, run=None):
        """Every table of results, less the columns that say which file a row came from."""
        tables = [table for table in TABLES.values() if not table.is_log and table.name not in HOW_IT_CAME]
        with reading(self.project, run) as database:
            frames = {table.name: database.read(table.name) for table in tables}
        kept = {name: frame.drop(columns=PROVENANCE, errors="ignore") for name, frame in frames.items()}
        return {name: frame.sort_values(list(frame), ignore_index=True) for name, frame in kept.items()}


def assert_same_results(ours, theirs):
    for name, rows in theirs.items():
        pd.testing.assert_frame_equal(ours[name], rows, check_exact=True, obj=name)
