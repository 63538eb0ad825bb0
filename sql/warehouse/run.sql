-- The record of one run.
FROM runs WHERE run_id = $run;
