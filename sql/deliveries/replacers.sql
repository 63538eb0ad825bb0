-- The accepted deliveries that may replace records which stand now: those accepted in this run, those of a file whose
-- records have just been restored, or else $all.
CREATE TEMP TABLE replacers AS
SELECT delivery_id AS replacer_id, file, revision, role
FROM (FROM in_use QUALIFY revision > min(revision) OVER (PARTITION BY file))
WHERE is_accepted AND (
    $all
    OR file IN (FROM restored_files)
    OR delivery_id IN (SELECT delivery_id FROM history.admissions WHERE added_run = $run)
);

-- The deliveries that each of them follows.
CREATE TEMP TABLE predecessors AS
SELECT in_use.delivery_id, replacer_id, replacers.revision AS replacer_revision
FROM replacers
JOIN in_use ON in_use.file = replacers.file AND in_use.revision < replacers.revision;

-- The records that they restate. replaced_fixes.sql fills it.
CREATE TEMP TABLE replaced_fixes (delivery_id BIGINT, line BIGINT, replaced_by BIGINT);

SELECT count(*) AS replacers FROM replacers;
