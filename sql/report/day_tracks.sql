-- The track of each wanted day: its fixes between stops, thinned evenly, and each stop's centre at both its ends.
WITH stays AS (
    SELECT place, lat, lon, stops.started_at, stops.finished_at
    FROM stops JOIN wanted USING (subject)
    WHERE stops.started_at <= wanted.finished_at AND stops.finished_at >= wanted.started_at
),
moving AS (
    SELECT place, time, own.lat, own.lon
    FROM (SELECT place, time, lat, lon FROM fixes JOIN wanted USING (subject, day)) AS own
    ANTI JOIN stays ON stays.place = own.place AND time BETWEEN started_at AND finished_at
    QUALIFY (row_number() OVER (PARTITION BY place ORDER BY time) - 1) % (count(*) OVER (PARTITION BY place) // $most + 1) = 0
),
ends AS (
    SELECT place, unnest([started_at, finished_at]) AS time, lat, lon
    FROM stays
    QUALIFY row_number() OVER (PARTITION BY place ORDER BY started_at) <= $most
)
SELECT place, epoch(time) AS time_s, lat, lon FROM (FROM moving UNION ALL FROM ends) ORDER BY ALL
