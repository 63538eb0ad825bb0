-- For each optional column, whether any record has a value. The others need not be fetched.
SELECT count(COLUMNS('^(trip|occupied|accuracy_m|speed_mps|driver|nav_status|visit_started_at|hdop|satellites)$')) > 0 FROM recent_records;
