-- The known files that were there at the last run, those that have a path of a `found` file, or else $all.
CREATE OR REPLACE TEMP TABLE wanted_files AS
WITH paths AS (
    SELECT unnest([name, relative_path, location]) AS path FROM found
)

SELECT file FROM files WHERE $all OR is_present OR file IN (FROM paths) OR relative_path IN (FROM paths);
