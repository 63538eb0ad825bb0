-- One round of hiding positions. Hiding some leaves fewer subjects in their cells, so rounds follow until none is hidden.

CREATE OR REPLACE TEMP TABLE newly_hidden AS
-- The subjects who have a cell in a role that too few share: as a home, say, or for a night, or as a trip's origin.
WITH exposed AS (
    SELECT subject, cell_lat, cell_lon
    FROM (SELECT DISTINCT subject, role, cell_lat, cell_lon FROM shown_positions)
    QUALIFY NOT are_enough(count(*) OVER (PARTITION BY role, cell_lat, cell_lon))
)
-- Such a subject is hidden in that cell in every role, since the tables can be joined.
SELECT subject, lat, lon
FROM shown_positions SEMI JOIN exposed USING (subject, cell_lat, cell_lon)
UNION
SELECT subject, lat, lon
FROM telltale_positions
SEMI JOIN (SELECT subject, lat AS other_lat, lon AS other_lon FROM hidden_positions) USING (subject, other_lat, other_lon)
ANTI JOIN hidden_positions USING (subject, lat, lon);

INSERT INTO hidden_positions FROM newly_hidden;

SELECT count(*) AS newly_hidden FROM newly_hidden;
