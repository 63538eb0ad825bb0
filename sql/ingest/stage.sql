-- Where the records of files that are read again wait, to be compared with those that are stored.
CREATE TEMP TABLE staged_raw_fixes AS FROM raw_fixes LIMIT 0;
CREATE TEMP TABLE staged_raw_diary AS FROM raw_diary LIMIT 0;
