-- The local days whose fixes changed, each with a window that holds it in any time zone.
-- Zones run from UTC+14 to UTC-12, so a local day lies within -14 and +36 hours of its UTC midnight. An hour is spare.
SELECT DISTINCT subject, day, day::TIMESTAMPTZ - INTERVAL 15 HOUR AS since, day::TIMESTAMPTZ + INTERVAL 37 HOUR AS until
FROM (SELECT DISTINCT subject, day FROM changed_fixes)
