-- How often a reported mode met an inferred one. This is agreement, not accuracy: the model may have learned from these diaries.
CREATE TABLE mode_confusion (
    diary_mode VARCHAR NOT NULL,     -- The mode of a reported leg.
    inferred_mode VARCHAR NOT NULL,  -- The mode inferred for most of that leg, before any correction.
    legs INTEGER NOT NULL            -- The reported legs.
);
