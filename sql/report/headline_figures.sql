-- The totals that a reader asks for first, each with its label.
VALUES
    ('Subjects', (SELECT count(*) FROM subjects)),
    ('Fixes', (SELECT sum(fixes)::BIGINT FROM subjects)),
    ('Valid days', (SELECT count(*) FROM days WHERE is_valid)),
    ('Stops', (SELECT count(*) FROM stops)),
    ('Trips', (SELECT count(*) FROM trips)),
    ('Places', (SELECT count(*) FROM pois)),
    ('Port calls', (SELECT count(*) FROM calls)),
    ('Voyages', (SELECT count(*) FROM voyages)),
    ('Detour cases', (SELECT count(*) FROM anomalies WHERE is_detour))
