-- Judge every diary record. Diaries are small beside tracks, so they are cleaned whole.
CREATE TEMP TABLE judged_diary AS
SELECT
    *,
    CASE
        WHEN quarantined THEN 'quarantined'
        WHEN problem IS NOT NULL THEN problem
        WHEN finished_at < started_at THEN 'ends_before_start'
        WHEN row_number() OVER copies > 1 THEN 'repeat'
    END AS reason
FROM (SELECT *, delivery_id IN (SELECT delivery_id FROM quarantine) AS quarantined FROM raw_diary)
WINDOW copies AS (
    PARTITION BY subject, started_at, finished_at, kind, mode, reported_mode, purpose, lat, lon, problem, quarantined
    ORDER BY file, delivery_id, line
);

CREATE TEMP VIEW fresh_diary AS
FROM judged_diary WHERE reason IS NULL;
