-- The stops and the trips in the `windows`, and all the stops of their subjects.
CREATE OR REPLACE TEMP VIEW wanted_stops AS
FROM stops SEMI JOIN windows ON stops.subject = windows.subject AND finished_at >= since AND started_at <= until;

CREATE OR REPLACE TEMP VIEW wanted_trips AS
FROM trips SEMI JOIN windows ON trips.subject = windows.subject AND finished_at >= since AND started_at <= until;

CREATE OR REPLACE TEMP VIEW stops_of_touched AS
FROM stops SEMI JOIN windows USING (subject);
