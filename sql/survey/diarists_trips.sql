-- The trips whose legs may be compared with a diary.
SELECT subject, trip_id, started_at, is_added IS TRUE AS is_added FROM trips SEMI JOIN diary USING (subject);
