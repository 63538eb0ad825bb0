-- The lines of the verdicts `given` on no trip.
SELECT line FROM given ANTI JOIN anomalies USING (trip_id) ORDER BY line;
