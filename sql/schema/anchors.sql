-- A person's home and workplace, each empty where the evidence is thin.
CREATE TABLE anchors (
    subject VARCHAR NOT NULL,  -- The person.
    home_lat DOUBLE,           -- Degrees north of the home.
    home_lon DOUBLE,           -- Degrees east of the home.
    home_poi_id VARCHAR,       -- The poi that it lies in, if any.
    home_days INTEGER,         -- The nights spent there; for a night worker, the days.
    home_confidence DOUBLE,    -- Those nights over one more than all nights seen, from 0 to 1.
    work_lat DOUBLE,           -- Degrees north of the workplace or school.
    work_lon DOUBLE,           -- Degrees east of the workplace or school.
    work_poi_id VARCHAR,       -- The poi that it lies in, if any.
    work_days INTEGER,         -- The weekdays spent there; for a night worker, the shifts.
    work_confidence DOUBLE     -- Those weekdays over one more than all weekdays seen, from 0 to 1.
);
