CREATE TABLE users (
    id            bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    username      text NOT NULL UNIQUE,
    name          text NOT NULL,
    role          text NOT NULL,
    places        text[],
    password_hash text NOT NULL,
    -- While an admin knows the password, the account can do nothing but change it.
    must_change   boolean NOT NULL DEFAULT true,
    created_at    timestamptz NOT NULL DEFAULT now(),
    disabled_at   timestamptz
);

CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    owner      bigint NOT NULL REFERENCES users,
    created_at timestamptz NOT NULL DEFAULT now(),
    used_at    timestamptz NOT NULL DEFAULT now()
);

-- By a keyed hash of what was typed as the username, which can be a password in the wrong box.
CREATE TABLE sign_in_attempts (
    username bytea PRIMARY KEY,
    attempts integer NOT NULL,
    since    timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE boundaries (
    place   text PRIMARY KEY REFERENCES places,
    outline jsonb NOT NULL
);

-- Sums over each village's farmers, as of the last time that every farmer was summarised.
CREATE TABLE villages (
    home        text COLLATE "C" PRIMARY KEY,
    farmers     bigint NOT NULL,
    flagged     bigint NOT NULL,
    confidence  double precision NOT NULL,
    unreachable bigint NOT NULL,
    -- Of each farmer: the share of values that sources dispute, and the day of their newest claim, from year 1.
    disputed    double precision NOT NULL,
    updated     double precision NOT NULL,
    dated       bigint NOT NULL
);
