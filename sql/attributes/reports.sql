-- Each way in which a ship has described itself, with the last time that it did so.
SELECT subject, ship_name, ship_type, imo, length_m, draught_m, max(time) AS time
FROM raw_fixes
WHERE (ship_name IS NOT NULL OR ship_type IS NOT NULL OR imo IS NOT NULL OR length_m IS NOT NULL OR draught_m IS NOT NULL)
    AND delivery_id NOT IN (SELECT delivery_id FROM quarantine)
GROUP BY ALL;
