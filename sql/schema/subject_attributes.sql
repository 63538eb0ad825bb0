-- One value that the file of subjects, or a ship's own reports, give for a subject. Each name is also a column of `subjects`.
CREATE TABLE subject_attributes (
    subject VARCHAR NOT NULL,   -- The person, vehicle or ship.
    name VARCHAR NOT NULL,      -- The column, in lower case with underscores.
    position INTEGER NOT NULL,  -- Its place among these columns.
    type VARCHAR NOT NULL,      -- `BIGINT` or `DOUBLE` if all the column's values are such numbers, else `VARCHAR`.
    value VARCHAR NOT NULL      -- The value as text.
);
