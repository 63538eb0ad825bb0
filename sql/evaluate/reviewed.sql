-- The trips on which a reviewer has decided.
SELECT is_detour AS flagged, verdict = 'detour' AS confirmed
FROM verdicts JOIN anomalies USING (subject, trip_id)
WHERE verdict != 'unsure';
