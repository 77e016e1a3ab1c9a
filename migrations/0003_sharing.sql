CREATE TABLE partners (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    name       text NOT NULL,
    contact    text,
    status     text NOT NULL DEFAULT 'applied' CHECK (status IN ('applied', 'approved', 'suspended', 'refused')),
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE agreements (
    id            bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    partner       bigint NOT NULL REFERENCES partners,
    terms         jsonb NOT NULL,
    ended_at      timestamptz,
    -- The registry's revision, and the moment, up to which the feed has noted what may have changed.
    feed_revision bigint,
    feed_noted_at timestamptz NOT NULL DEFAULT now()
);

ALTER TABLE api_keys ADD agreement bigint REFERENCES agreements, ADD expires_at timestamptz;

-- Counted here so that a limit holds across replicas. Losing the counts in a crash does no harm.
CREATE UNLOGGED TABLE request_counts (
    agreement bigint PRIMARY KEY,
    minute    timestamptz NOT NULL,
    requests  integer NOT NULL
);

CREATE TABLE consents (
    id          bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    farmer      text COLLATE "C" NOT NULL,
    agreement   bigint NOT NULL REFERENCES agreements,
    fields      text[] NOT NULL,
    valid_until timestamptz NOT NULL,
    evidence    text NOT NULL,
    -- What the farmer was told: the partner, purpose, retention and notice as they then were.
    shown       jsonb NOT NULL,
    granted_at  timestamptz NOT NULL DEFAULT now(),
    recorded_by text NOT NULL
);
CREATE INDEX ON consents (agreement, farmer);
CREATE INDEX ON consents (farmer);
-- Not by agreement too: for a new one, the planner would pick this index and sort all its consents.
CREATE INDEX ON consents (valid_until);

CREATE TABLE consent_endings (
    consent  bigint PRIMARY KEY REFERENCES consents,
    ended_at timestamptz NOT NULL DEFAULT now(),
    ended_by text NOT NULL
);

CREATE VIEW live_consents AS
SELECT * FROM consents
WHERE valid_until > now() AND (SELECT ended_at FROM consent_endings WHERE consent = id) IS NULL;

-- Until statistics cover a new agreement, the planner would rather sort all of its consents.
CREATE FUNCTION consents_after(of_agreement bigint, after text, most bigint)
    RETURNS TABLE (farmer text, id bigint) LANGUAGE sql STABLE SET enable_sort = off
BEGIN ATOMIC
    SELECT farmer, id FROM live_consents
    WHERE agreement = of_agreement AND farmer > after ORDER BY farmer LIMIT most;
END;

CREATE TABLE disclosures (
    id        bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    at        timestamptz NOT NULL DEFAULT now(),
    farmer    text COLLATE "C" NOT NULL,
    agreement bigint NOT NULL,
    actor     text NOT NULL,
    consents  bigint[] NOT NULL,
    fields    text[] NOT NULL
);
CREATE INDEX ON disclosures (farmer, id);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON consents EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON consent_endings EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON disclosures EXECUTE FUNCTION refuse_change();

-- Farmers whose shared record may have changed. A partner's next look at its feed works through them.
CREATE TABLE feed_suspects (
    agreement bigint NOT NULL,
    farmer    text COLLATE "C" NOT NULL
);
CREATE INDEX ON feed_suspects (agreement, farmer);

-- The latest change to what each partner may see of each farmer. No digest means nothing any more.
CREATE TABLE feed (
    agreement bigint,
    farmer    text COLLATE "C",
    digest    bytea,
    position  bigint NOT NULL,
    -- The latest disclosure at the time, after which a withdrawal is news again.
    disclosed bigint,
    PRIMARY KEY (agreement, farmer),
    UNIQUE (agreement, position)
);

-- Triggers, so that no present or future way of changing a farmer can forget either step.
CREATE FUNCTION end_consents() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO consent_endings (consent, ended_by)
    SELECT id, 'a move of records' FROM live_consents WHERE farmer = NEW.farmer ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER end_consents AFTER INSERT ON identity_changes FOR EACH ROW EXECUTE FUNCTION end_consents();

CREATE FUNCTION note_for_feeds() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO feed_suspects SELECT DISTINCT agreement, farmer FROM consents WHERE farmer = ANY (NEW.farmers);
    RETURN NULL;
END $$;
CREATE TRIGGER note_for_feeds AFTER INSERT ON stale_profiles FOR EACH ROW EXECUTE FUNCTION note_for_feeds();

CREATE TABLE criteria (
    name       text COLLATE "C" PRIMARY KEY,
    definition jsonb NOT NULL,
    author     text NOT NULL
);
