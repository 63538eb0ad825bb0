-- Format 1 kept the road map among the models, which the step before has retired. The next run must know which place
-- the cached map is of, or it would download that place again.
INSERT INTO history.road_map BY NAME
SELECT
    version,
    content ->> '$.file' AS cache_file,
    (SELECT settings ->> '$.roads.place' FROM history.runs WHERE run_id = models.added_run) AS place,
    content ->> '$.figures.edges' AS edges,
    content ->> '$.figures.road_km' AS road_km,
    content ->> '$.figures.banned_turns' AS banned_turns,
    getvariable('first_run') AS added_run
FROM history.models
WHERE name = 'roads' AND retired_run = getvariable('first_run');
