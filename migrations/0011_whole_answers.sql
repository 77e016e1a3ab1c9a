-- The crop years in which each farmer has a season's value, and how many farmers each year has.
ALTER TABLE profiles ADD crop_years smallint[] NOT NULL DEFAULT '{}';
CREATE TABLE crop_years (
    year    smallint PRIMARY KEY,
    farmers bigint NOT NULL
);

-- Set on a mark of all farmers when the change behind it, such as a threshold's, can alter only what is flagged.
ALTER TABLE stale_profiles ADD only_flags boolean NOT NULL DEFAULT false;
INSERT INTO stale_profiles (farmers) SELECT NULL FROM state WHERE published_run IS NOT NULL;

CREATE VIEW stale_farmers AS SELECT unnest(farmers) COLLATE "C" AS farmer FROM stale_profiles;

-- Whether so much has changed that the summaries are no guide to who lives where.
CREATE FUNCTION homes_are_unknown() RETURNS boolean LANGUAGE sql STABLE
    RETURN (SELECT published_run IS NULL FROM state)
        OR (SELECT count(*) FILTER (WHERE farmers IS NULL AND NOT only_flags) > 0 OR coalesce(sum(size), 0) > 1000000
            FROM stale_profiles);
