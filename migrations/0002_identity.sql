CREATE TABLE linking (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    model       jsonb,
    -- How far the monthly pass has come; NULL when none is under way.
    pass_home   text,
    pass_farmer text
);
INSERT INTO linking DEFAULT VALUES;

CREATE TABLE merges (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    survivor   text COLLATE "C" NOT NULL,
    absorbed   text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    created_by text NOT NULL,
    undone_at  timestamptz,
    -- What an undo needs: the records that moved, and which loads came after.
    sources    smallint[] NOT NULL,
    record_ids text[] NOT NULL,
    last_load  integer NOT NULL
);
CREATE INDEX ON merges (survivor);
CREATE INDEX ON merges (absorbed);

-- Each absorbed id, with the farmer at the end of its chain of merges.
CREATE TABLE redirects (
    farmer   text COLLATE "C" PRIMARY KEY,
    survivor text COLLATE "C" NOT NULL
);
CREATE INDEX ON redirects (survivor);

-- Pairs that a reviewer has found to be two people, each in both directions.
CREATE TABLE separations (
    farmer        text COLLATE "C",
    other         text COLLATE "C",
    -- Set when the pair was inherited from an absorbed farmer.
    through_merge bigint REFERENCES merges,
    PRIMARY KEY (farmer, other)
);

CREATE TABLE reviews (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    first      text COLLATE "C" NOT NULL,
    second     text COLLATE "C" NOT NULL,
    status     text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'merged', 'rejected', 'superseded')),
    verdict    jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    decided_by text
);
CREATE UNIQUE INDEX ON reviews (first, second) WHERE status = 'pending';
CREATE INDEX ON reviews (second) WHERE status = 'pending';

-- Each time that records moved between farmers, and so may have changed whom an id stands for.
CREATE TABLE identity_changes (
    id        bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    farmer    text COLLATE "C" NOT NULL,
    -- Set when the farmer gained records: whose they had been.
    took_from text COLLATE "C",
    at        timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX ON identity_changes (farmer);

-- Farmers whom a person has vouched for, as by reviewing or consenting. Only a reviewer merges them.
CREATE TABLE vouched_for (
    farmer      text COLLATE "C" PRIMARY KEY,
    -- If so, their links are not taken back either.
    by_reviewer boolean NOT NULL
);

CREATE FUNCTION current_farmer(id text) RETURNS text LANGUAGE sql STABLE
    RETURN coalesce((SELECT survivor FROM redirects WHERE farmer = id), id);

-- Whether two versions of a record share none of their keys, or none of several numbers each.
CREATE FUNCTION are_strangers(new integer[], old integer[]) RETURNS boolean LANGUAGE sql IMMUTABLE STRICT
BEGIN ATOMIC
    SELECT NOT new && old
        OR (count(*) FILTER (WHERE key = ANY (new)) > 1 AND count(*) FILTER (WHERE key = ANY (old)) > 1
            AND count(*) = count(DISTINCT key))
    FROM unnest(new || old) AS key WHERE key >= 0;
END;

-- The farmers who have each key, or NULL if more than `most` records have it. The planner cannot
-- tell how rare a key is, and with a LIMIT it would gamble on reading the whole table.
CREATE FUNCTION farmers_by_key(wanted integer[], limits integer[]) RETURNS TABLE (key integer, farmers text[])
    LANGUAGE sql STABLE SET enable_seqscan = off
BEGIN ATOMIC
    SELECT key, CASE WHEN cardinality(found) <= most THEN found END
    FROM unnest(wanted, limits) AS asked (key, most),
         LATERAL (SELECT ARRAY (SELECT farmer FROM records WHERE keys @> ARRAY[key] LIMIT most + 1) OFFSET 0) AS held (found);
END;
