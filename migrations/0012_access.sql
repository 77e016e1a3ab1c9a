-- NULL leaves a key with the usual rate of its role.
ALTER TABLE api_keys ADD requests_per_minute integer;

-- People are now counted as well as partners.
DROP TABLE request_counts;
CREATE UNLOGGED TABLE request_counts (
    principal text PRIMARY KEY,
    minute    timestamptz NOT NULL,
    requests  integer NOT NULL
);

-- Whom each download held, a page at a time. A download's pages are in order of farmer. Format 1 did not
-- note this, so its downloads have no number, and may have held anyone.
CREATE SEQUENCE download_numbers;
ALTER TABLE audit ADD download bigint;
CREATE TABLE download_pages (
    download    bigint,
    last_farmer text COLLATE "C",
    farmers     text[] NOT NULL,
    PRIMARY KEY (download, last_farmer)
);

-- Steps of an upgrade that need the secret key, and so are left to the service. A new database needs none.
CREATE TABLE pending_upgrades (
    step text PRIMARY KEY
);
INSERT INTO pending_upgrades
SELECT unnest(ARRAY['anchor linked records', 'return misplaced records', 'seal stray numbers'])
FROM state WHERE wrapped_key IS NOT NULL;

-- What partners are sent may change in those steps, so their feeds must look again.
UPDATE agreements SET feed_revision = NULL;
