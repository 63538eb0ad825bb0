-- When the last run began that did more than check the files, in seconds since 1970.
SELECT epoch(max(started_at)) AS started_s FROM runs WHERE status <> 'checked'
