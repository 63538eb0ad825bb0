-- The edges that have a name.
SELECT name, geometry FROM edges WHERE name IS NOT NULL
