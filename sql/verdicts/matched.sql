-- The verdicts `given` on trips that exist.
CREATE TEMP VIEW fresh_verdicts AS
SELECT subject, trip_id, verdict, note FROM given JOIN anomalies USING (trip_id);
