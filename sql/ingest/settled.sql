-- The `location` of each file or archive `on_disk` that the last run found at the same path with the same stamp, and
-- in which it found nothing unreadable. `settled_files` holds their names, and those of their members.
CREATE TEMP MACRO lies_in(path, outer_path) AS path = outer_path OR starts_with(path, outer_path || '/');

CREATE TEMP TABLE settled_files AS
SELECT on_disk.location, files.file
FROM on_disk
JOIN files USING (stamp)
WHERE is_present AND lies_in(files.file, on_disk.name) AND lies_in(files.relative_path, on_disk.relative_path)
QUALIFY count(problem) OVER (PARTITION BY on_disk.location) = 0;

-- The deliveries that ledger.sql has handed out.
CREATE TEMP TABLE in_ledger (delivery_id BIGINT);

SELECT DISTINCT location FROM settled_files;
