-- One round of hiding more lengths. The survey's totals give the distance by each mode, and that less the shown legs
-- is the sum of the hidden ones. Where too few people stand behind that sum, all trips by the mode lose their lengths.
-- Those trips have legs by other modes too, so rounds follow until no more is hidden.

CREATE OR REPLACE TEMP TABLE newly_hidden AS
WITH exposed_modes AS (
    SELECT scope, mode
    FROM counted_uses
    SEMI JOIN shown_shares USING (scope, mode)
    SEMI JOIN hidden_lengths USING (trip_id)
    WHERE unit = 'legs'
    GROUP BY scope, mode
    HAVING NOT are_enough(count(DISTINCT subject))
)
SELECT DISTINCT trip_id
FROM counted_uses
SEMI JOIN exposed_modes USING (scope, mode)
ANTI JOIN hidden_lengths USING (trip_id);

INSERT INTO hidden_lengths FROM newly_hidden;

SELECT count(*) AS newly_hidden FROM newly_hidden;
