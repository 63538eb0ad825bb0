-- The purpose of a stop, where it is stated or can be inferred.
-- extends stops by stop_id
CREATE TABLE stop_purposes (
    subject VARCHAR NOT NULL,  -- The person.
    stop_id VARCHAR NOT NULL,  -- The stop.
    purpose VARCHAR NOT NULL,  -- Why the person was there.
    diary_purpose VARCHAR,     -- That of the reported stay, or else of the reported trip that led here.
    purpose_source VARCHAR     -- Where `purpose` came from: `analyst`, `diary`, `anchors`, `visits` (the person's labelled stops at that place) or `map`.
);
