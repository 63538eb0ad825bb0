-- About $size positions, spread evenly over the unjudged deliveries, and about $least from each at the least.
WITH strides AS (
    SELECT delivery_id, greatest(records // greatest($least, $size // count(*) OVER ()), 1) AS stride
    FROM unjudged
    WHERE role = 'gps'
)

SELECT delivery_id, lat, lon
FROM kept_fixes
JOIN strides USING (delivery_id)
WHERE hash(line) % stride::UBIGINT = 0 AND problem IS NULL AND lat IS NOT NULL;
