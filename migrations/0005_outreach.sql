CREATE TABLE outreach (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    settings        jsonb NOT NULL DEFAULT '{}',
    -- Why the gateway last took no messages; NULL while it does.
    gateway_trouble text
);
INSERT INTO outreach DEFAULT VALUES;

-- Extension workers and Mo Seba Kendras. Each serves everyone in its place.
CREATE TABLE contacts (
    id     bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    role   text NOT NULL CHECK (role IN ('extension_worker', 'kendra')),
    place  text COLLATE "C" NOT NULL,
    name   text NOT NULL,
    mobile text
);
CREATE INDEX ON contacts (place, role);

-- The nearest one for a home such as 344/3276/…/.
CREATE FUNCTION contact_for(home text, wanted text) RETURNS SETOF contacts LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM contacts WHERE place = ANY (string_to_array(home, '/')) AND role = wanted
    ORDER BY array_position(string_to_array(home, '/'), place) DESC, id LIMIT 1;
END;

CREATE TABLE opt_outs (
    farmer      text COLLATE "C" PRIMARY KEY,
    recorded_at timestamptz NOT NULL DEFAULT now(),
    recorded_by text NOT NULL
);

-- Under any id that has been merged into this one, too.
CREATE FUNCTION has_opted_out(id text) RETURNS boolean LANGUAGE sql STABLE
    RETURN EXISTS (SELECT FROM opt_outs WHERE farmer = ANY (ARRAY (SELECT farmer FROM redirects WHERE survivor = id) || id));

CREATE TABLE campaigns (
    id         integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    run        bigint NOT NULL UNIQUE REFERENCES runs,
    drafted_at timestamptz NOT NULL DEFAULT now(),
    limits     jsonb NOT NULL DEFAULT '{}',
    -- The paths of the released places. An empty path is the whole state.
    released   text[] NOT NULL DEFAULT '{}',
    paused     boolean NOT NULL DEFAULT false,
    -- What each segment cost when it was drafted, in rupees.
    price      double precision NOT NULL DEFAULT 0
);

CREATE TABLE notices (
    campaign  integer NOT NULL,
    urgency   real NOT NULL,
    -- The change in the profile's confidence by corrections since; NULL until there is one.
    gain      real,
    told_on   date,
    -- Of the SMS as drafted; 0 for a notice that goes straight to the extension worker.
    segments  smallint NOT NULL,
    by_sms    boolean NOT NULL,
    farmer    text COLLATE "C" NOT NULL,
    home      text COLLATE "C" NOT NULL,
    status    text NOT NULL,
    fields    smallint[] NOT NULL,
    PRIMARY KEY (campaign, farmer)
);
CREATE INDEX worklist ON notices (home, farmer) WHERE status = 'listed';

-- Every SMS that waits or has been sent: a farmer's notice, or a worker's digest.
CREATE TABLE messages (
    id       bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    campaign integer NOT NULL,
    farmer   text COLLATE "C",
    -- An extension worker's number.
    worker   text,
    status   text NOT NULL DEFAULT 'waiting'
             CHECK (status IN ('waiting', 'sending', 'sent', 'delivered', 'failed', 'dropped')),
    attempts integer NOT NULL DEFAULT 0,
    -- When to send it; or while it is sending, when to give up waiting for word of it.
    due_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON messages (due_at, id) WHERE status = 'waiting';
CREATE INDEX ON messages (due_at) WHERE status = 'sending';
CREATE UNIQUE INDEX ON messages (campaign, worker) WHERE worker IS NOT NULL;

-- Each campaign's counts by village, so that no report has to read its notices.
CREATE TABLE funnel (
    campaign  integer NOT NULL,
    home      text COLLATE "C" NOT NULL,
    flagged   bigint NOT NULL,
    notices   bigint NOT NULL,
    by_sms    bigint NOT NULL,
    segments  bigint NOT NULL,
    queued    bigint NOT NULL DEFAULT 0,
    notified  bigint NOT NULL DEFAULT 0,
    delivered bigint NOT NULL DEFAULT 0,
    corrected bigint NOT NULL DEFAULT 0,
    gain      double precision NOT NULL DEFAULT 0,
    PRIMARY KEY (campaign, home)
);

-- A trigger, so that no way of changing a notice can forget the counts.
CREATE FUNCTION count_in_funnel() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO funnel AS counts
    SELECT campaign, home, 0, 0, 0, 0, sum(sign * (status = 'queued')::int), sum(sign * (told_on IS NOT NULL)::int),
           sum(sign * (status = 'delivered')::int), sum(sign * (gain IS NOT NULL)::int), sum(sign * coalesce(gain, 0))
    FROM (SELECT *, 1 AS sign FROM after UNION ALL SELECT *, -1 FROM before) AS changes
    GROUP BY campaign, home ORDER BY campaign, home
    ON CONFLICT (campaign, home) DO UPDATE
    SET queued = counts.queued + excluded.queued, notified = counts.notified + excluded.notified,
        delivered = counts.delivered + excluded.delivered, corrected = counts.corrected + excluded.corrected,
        gain = counts.gain + excluded.gain;
    RETURN NULL;
END $$;
CREATE TRIGGER count_in_funnel AFTER UPDATE ON notices REFERENCING OLD TABLE AS before NEW TABLE AS after
    FOR EACH STATEMENT EXECUTE FUNCTION count_in_funnel();

CREATE FUNCTION today() RETURNS date LANGUAGE sql STABLE RETURN (now() AT TIME ZONE INTERVAL '05:30')::date;

-- Lets a search for one farmer's notices use the primary key.
CREATE FUNCTION all_campaigns() RETURNS integer[] LANGUAGE sql STABLE RETURN ARRAY (SELECT id FROM campaigns);
