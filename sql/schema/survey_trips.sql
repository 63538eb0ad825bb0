-- The trip file: a counted trip of a valid day. Every total of the survey is a sum over these rows.
CREATE TABLE survey_trips (
    subject VARCHAR NOT NULL,            -- The person.
    day DATE NOT NULL,                   -- The travel day on which the trip began, as in `days`.
    day_type VARCHAR NOT NULL,           -- `weekday` or `weekend`, by that day.
    trip_id VARCHAR NOT NULL,            -- The trip, as in `trips` and `legs`.
    trip_number INTEGER NOT NULL,        -- Its place among the day's rows, from 1.
    weight DOUBLE NOT NULL,              -- The weight of its day: the person's weight over their number of valid days.
    scope VARCHAR NOT NULL,              -- `everyday`, or `long_distance` for flights and trips marked so.
    status VARCHAR NOT NULL,             -- As in `trips`. An end that was not seen has no purpose and no zone.
    started_at TIMESTAMPTZ NOT NULL,     -- The departure.
    finished_at TIMESTAMPTZ NOT NULL,    -- The arrival.
    local_start VARCHAR NOT NULL,        -- The departure by the clock at the origin, such as `2024-05-06 07:48:10`.
    local_finish VARCHAR NOT NULL,       -- The arrival by the clock at the destination.
    hour INTEGER NOT NULL,               -- The local hour of departure, from 0 to 23.
    period VARCHAR NOT NULL,             -- The period of `flows` that holds that hour, such as `07-10`.
    duration_s DOUBLE NOT NULL,          -- From departure to arrival, with any waits.
    distance_m DOUBLE NOT NULL,          -- Its length.
    legs INTEGER NOT NULL,               -- How many legs it has.
    main_mode VARCHAR,                   -- The mode that stands for the trip, by the rule in `modes.main_mode`.
    access_mode VARCHAR,                 -- The mode with the most distance before the main mode's first leg, if any.
    egress_mode VARCHAR,                 -- The mode with the most distance after the main mode's last leg, if any.
    co2_g DOUBLE,                        -- Each leg's length times the factor of its mode. Null if a mode has no factor.
    origin_purpose VARCHAR,              -- The purpose of the stop that it left, where known.
    origin_purpose_source VARCHAR,       -- Where that came from, as in `stops.purpose_source`.
    destination_purpose VARCHAR,         -- The purpose of the stop that it reached, where known.
    destination_purpose_source VARCHAR,  -- Where that came from.
    origin_zone VARCHAR,                 -- The zone of `pois.zones` in which it began, or without zones the `poi_id`. Empty for anywhere else.
    destination_zone VARCHAR,            -- The same, for where it ended.
    origin_lat DOUBLE NOT NULL,          -- Degrees north of where it began, or was first seen.
    origin_lon DOUBLE NOT NULL,          -- Degrees east of the same.
    destination_lat DOUBLE NOT NULL,     -- Degrees north of where it ended, or was last seen.
    destination_lon DOUBLE NOT NULL,     -- Degrees east of the same.
    tour_id VARCHAR                      -- The tour that it is part of, if any.
);
