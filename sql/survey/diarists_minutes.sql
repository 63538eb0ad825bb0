-- The minutes in which each `touched` person who keeps a diary has a fix.
SELECT subject, to_timestamp(epoch(time) + 60 * minute) AS time
FROM diarist_slots
SEMI JOIN touched USING (subject)
JOIN range(5) AS minutes_of_slot(minute) ON minutes & (1 << minute) != 0;
