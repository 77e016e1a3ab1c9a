-- Each version of a record stands under an id, its anchor: the one that its source gave, unless a split or
-- the linker chose another. Its holder is the farmer whom that id stands for, after the merges that stand.

CREATE TYPE record_key AS (source smallint, record_id text COLLATE "C");

-- NULL while the anchor is the holder.
ALTER TABLE records ADD anchor text COLLATE "C";
ALTER TABLE record_history RENAME farmer TO anchor;

-- A reviewer's finding that a record is not the farmer's whom its source named, or whom it was linked to.
CREATE TABLE splits (
    source    smallint NOT NULL,
    record_id text COLLATE "C" NOT NULL,
    given     text COLLATE "C",
    -- Without a farmer id, these tell whether a later version is still of the same person.
    keys      integer[],
    anchor    text COLLATE "C" NOT NULL,
    UNIQUE NULLS NOT DISTINCT (source, record_id, given)
);

-- A farmer's id, and every id that has been merged into it.
CREATE FUNCTION ids_of(id text) RETURNS text[] LANGUAGE sql STABLE
    RETURN ARRAY (SELECT farmer FROM redirects WHERE survivor = id) || id;

CREATE FUNCTION records_of(id text) RETURNS record_key[] LANGUAGE sql STABLE
    RETURN ARRAY (SELECT (source, record_id)::record_key FROM records WHERE farmer = id ORDER BY 1);

-- Who has these records now. A retired record counts for the farmer whom it would come back to.
CREATE FUNCTION holders_of(wanted record_key[]) RETURNS text[] LANGUAGE sql STABLE
    RETURN ARRAY (
        SELECT DISTINCT holder FROM unnest(wanted) AS key, coalesce(
            (SELECT farmer FROM records WHERE source = key.source AND record_id = key.record_id),
            (SELECT current_farmer(anchor) FROM record_history WHERE source = key.source AND record_id = key.record_id
             ORDER BY ended_by DESC LIMIT 1)) AS holder
        WHERE holder IS NOT NULL);

-- Format 1 stored only holders, so the anchors are worked out from the records that each merge moved.
CREATE TEMP TABLE first_merged AS
WITH moved AS (
    SELECT id, survivor, absorbed, last_load, source, record_id COLLATE "C"
    FROM merges, unnest(sources, record_ids) AS moved (source, record_id) WHERE undone_at IS NULL)
SELECT DISTINCT ON (source, record_id, holder) source, record_id, absorbed, last_load,
       current_farmer(absorbed) COLLATE "C" AS holder
FROM moved
WHERE NOT EXISTS (
    SELECT FROM moved AS earlier
    WHERE (earlier.source, earlier.record_id, earlier.survivor) = (moved.source, moved.record_id, moved.absorbed)
      AND earlier.id < moved.id)
ORDER BY source, record_id, holder, id DESC;
CREATE INDEX ON first_merged (source, record_id);

-- An undo took a record back even if its source had named another farmer since the merge.
CREATE TEMP TABLE taken_back AS
SELECT source, record_id COLLATE "C", absorbed, last_load,
       ARRAY (SELECT coalesce(given, '') FROM record_history AS old
              WHERE (old.source, old.record_id) = (moved.source, moved.record_id COLLATE "C") AND load <= last_load) AS given_before
FROM merges, unnest(sources, record_ids) AS moved (source, record_id) WHERE undone_at IS NOT NULL;
CREATE INDEX ON taken_back (source, record_id);

-- Only a split overrules a source, and it always gives an id of the service's own making. A record that
-- format 1 left with anyone else gets its source's id as its anchor, and the service then moves it there.
CREATE FUNCTION pg_temp.anchor_of(key record_key, given text, held_by text, load integer) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN given IS NULL THEN placed
                WHEN placed !~ '^P[0-9A-F]{18}$' THEN given
                WHEN EXISTS (SELECT FROM taken_back AS back
                             WHERE (back.source, back.record_id, back.absorbed) = (key.source, key.record_id, placed)
                               AND load > back.last_load AND given <> ALL (given_before)) THEN given
                WHEN current_farmer(given) <> held_by OR load <= last_load THEN placed
                ELSE given END
    FROM (SELECT) AS one
    LEFT JOIN first_merged ON (source, record_id, holder) = (key.source, key.record_id, held_by),
    coalesce(absorbed, held_by) AS placed
$$;

UPDATE records SET anchor = nullif(pg_temp.anchor_of((source, record_id), given, farmer, load), farmer)
WHERE given <> farmer OR (source, record_id) IN (SELECT source, record_id FROM first_merged);
UPDATE record_history SET anchor = pg_temp.anchor_of((source, record_id), given, current_farmer(anchor), load)
WHERE given <> anchor OR (source, record_id) IN (SELECT source, record_id FROM first_merged);

INSERT INTO splits
SELECT DISTINCT ON (source, record_id, given) source, record_id, given, keys, anchor FROM (
    SELECT source, record_id, given, keys, coalesce(anchor, farmer) AS anchor, load FROM records
    UNION ALL
    SELECT source, record_id, given, keys, anchor, load FROM record_history
) AS versions
WHERE anchor <> given ORDER BY source, record_id, given, load DESC;

-- Format 1 chose a side for a record that was linked to a merged farmer only when the merge was undone.
-- The service chooses one for each of these, and empties the table.
CREATE TABLE pending_anchors AS
SELECT DISTINCT farmer, source, record_id FROM records JOIN merges ON survivor = coalesce(anchor, farmer)
WHERE given IS NULL AND undone_at IS NULL AND load > last_load AND NOT EXISTS (
    SELECT FROM record_history AS old
    WHERE (old.source, old.record_id) = (records.source, records.record_id) AND old.load <= last_load);

