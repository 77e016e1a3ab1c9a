-- An uploaded table of villages for one outcome, with the plan that says which of its columns were read.
CREATE TABLE village_tables (
    outcome  text PRIMARY KEY,
    plan     json NOT NULL,
    villages json
);

CREATE TABLE visits (
    outcome     text NOT NULL,
    village     text NOT NULL REFERENCES places,
    found       double precision NOT NULL,
    -- How many were looked at; NULL for the whole village.
    checked     double precision,
    recorded_at timestamptz NOT NULL DEFAULT now(),
    recorded_by text NOT NULL,
    PRIMARY KEY (outcome, village)
);

CREATE TABLE rankings (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    request    json NOT NULL,
    -- The paths of the places to visit.
    area       text[] NOT NULL,
    status     text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'published', 'failed')),
    attempts   integer NOT NULL DEFAULT 0,
    error      text,
    result     json,
    created_at timestamptz NOT NULL DEFAULT now(),
    created_by text NOT NULL
);
