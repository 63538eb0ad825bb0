-- The purpose of a stop, where a diary or the analyst gives one.
-- extends stops by stop_id
CREATE TABLE stop_purposes (
    subject VARCHAR NOT NULL,  -- The person.
    stop_id VARCHAR NOT NULL,  -- The stop.
    purpose VARCHAR NOT NULL,  -- The analyst's word, or else the diary's.
    diary_purpose VARCHAR      -- That of the reported stay, or else of the reported trip that led here.
);
