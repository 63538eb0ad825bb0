INSERT INTO staged_raw_diary BY NAME SELECT * EXCLUDE (source) FROM arriving;
