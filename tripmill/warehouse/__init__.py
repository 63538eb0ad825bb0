"""The versioned DuckDB file. Each row records the run that added it and the run that retired it."""

from tripmill.warehouse.connection import Connection, Database, reading
from tripmill.warehouse.schema import TABLES, Column, Table
from tripmill.warehouse.versions import Rows, Writer

__all__ = ["TABLES", "Column", "Connection", "Database", "Rows", "Table", "Writer", "reading"]
