"""A warehouse of any released format opens whole."""

from contextlib import closing
from pathlib import Path

import pytest

from tripmill.errors import TripmillError
from tripmill.warehouse import formats
from tripmill.warehouse.connection import connect
from tripmill.warehouse.publishing import Draft, locked

RELEASED = sorted(Path(__file__).parent.glob("format-*.sql"))
COLUMNS = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE schema_name = 'history'"


@pytest.mark.parametrize("released", RELEASED, ids=lambda file: file.stem)
def test_migrating_a_released_format_gives_todays_tables(released):
    """This fails when the schema changes without a migration."""
    with closing(connect()) as old, closing(connect()) as new:
        old.execute(released.read_text())
        formats.migrate(old)
        formats.create(new)
        assert set(old.sql(COLUMNS).fetchall()) == set(new.sql(COLUMNS).fetchall())
    assert len(RELEASED) == formats.FORMAT


def test_a_migration_runs_on_the_copy_and_keeps_the_rows(project, tmp_path, monkeypatch):
    with locked(project.project, 0):
        draft = Draft(project.project)
        draft.connection.execute("INSERT INTO history.forgotten VALUES ('old', 1, NULL)")
        draft.publish()
    (tmp_path / "migrations").mkdir()
    step = tmp_path / f"migrations/{formats.FORMAT + 1}.sql"
    step.write_text("UPDATE history.forgotten SET digest = upper(digest)")
    with monkeypatch.context() as later:
        later.setattr(formats, "SQL", tmp_path)
        later.setattr(formats, "FORMAT", formats.FORMAT + 1)
        with locked(project.project, 0):
            Draft(project.project).publish()
        assert list(project.table("forgotten").digest) == ["OLD"]
    with pytest.raises(TripmillError, match="later tripmill"):
        project.table("forgotten")
