INSERT INTO staged_raw_fixes BY NAME SELECT * EXCLUDE (source) FROM arriving;
