-- In format 1 the table `verdicts` did not yet add its columns to `anomalies`, so its runs are exported without them.
INSERT INTO history.added_columns
VALUES ('anomalies', 'verdict', getvariable('first_run')), ('anomalies', 'note', getvariable('first_run'));
