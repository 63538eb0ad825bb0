-- The window of each subject of a batch, in the order of `subject_number`, in seconds from 1970.
SELECT coalesce(epoch(since), '-inf') AS since_s, coalesce(epoch(until), 'inf') AS until_s
FROM batches
WHERE number = $number
ORDER BY subject_number;
