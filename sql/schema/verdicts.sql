-- A reviewer's verdict on a trip, from the file that `detours.verdicts` names.
-- extends anomalies by trip_id
CREATE TABLE verdicts (
    subject VARCHAR NOT NULL,  -- The vehicle.
    trip_id VARCHAR NOT NULL,  -- The trip as it now stands, even if its start has moved since the verdict.
    verdict VARCHAR NOT NULL,  -- The reviewer's verdict: `detour`, `honest` or `unsure`.
    note VARCHAR               -- The reviewer's words.
);
