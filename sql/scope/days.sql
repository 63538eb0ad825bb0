-- The local days whose fixes changed, each with a window that holds it in any time zone.
SELECT DISTINCT subject, day, day::TIMESTAMPTZ - INTERVAL 15 HOUR AS since, day::TIMESTAMPTZ + INTERVAL 37 HOUR AS until
FROM (SELECT DISTINCT subject, day FROM changed_fixes)
