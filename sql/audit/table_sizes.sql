-- The rows stored in each table, retired ones included.
SELECT table_name, estimated_size FROM duckdb_tables() WHERE database_name = 'warehouse' AND schema_name = 'history'
