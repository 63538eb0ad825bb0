-- For each subject in `touched`, from the stored rows in `timeline`:
--   left_start, left_end    the seam before the touched window: the nearest row that is over a margin away from it;
--   right_start, right_end  the seam after it;
--   since, until            the window to read, which holds each seam, one more row past it, and a margin beyond.
-- Where a side has no seam, or nothing past it, the window runs to the end of the subject's history.
-- The margin was set by judgement. A seam that the change does reach comes out otherwise, and the subject is redone.
WITH margin AS (SELECT INTERVAL 1 HOUR AS margin),
near AS (
    SELECT
        subject,
        max(started_at) FILTER (finished_at < since - margin) AS left_start,
        max(finished_at) FILTER (finished_at < since - margin) AS left_end,
        min(started_at) FILTER (started_at > until + margin) AS right_start,
        min(finished_at) FILTER (started_at > until + margin) AS right_end
    FROM touched LEFT JOIN timeline USING (subject) CROSS JOIN margin
    GROUP BY subject
)
SELECT
    subject, left_start, left_end, right_start, right_end,
    coalesce(max(started_at - margin) FILTER (started_at < left_start), $earliest) AS since,
    coalesce(min(finished_at + margin) FILTER (finished_at > right_end), $latest) AS until
FROM near LEFT JOIN timeline USING (subject) CROSS JOIN margin
GROUP BY subject, left_start, left_end, right_start, right_end
