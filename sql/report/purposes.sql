-- The weighted share of everyday trips by the purpose at their destination, for the $most commonest. Null is unknown.
SELECT
    destination_purpose AS purpose,
    sum(weight) / sum(sum(weight)) OVER () AS share,
    coalesce(sum(weight) FILTER (destination_purpose_source IN ('analyst', 'diary')), 0) / sum(weight) AS stated_share
FROM survey_trips
WHERE scope = 'everyday' AND weight > 0
GROUP BY destination_purpose
ORDER BY share DESC, purpose
LIMIT $most
