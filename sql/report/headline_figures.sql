-- The totals that a reader asks for first, each with its label.
VALUES
    ('Subjects', (SELECT count(*) FROM subjects)),
    ('Fixes', (SELECT sum(fixes)::BIGINT FROM subjects)),
    ('Valid days', (SELECT count(*) FROM days WHERE is_valid)),
    ('Stops', (SELECT count(*) FROM history.stops WHERE retired_run IS NULL)),
    ('Trips', (SELECT count(*) FROM history.trips WHERE retired_run IS NULL)),
    ('Places', (SELECT count(*) FROM pois)),
    ('Port calls', (SELECT count(*) FROM calls)),
    ('Voyages', (SELECT count(*) FROM voyages)),
    ('Detour cases', (SELECT count(*) FROM history.anomalies WHERE retired_run IS NULL AND is_detour))
