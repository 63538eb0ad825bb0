-- A file may turn out to be unreadable after some of its records have been staged.
DELETE FROM staged_raw_fixes WHERE delivery_id IN (SELECT unnest($void::BIGINT[]));
DELETE FROM staged_raw_diary WHERE delivery_id IN (SELECT unnest($void::BIGINT[]));
