-- Whether this run has changed or removed a label. The model may have learned from it as it was.
SELECT EXISTS (FROM history.diary WHERE retired_run = $run AND kind = 'leg') AS "any";
