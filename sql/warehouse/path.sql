-- The file that is open.
SELECT path FROM duckdb_databases() WHERE database_name = current_database();
