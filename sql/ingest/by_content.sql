-- The known files that once had the content of a `found` file, and so may have been moved there.
CREATE OR REPLACE TEMP TABLE wanted_files AS
SELECT file FROM files SEMI JOIN found USING (checksum);
