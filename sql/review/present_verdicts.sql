-- For this connection alone, put the frame `given` in the place of the published verdicts.
CREATE TEMP TABLE verdicts AS
SELECT subject::VARCHAR AS subject, trip_id::VARCHAR AS trip_id, verdict::VARCHAR AS verdict, note::VARCHAR AS note FROM given;

CREATE TEMP VIEW anomalies AS
SELECT published.* REPLACE (present.verdict AS verdict, present.note AS note)
FROM warehouse.main.anomalies AS published LEFT JOIN temp.main.verdicts AS present USING (trip_id)
