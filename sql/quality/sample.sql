-- About $size positions, spread evenly over the arrivals and along each, and at least $least from each if it has them.
WITH strides AS (
    SELECT delivery_id, greatest(records // greatest($least, $size // count(*) OVER ()), 1) AS stride
    FROM arrivals
    WHERE role = 'gps'
)

SELECT delivery_id, lat, lon
FROM new_raw_fixes
JOIN strides USING (delivery_id)
WHERE hash(line) % stride::UBIGINT = 0 AND problem IS NULL AND NOT (lat = 0 AND lon = 0);
