-- How many legs of the diaries name the mode of some tracked travel.
SELECT count(*) AS labels
FROM diary
WHERE mode IS NOT NULL AND EXISTS (
    FROM trips
    WHERE trips.subject = diary.subject AND trips.started_at < diary.finished_at AND trips.finished_at > diary.started_at
)
