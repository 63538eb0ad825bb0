-- One person's measures of mobility. Those for a day are means over valid days. Those of places use every stop that is no transfer and not wholly on excluded days.
CREATE TABLE mobility (
    subject VARCHAR NOT NULL,           -- The person.
    valid_days INTEGER NOT NULL,        -- Their valid days.
    trips_per_day DOUBLE,               -- Their everyday trips.
    distance_m_per_day DOUBLE,          -- The length of those trips.
    travel_s_per_day DOUBLE,            -- Their duration.
    co2_g_per_day DOUBLE,               -- Their emissions, where known.
    home_s_per_day DOUBLE,              -- The time in stops at home. Null if no home is known.
    home_share DOUBLE,                  -- That time over all tracked time, from 0 to 1.
    stops INTEGER NOT NULL,             -- The stops behind the columns that follow.
    places INTEGER NOT NULL,            -- The distinct places at which those lie.
    place_entropy DOUBLE,               -- The entropy of the stops over the places, in bits. It is low if a few places have most visits.
    radius_of_gyration_m DOUBLE,        -- The root mean square distance of the stops from their centre.
    timed_radius_of_gyration_m DOUBLE,  -- The same, with each stop weighted by its duration.
    farthest_from_home_m DOUBLE         -- In a straight line, to the farthest stop.
);
