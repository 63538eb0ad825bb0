-- The verdicts `given` on trips that exist.
SELECT subject, trip_id, verdict, note FROM given JOIN anomalies USING (trip_id);
