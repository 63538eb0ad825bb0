"""The public view `subjects`, which has a column for each name in `subject_attributes` besides those of its schema."""

from duckdb import ConstantExpression, DuckDBPyConnection

from tripmill.warehouse.schema import TABLES, Column

_MEANING = "From the file of subjects, or from the ship's own reports."


def attribute_columns(connection: DuckDBPyConnection, run: int | None = None) -> list[Column]:
    """The columns that the attributes gave to `subjects` after a run, or give now."""
    query = f"SELECT DISTINCT position, name, type FROM ({TABLES['subject_attributes'].select(run)}) ORDER BY position"
    return [Column(name, sql_type, False, _MEANING) for _, name, sql_type in connection.execute(query).fetchall()]


def select_subjects(connection: DuckDBPyConnection, run: int | None = None) -> str:
    """A query for `subjects` with its attributes."""
    subjects = TABLES["subjects"].select(run)
    values = [
        f'(max(value) FILTER (name = {ConstantExpression(column.name)}))::{column.type} AS "{column.name}"'
        for column in attribute_columns(connection, run)  # a name holds only letters, digits and underscores
    ]
    if not values:
        return subjects
    attributes = f"SELECT subject, {', '.join(values)} FROM ({TABLES['subject_attributes'].select(run)}) GROUP BY 1"
    return f"FROM ({subjects}) LEFT JOIN ({attributes}) USING (subject)"
