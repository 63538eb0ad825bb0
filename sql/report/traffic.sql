-- Where the fixes that one run added lie: one of a sample for each spot of about 50 m. Other nights' are not read.
SELECT unnest(min({'lat': lat, 'lon': lon}))
FROM history.fixes
WHERE added_run = $run AND rowid % ($fixes // (8 * $most) + 1) = 0
GROUP BY round(lat * 2000), round(lon * 2000)
ORDER BY hash(min(lat))
LIMIT $most
