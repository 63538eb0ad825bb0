-- What each of the survey's days may show: its weight, its midnights, and how its time was spent.

-- A person's weight is the sum of their days' weights. A rare one could give away their stratum, so the rare ones are
-- put in order, cut into groups of enough people, and given the group's mean. Too few for one group get no weight.
CREATE TEMP TABLE released_weights AS
WITH people AS (
    SELECT
        subject,
        count(*) AS weighted_days,
        format('{:.9g}', sum(weight))::DOUBLE AS person_weight,  -- without the error of the sum
        are_enough(count(*) OVER (PARTITION BY person_weight)) AS is_common
    FROM days
    WHERE weight > 0
    GROUP BY subject
),
rare AS (
    SELECT
        *,
        count(*) OVER () // getvariable('min_subjects') AS group_count,
        (row_number() OVER (ORDER BY person_weight, subject) - 1) * group_count // count(*) OVER () AS weight_group
    FROM people
    WHERE NOT is_common
)
SELECT subject, person_weight / weighted_days AS day_weight
FROM people
WHERE is_common
UNION ALL
SELECT subject, avg(person_weight) OVER (PARTITION BY weight_group) / weighted_days
FROM rare
WHERE group_count > 0;

-- A midnight in UTC tells the time zone that the person was in. These are the times of day that enough people share.
CREATE TEMP MACRO time_of_day(instant) AS (instant AT TIME ZONE 'UTC')::TIME;
CREATE TEMP TABLE common_midnights AS
SELECT time_of_day(midnight) AS midnight
FROM (SELECT subject, unnest([started_at, finished_at]) AS midnight FROM days)
GROUP BY time_of_day(midnight)
HAVING are_enough(count(DISTINCT subject));

CREATE TEMP TABLE day_figures AS
SELECT
    subject,
    day,
    if(weight > 0, day_weight, 0) AS weight,
    time_of_day(started_at) IN (FROM common_midnights) AS shows_start,
    time_of_day(finished_at) IN (FROM common_midnights) AS shows_finish,
    -- The day's travel less its shown trips would be the duration of a hidden trip.
    NOT EXISTS (
        FROM hidden_trips AS hidden
        WHERE hidden.subject = days.subject AND hidden.started_at < days.finished_at AND hidden.finished_at > days.started_at
    ) AS shows_durations
FROM days LEFT JOIN released_weights USING (subject);
