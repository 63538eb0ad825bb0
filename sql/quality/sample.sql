-- About $size positions, spread evenly over the unjudged deliveries, and about $least from each at the least.
WITH quotas AS (
    SELECT delivery_id, records, greatest($least, $size // count(*) OVER ()) AS quota
    FROM unjudged
    WHERE role = 'gps'
),

-- One record in each `stride` is taken.
strides AS (
    SELECT delivery_id, greatest(records // quota, 1) AS stride FROM quotas
)

SELECT delivery_id, lat, lon
FROM kept_fixes
JOIN strides USING (delivery_id)
WHERE hash(line) % stride::UBIGINT = 0 AND problem IS NULL AND lat IS NOT NULL
    AND delivery_id >= (SELECT min(delivery_id) FROM strides);  -- lets DuckDB pass over older deliveries
