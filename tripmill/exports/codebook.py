"""The codebook: a table that says what each column of the other tables means."""

import pyarrow as pa

from tripmill.warehouse import Column, Table

CODEBOOK = Table(
    "codebook",
    "A column of one of the tables.",
    (
        Column("table", "VARCHAR", True, "The table."),
        Column("column", "VARCHAR", True, "The column."),
        Column("type", "VARCHAR", True, "Its type in DuckDB. Times are UTC, and other units stand in the name."),
        Column("required", "BOOLEAN", True, "Whether every row has a value."),
        Column("meaning", "VARCHAR", True, "What the column holds."),
        Column("row", "VARCHAR", True, "What one row of the table is."),
    ),
)


def codebook_of(tables: list[Table]) -> pa.Table:
    """The columns of some tables, as the schema declares them."""
    rows = [
        {
            "table": table.name,
            "column": column.name,
            "type": column.type,
            "required": column.required,
            "meaning": column.meaning,
            "row": table.meaning,
        }
        for table in tables
        for column in table.columns
    ]
    return pa.Table.from_pylist(rows)
