"""Checks: Great Expectations suites run inside DuckDB, and the likely causes of positions that miss the map."""
