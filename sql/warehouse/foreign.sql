-- The tables and views that tripmill did not write. $tables lists those of the schema, and $own those that describe
-- the file itself.
SELECT table_name
FROM information_schema.tables
WHERE table_catalog = current_database()
  AND NOT (table_schema = 'history' AND (list_contains($own, table_name) OR list_contains($tables, table_name)))
  AND NOT (table_schema = 'main' AND table_type = 'VIEW' AND list_contains($tables, table_name))
ORDER BY ALL
