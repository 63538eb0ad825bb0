-- A reviewer's verdict on a trip, from the file that `detours.verdicts` names.
CREATE TABLE verdicts (
    subject VARCHAR NOT NULL,  -- The vehicle.
    trip_id VARCHAR NOT NULL,  -- The trip.
    verdict VARCHAR NOT NULL,  -- `detour`, `honest` or `unsure`.
    note VARCHAR               -- The reviewer's words.
);
