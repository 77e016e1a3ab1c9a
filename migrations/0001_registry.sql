-- One row of what every replica must agree on.
CREATE TABLE state (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Rises whenever the catalogue or the published run changes, so replicas reload theirs.
    revision        bigint NOT NULL DEFAULT 1,
    places_revision bigint NOT NULL DEFAULT 1,
    published_run   bigint,
    settings        jsonb NOT NULL DEFAULT '{}',
    -- The data key, encrypted under the secret key.
    wrapped_key     bytea,
    -- Scheduled runs up to this moment have been queued. A new database has missed none.
    scheduled_until timestamptz NOT NULL DEFAULT now()
);
INSERT INTO state DEFAULT VALUES;

CREATE TABLE places (
    code       text PRIMARY KEY,
    definition jsonb NOT NULL
);

CREATE TABLE fields (
    id         smallint PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    definition jsonb NOT NULL
);

CREATE TABLE sources (
    id         smallint PRIMARY KEY,
    name       text NOT NULL UNIQUE,
    definition jsonb NOT NULL,
    -- Which column each position of a packed record holds. Positions are never reused.
    slots      jsonb NOT NULL,
    records    bigint NOT NULL DEFAULT 0
);

CREATE TABLE loads (
    id         integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    source     smallint NOT NULL REFERENCES sources,
    status     text NOT NULL CHECK (status IN ('applied', 'dry_run', 'refused', 'rolled_back')),
    created_at timestamptz NOT NULL DEFAULT now(),
    created_by text NOT NULL,
    -- The export's date: as its sender gave it, or else that of its newest row.
    dated      date,
    report     jsonb NOT NULL DEFAULT '{}',
    problems   jsonb NOT NULL DEFAULT '[]'
);
CREATE INDEX ON loads (source, id);

-- The current version of each source record. It has no foreign keys, which would double a load's time.
CREATE TABLE records (
    load      integer NOT NULL,
    arrived   date NOT NULL,
    observed  date,
    source    smallint NOT NULL,
    record_id text COLLATE "C" NOT NULL,
    farmer    text COLLATE "C" NOT NULL,
    -- The farmer id that the source gave, which a merge or a split may have overruled.
    given     text COLLATE "C",
    -- The mapped cells as the source wrote them, packed. Secret numbers are replaced by tokens.
    cells     bytea NOT NULL,
    -- Hashes of its place and its numbers, by which look-ups and linking find it.
    keys      integer[],
    PRIMARY KEY (source, record_id)
);
CREATE INDEX records_by_farmer ON records (farmer);
CREATE INDEX records_by_key ON records USING gin (keys) WHERE keys IS NOT NULL;

-- Every look-up reads the index's list of pending keys from end to end, so a bulk load empties it.
CREATE FUNCTION settle_keys() RETURNS bigint LANGUAGE sql SECURITY DEFINER SET search_path FROM CURRENT
    RETURN gin_clean_pending_list('records_by_key');

-- Versions that a later load replaced or retired.
CREATE TABLE record_history (
    LIKE records,
    ended_by integer NOT NULL,
    retired  boolean NOT NULL,
    PRIMARY KEY (source, record_id, ended_by)
);

-- Aadhaar and account numbers, and unreadable cells that may be either, encrypted.
CREATE TABLE vault (
    token      uuid PRIMARY KEY,
    ciphertext bytea NOT NULL
);

-- Admins' rulings on which sources copy which.
CREATE TABLE lineage (
    copier   text NOT NULL REFERENCES sources (name),
    original text NOT NULL REFERENCES sources (name),
    copies   boolean NOT NULL,
    PRIMARY KEY (copier, original)
);

CREATE TABLE runs (
    id           bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    method       jsonb NOT NULL,
    status       text NOT NULL DEFAULT 'queued' CHECK (status IN ('queued', 'running', 'published', 'failed')),
    requested_by text NOT NULL,
    republishes  bigint REFERENCES runs,
    created_at   timestamptz NOT NULL DEFAULT now(),
    started_at   timestamptz,
    finished_at  timestamptz,
    attempts     integer NOT NULL DEFAULT 0,
    stage        text,
    progress     double precision NOT NULL DEFAULT 0,
    error        text,
    model        json,
    -- Plain TruthFinder fitted to the same sample, for comparison.
    baseline     json,
    report       json,
    histograms   json
);

