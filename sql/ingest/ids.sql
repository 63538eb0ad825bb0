-- The ids that are taken.
SELECT delivery_id FROM files;
