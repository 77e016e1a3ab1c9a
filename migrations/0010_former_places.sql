-- A stored cell that names a place keeps meaning that place. So the directory remembers what it was like
-- when each load arrived.

-- The last load before the place was added.
ALTER TABLE places ADD after_load integer NOT NULL DEFAULT 0;

CREATE TABLE former_places (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    definition jsonb NOT NULL,
    -- The last load before it was renamed or moved.
    until_load integer NOT NULL
);
