-- The passages of some `hours` of the week. A number stands in for each vehicle, being quicker to count.
SELECT hash(subject) AS subject, name, direction, hour_of_week, speed_mps
FROM road_passages
SEMI JOIN hours USING (hour_of_week);
