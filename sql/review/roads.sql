-- The speeds of named roads on a $weekday, from 0 for Monday, and in an $hour. Either may be `any`.
FROM road_speeds
WHERE $weekday IN ('any', (hour_of_week // 24)::VARCHAR)
    AND $hour IN ('any', (hour_of_week % 24)::VARCHAR)
    AND passages >= $least::INTEGER
