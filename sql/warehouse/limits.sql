-- What DuckDB may use during a run.
SET GLOBAL memory_limit = $memory;
SET GLOBAL threads = $threads;
