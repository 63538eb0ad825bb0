-- The pairs of a reported and an inferred mode that enough diarists have.

CREATE TEMP TABLE shown_confusions AS
WITH reported_legs AS (
    SELECT row_number() OVER () AS reported_leg, subject, started_at, finished_at, mode AS diary_mode
    FROM diary
    WHERE kind = 'leg' AND mode IS NOT NULL
),
compared_legs AS (
    FROM legs ANTI JOIN (FROM scoped_trips WHERE day_status = 'excluded') USING (trip_id)
),
-- The time that each reported leg shares with each inferred mode.
shared AS (
    SELECT
        reported_leg, reported.subject, diary_mode, inferred_mode,
        sum(epoch(least(reported.finished_at, tracked.finished_at) - greatest(reported.started_at, tracked.started_at))) AS shared_s
    FROM reported_legs AS reported
    JOIN compared_legs AS tracked
        ON tracked.subject = reported.subject
        AND tracked.started_at < reported.finished_at
        AND tracked.finished_at > reported.started_at
    GROUP BY ALL
),
-- A reported leg counts for the mode that covers most of it. In a tie it is a candidate for each.
candidates AS (
    FROM shared QUALIFY shared_s = max(shared_s) OVER (PARTITION BY reported_leg)
),
by_subject AS (
    SELECT diary_mode, inferred_mode, count(*) AS candidate_legs FROM candidates GROUP BY diary_mode, inferred_mode, subject
)
SELECT diary_mode, inferred_mode
FROM by_subject JOIN mode_confusion USING (diary_mode, inferred_mode)
GROUP BY diary_mode, inferred_mode, legs
HAVING least(legs, sum(candidate_legs)) > most_from_too_few(candidate_legs);
