-- The records of one batch, whose subjects run from $first to $last. $given lists the optional columns to fetch.
-- The last three conditions follow from the first two, and let DuckDB pass over the other records unread.
SELECT
    subject_number,
    time,
    COLUMNS(lambda name: name IN ('lat', 'lon', 'delivery_id', 'line') OR list_contains($given, name)),
    if(delivery_id IN (SELECT delivery_id FROM quarantine), 'quarantined', problem) AS problem
FROM recent_records
JOIN batches USING (subject)
WHERE number = $number AND time BETWEEN read_since AND read_until
    AND subject BETWEEN $first AND $last
    AND time >= (SELECT min(read_since) FROM batches WHERE number = $number)
    AND time <= (SELECT max(read_until) FROM batches WHERE number = $number);
