-- Every delivery, in an order that does not depend on how the table was written.
FROM files ORDER BY file, revision, delivery_id;
