-- Divide the windows into runs of subjects that hold about $size records each.
CREATE TEMP TABLE batches AS
SELECT *, (sum(records) OVER (ORDER BY subject) - records) // $size AS number FROM windows;

SELECT number, min(subject) AS first, max(subject) AS last
FROM batches
GROUP BY number
ORDER BY number;
