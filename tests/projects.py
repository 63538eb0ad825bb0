"""Projects for tests: write some files, run the real flow, read the tables."""

import pandas as pd

from tripmill.flows.launch import launch
from tripmill.project import Project
from tripmill.warehouse import TABLES, reading

PROVENANCE = ["delivery_id", "file", "line"]


class Sandbox:
    """A project that reads positions from `gps/` and diaries from `diary/`."""

    def __init__(self, folder, profile="people"):
        self.folder, self.project = folder, Project(folder)
        for name in ("gps", "diary"):
            (folder / name).mkdir(parents=True)
        self.configure(profile)

    def configure(self, profile, more=""):
        """Rewrite the settings. `more` is TOML that follows the lines of `[input]`."""
        self.project.settings_file.write_text(
            f'profile = "{profile}"\n[input]\ngps = ["gps"]\ndiary = ["diary"]\n{more}', "utf-8"
        )

    def put(self, name, content):
        """Write text, or a frame as CSV, to a file in the project."""
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (self.folder / name).write_text(text, "utf-8")

    def run(self, *changes, start=None, retrain=False):
        """Run the flow. A failure raises `RunFailed`, whose `explain` is what the command would print."""
        return launch(self.project, changes, start, retrain=retrain)

    def table(self, name, run=None):
        with reading(self.project, run) as database:
            return database.read(name)

    def outcomes(self):
        """What the last run did at each stage."""
        stages = self.table("stages")
        return stages[stages.run_id == stages.run_id.max()].set_index("stage").outcome.to_dict()

    def metrics(self):
        """The last run's figures, by `stage.name`."""
        metrics = self.table("metrics").query("run_id == run_id.max()")
        return dict(zip(metrics.stage + "." + metrics.name, metrics.value, strict=True))

    def results(self, run=None):
        """Every table but the logs, less the columns that say which file a row came from."""
        tables = [table for table in TABLES.values() if not table.is_log and table.name != "files"]
        with reading(self.project, run) as database:
            frames = {table.name: database.read(table.name) for table in tables}
        kept = {name: frame.drop(columns=PROVENANCE, errors="ignore") for name, frame in frames.items()}
        return {name: frame.sort_values(list(frame), ignore_index=True) for name, frame in kept.items()}


def assert_same_results(ours, theirs):
    for name, rows in theirs.items():
        pd.testing.assert_frame_equal(ours[name], rows, check_exact=True, obj=name)
