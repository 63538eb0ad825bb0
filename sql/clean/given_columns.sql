-- For each optional column, whether any record that will be read has a value. The others need not be fetched.
SELECT count(COLUMNS('^(trip|occupied|accuracy_m|speed_mps|hdop|satellites)$')) > 0
FROM raw_fixes
WHERE time >= (SELECT min(read_since) FROM windows);
