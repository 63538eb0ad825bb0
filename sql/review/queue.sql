-- The unreviewed rides of the same kind as the ride $trip, and of the vehicle $within if one is given: how many there
-- are, and which comes next. After the last of them comes the first.
WITH
this_ride AS (
    SELECT detour_score, driven_m, trip_id, if(reason = 'multi_stop', reason, 'detour') AS kind
    FROM anomalies
    WHERE trip_id = $trip
),
waiting AS (
    SELECT other.trip_id, (-coalesce(other.detour_score, 0), -other.driven_m, other.trip_id) AS place
    FROM anomalies AS other, this_ride
    WHERE other.reason = this_ride.kind
        AND other.verdict IS NULL
        AND other.trip_id <> $trip
        AND coalesce(other.subject = $within, true)
)
SELECT
    kind,
    (SELECT count(*) FROM waiting) AS waiting,
    (
        SELECT waiting.trip_id
        FROM waiting
        ORDER BY place < (-coalesce(this_ride.detour_score, 0), -this_ride.driven_m, this_ride.trip_id), place
        LIMIT 1
    ) AS next_trip_id
FROM this_ride
