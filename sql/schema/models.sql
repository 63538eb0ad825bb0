-- A trained model, frozen until it is refitted.
CREATE TABLE models (
    name VARCHAR NOT NULL,          -- What it models.
    version VARCHAR NOT NULL,       -- A digest of its content.
    training_size DOUBLE NOT NULL,  -- How much data it was fitted to. A quarter more, or a fifth less, brings a refit.
    lineage VARCHAR NOT NULL,       -- A digest of the settings and stage versions behind its training data.
    content VARCHAR NOT NULL        -- The model, as JSON.
);
