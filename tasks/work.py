"""What a stage has at hand: the tables, models and settings that it declared, and no others."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tripmill.errors import MissingFile
from tripmill.project import Project
from tripmill.settings import Settings
from tripmill.tasks.run import Run
from tripmill.tasks.stage import Stage
from tripmill.warehouse import TABLES, Connection, Writer
from tripmill.warehouse.connection import connect
from tripmill.warehouse.publishing import draft_path


@dataclass
class Work(Writer):
    """One stage's part in one run."""

    stage: Stage
    run: Run
    rebuild: bool
    """Whether all the stage's stored rows are stale. If not, it need only attend to this run's changes."""
    lineage: str
    """A digest of the versions and settings of this stage and of all that feed it."""

    @property
    def project(self) -> Project:
        return self.run.project

    @property
    def settings(self) -> Settings:
        return self.run.settings

    @property
    def threads(self) -> int | None:
        return self.settings.run.threads

    @property
    def scratch(self) -> Path:
        """A private folder that goes when the run ends."""
        folder = self.project.scratch / self.stage.name
        folder.mkdir(exist_ok=True)
        return folder

    def rebuilding_if(self, is_stale: bool) -> "Work":
        """The same work, but a rebuild if the stage has found its stored rows to be stale."""
        return replace(self, rebuild=self.rebuild or is_stale)

    def file(self, setting: str, path: str) -> Path:
        """The file at the path that a setting gives. It must exist."""
        file = self.project.path(path)
        if not file.is_file():
            raise MissingFile(setting, path)
        return file

    def storage_of(self, table: str) -> str:
        keeps_model = table == "models" and self.stage.fits
        if table not in self.stage.writes and not keeps_model:
            raise KeyError(f"the {self.stage.name} stage does not declare that it writes {table}")
        return f"warehouse.history.{table}"


@contextmanager
def opened_for(stage: Stage, run: Run, *, rebuild: bool, lineage: str) -> Iterator[Work]:
    """A stage's work on the run's copy of the warehouse."""
    visible_settings = run.settings.only([*stage.settings, *stage.consults, *stage.files, "run"])
    with connect(draft_path(run.project)) as connection:
        own_database = f"{stage.name}_of_run_{run.run_id:d}"
        connection.execute(f"ATTACH ':memory:' AS {own_database}; USE {own_database}")
        _make_views(connection, stage)
        yield Work(connection, run.run_id, stage, replace(run, settings=visible_settings), rebuild, lineage)


def _make_views(connection: Connection, stage: Stage) -> None:
    """Fill the connection's own empty database with views of the stage's tables, so that SQL can name no other.

    `models` holds the models that it declared, and `findings` its own findings.
    """
    filters = dict.fromkeys([*stage.inputs, *stage.writes], "true")
    filters["models"] = f"list_contains({[*stage.models, *stage.fits]}, name)"
    filters["findings"] = f"stage = '{stage.name}'"
    statements = ["BEGIN", "CREATE SCHEMA history"]
    for name, condition in filters.items():
        statements.append(f"CREATE VIEW history.{name} AS FROM warehouse.history.{name} WHERE {condition}")
        statements.append(f"CREATE VIEW {name} AS {TABLES[name].select(public=False)}")
    connection.execute(";".join([*statements, "COMMIT"]))
