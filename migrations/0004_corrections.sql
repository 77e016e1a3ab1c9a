-- Each thing that a person has said about one of a farmer's values, and what became of it.
CREATE TABLE corrections (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    -- The id that it was made under, and the farmer whom that id stands for after any merges.
    made_for   text COLLATE "C" NOT NULL,
    farmer     text COLLATE "C" NOT NULL,
    field      smallint NOT NULL,
    action     text NOT NULL,
    status     text NOT NULL CHECK (status IN ('pending', 'applied', 'rejected', 'reverted', 'lapsed')),
    -- Whether the field is one whose changes need a second person.
    guarded    boolean NOT NULL,
    -- What golden records read. A reversion has the ruling that it takes back.
    ruling     json NOT NULL,
    reverts    bigint REFERENCES corrections,
    -- The hash by which look-ups find a corrected number.
    key        integer,
    -- The served value before and after, masked where it is secret.
    before     jsonb,
    after      jsonb,
    evidence   text NOT NULL,
    survey     bigint REFERENCES surveys,
    made_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    made_by    text NOT NULL,
    -- Tells one person from another, whichever key or sign-in they use.
    person     text NOT NULL,
    decided_at timestamptz,
    decided_by text,
    reason     text
);
CREATE INDEX ON corrections (farmer);
CREATE INDEX ON corrections (key) WHERE key IS NOT NULL;
CREATE INDEX ON corrections (id) WHERE status = 'pending';

-- The rulings in force, shaped as records of source -1, so that one statement fetches both.
CREATE VIEW rulings AS
SELECT farmer, -1::smallint AS source, id::text COLLATE "C" AS record_id, made_at::date AS arrived,
       convert_to(ruling::text, 'UTF8') AS cells
FROM corrections WHERE status = 'applied' AND reverts IS NULL;
