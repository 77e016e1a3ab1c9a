CREATE TABLE tone (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- NULL stands for the shipped list.
    expressions json,
    classifier  json,
    assessment  json,
    -- Rises with each change to the list or the labels. The worker then trains, and scores every report again.
    revision    bigint NOT NULL DEFAULT 0,
    trained     bigint NOT NULL DEFAULT 0
);
INSERT INTO tone DEFAULT VALUES;

CREATE TABLE reports (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    office     text NOT NULL,
    place      text NOT NULL REFERENCES places,
    -- For a source department: the source whose trust stands beside the tone.
    source     text REFERENCES sources (name),
    dated      date NOT NULL,
    body       text NOT NULL,
    tone       double precision NOT NULL,
    -- The training that the tone was scored under.
    scored     bigint NOT NULL,
    created_by text NOT NULL
);
CREATE UNIQUE INDEX ON reports (place, office, dated, md5(body));

CREATE TABLE sentences (
    id     bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    report bigint NOT NULL REFERENCES reports ON DELETE CASCADE,
    text   text NOT NULL,
    label  text
);
CREATE UNIQUE INDEX ON sentences (md5(text));