-- Each side's records just before the merge, by which an undo tells that nothing has happened since.
ALTER TABLE merges ADD survivor_records record_key[], ADD absorbed_records record_key[];
UPDATE merges SET absorbed_records = ARRAY (SELECT moved::record_key FROM unnest(sources, record_ids) AS moved ORDER BY 1);
ALTER TABLE merges DROP sources, DROP record_ids, DROP last_load;

-- A separation is between two ids, and holds for whoever they stand for.
DELETE FROM separations WHERE through_merge IS NOT NULL;
ALTER TABLE separations DROP through_merge;

CREATE FUNCTION are_apart(a text, b text) RETURNS boolean LANGUAGE sql STABLE
    RETURN EXISTS (SELECT FROM separations WHERE farmer = ANY (ids_of(a)) AND current_farmer(other) = b);

-- A correction, or a survey's call, is about the person whose records stood under its id at the time.
CREATE FUNCTION pg_temp.records_then(id text, at timestamptz) RETURNS record_key[] LANGUAGE sql STABLE AS $$
    WITH RECURSIVE merged (anchor) AS (
        SELECT id COLLATE "C"
        UNION SELECT absorbed FROM merges JOIN merged ON survivor = anchor WHERE undone_at IS NULL AND created_at < at)
    SELECT ARRAY (SELECT (source, record_id)::record_key FROM records
                  WHERE farmer = current_farmer(id) AND coalesce(anchor, farmer) IN (TABLE merged) ORDER BY 1)
$$;

ALTER TABLE corrections ADD basis record_key[];
UPDATE corrections SET basis = pg_temp.records_then(made_for, made_at);
ALTER TABLE corrections ALTER basis SET NOT NULL;

-- `holder` is the farmer whom the answers apply to; NULL while the basis is with several farmers.
ALTER TABLE survey_farmers ADD basis record_key[], ADD holder text COLLATE "C";
UPDATE survey_farmers SET basis = pg_temp.records_then(farmer, created_at), holder = current_farmer(farmer)
FROM surveys WHERE id = survey;
CREATE INDEX ON survey_farmers (farmer);

DROP FUNCTION pg_temp.anchor_of, pg_temp.records_then;
DROP TABLE first_merged, taken_back;

-- What a merge or a load changed in a correction, so that undoing it can give that back.
CREATE TABLE unsettled_corrections (
    -- Such as `merge 12` or `load 7`.
    cause      text,
    correction bigint REFERENCES corrections,
    made_for   text COLLATE "C" NOT NULL,
    status     text NOT NULL,
    decided_at timestamptz,
    reason     text,
    left_as    text NOT NULL,
    PRIMARY KEY (cause, correction)
);

-- Likewise, the reviews that were pending when a merge was made, with the pairs that they then asked about.
CREATE TABLE unsettled_reviews (
    merge  bigint REFERENCES merges,
    review bigint REFERENCES reviews ON DELETE CASCADE,
    first  text COLLATE "C" NOT NULL,
    second text COLLATE "C" NOT NULL,
    PRIMARY KEY (merge, review)
);
CREATE INDEX ON unsettled_reviews (review);
ALTER TABLE reviews DROP CONSTRAINT reviews_status_check,
    ADD CHECK (status IN ('pending', 'merged', 'rejected', 'superseded', 'lapsed'));

-- A merge suspends consents instead of ending them, since undoing it may give them back.
CREATE TABLE consent_suspensions (
    consent      bigint REFERENCES consents,
    merge        bigint REFERENCES merges,
    suspended_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    lifted_at    timestamptz,
    PRIMARY KEY (consent, merge)
);
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON consent_suspensions EXECUTE FUNCTION refuse_change();
DROP TRIGGER end_consents ON identity_changes;
DROP FUNCTION end_consents;

CREATE OR REPLACE VIEW live_consents AS
SELECT * FROM consents
WHERE valid_until > now()
  AND (SELECT ended_at FROM consent_endings WHERE consent = id) IS NULL
  AND (SELECT merge FROM consent_suspensions WHERE consent = id AND lifted_at IS NULL) IS NULL;

CREATE VIEW consent_receipts AS
SELECT consents.*, coalesce(ended_at, suspended_at) AS ended_at,
       coalesce(ended_by, CASE WHEN merge IS NOT NULL THEN 'a move of records' END) AS ended_by,
       ended_at IS NULL AND merge IS NOT NULL AS suspended
FROM consents
LEFT JOIN consent_endings AS ending ON ending.consent = id
LEFT JOIN consent_suspensions AS suspension ON suspension.consent = id AND lifted_at IS NULL;

-- Set when a merge has passed the notice to another id.
ALTER TABLE notices ADD drafted_for text COLLATE "C";
CREATE INDEX ON messages (farmer) WHERE farmer IS NOT NULL;

-- The earlier loads whose versions this one sent again, or gave way to. NULL stands for all: a snapshot
-- speaks of every record, and format 1 did not note which they were.
ALTER TABLE loads ADD relies_on integer[] DEFAULT '{}';
UPDATE loads SET relies_on = NULL WHERE (report ->> 'unchanged')::bigint + (report ->> 'outdated')::bigint > 0;

DROP FUNCTION are_strangers;