-- One summary per farmer under the published run. Each run builds a new table and swaps it in.
CREATE TABLE profiles (
    farmer         text COLLATE "C" NOT NULL,
    -- Place codes from the district down, as 344/3276/…/; empty when the village is unknown.
    home           text COLLATE "C" NOT NULL,
    confidence     real NOT NULL,
    flagged        boolean NOT NULL,
    flagged_fields smallint[] NOT NULL,
    -- The weighted doubt in the flagged values that notices cover, and the language of an SMS if one can be sent.
    urgency        real NOT NULL,
    sms_language   text
);
CREATE UNIQUE INDEX profiles_by_farmer ON profiles (farmer);
CREATE INDEX profiles_by_home ON profiles (home, farmer);

-- Farmers whose summaries are out of date. NULL stands for all of them.
CREATE TABLE stale_profiles (
    id      bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    farmers text[],
    size    integer GENERATED ALWAYS AS (cardinality(farmers)) STORED
);

-- Marks live for moments, so compressing them is wasted work.
ALTER TABLE stale_profiles ALTER farmers SET STORAGE EXTERNAL;

CREATE TABLE api_keys (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    hash       bytea NOT NULL UNIQUE,
    name       text NOT NULL,
    role       text NOT NULL,
    source     text REFERENCES sources (name),
    places     text[],
    -- The key that this one descends from by rotation. Both have one holder.
    first_key  bigint,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

CREATE TABLE audit (
    id     bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    seal   bigint NOT NULL,
    at     timestamptz NOT NULL,
    actor  text NOT NULL,
    action text NOT NULL,
    farmer text COLLATE "C",
    detail text
);
CREATE INDEX ON audit (farmer, id) WHERE farmer IS NOT NULL;
CREATE INDEX ON audit (id) WHERE action = 'download';
CREATE INDEX ON audit (seal);

CREATE TABLE audit_seals (
    number    bigint PRIMARY KEY,
    at        timestamptz NOT NULL,
    digest    bytea NOT NULL,
    signature bytea NOT NULL
);

-- Requests that came with an Idempotency-Key. The status is NULL until one is answered.
CREATE TABLE attempts (
    key     bytea PRIMARY KEY,
    request bytea NOT NULL,
    at      timestamptz NOT NULL DEFAULT now(),
    status  smallint,
    answer  json
);
CREATE INDEX ON attempts (at);

CREATE TABLE surveys (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    run        bigint NOT NULL REFERENCES runs,
    created_at timestamptz NOT NULL DEFAULT now(),
    created_by text NOT NULL,
    -- Each field's definition at the draw, by name.
    fields     jsonb NOT NULL,
    -- Kept from when it was last worked out until the next answer comes.
    report     json
);

CREATE TABLE survey_farmers (
    survey  bigint NOT NULL REFERENCES surveys,
    farmer  text COLLATE "C" NOT NULL,
    home    text COLLATE "C" NOT NULL,
    stratum integer NOT NULL,
    -- How many farmers this one stands for.
    weight  double precision NOT NULL,
    name    text NOT NULL,
    mobile  text NOT NULL,
    PRIMARY KEY (survey, farmer)
);

CREATE TABLE survey_questions (
    survey              bigint NOT NULL,
    farmer              text COLLATE "C" NOT NULL,
    field               text COLLATE "C" NOT NULL,
    shown               text NOT NULL,
    value               jsonb NOT NULL,
    -- Both as they stood at the draw, before any model could learn the answer.
    confidence          double precision NOT NULL,
    baseline_confidence double precision NOT NULL,
    outcome             text CHECK (outcome IN ('right', 'wrong', 'not_reached')),
    true_value          jsonb,
    answered_on         date,
    PRIMARY KEY (survey, farmer, field)
);
