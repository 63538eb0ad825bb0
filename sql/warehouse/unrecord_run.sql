-- A run that fails while publishing has entered itself already, as published.
DELETE FROM history.runs WHERE run_id = $run
