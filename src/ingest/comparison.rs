//! Works out what a staged upload changes, and writes that to the connection's `changes` table.
//!
//! The statements are planned afresh each time, and shaped so that their cost stays linear even
//! when the table's statistics predate the last bulk load.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use sqlx::PgConnection;

use super::loads::Report;
use super::versions::{Known, Split, Version, place};
use crate::db::CopyRows;
use crate::error::Result;
use crate::identity::Move;

const NEXT_BATCH: &str = "FETCH 2000 FROM differing_records";
const COPY: &str = "COPY changes FROM STDIN (FORMAT binary)";

#[derive(Default)]
pub struct Comparison {
    /// Only the counts of records.
    pub counts: Report,
    pub moves: Vec<Move>,
    /// The earlier loads whose versions this one sends again, or gives way to.
    pub relies_on: BTreeSet<i32>,
}

/// A staged record that is not the same as the stored one, with what is known of it.
#[derive(sqlx::FromRow)]
struct Differing {
    record_id: String,
    given: Option<String>,
    observed: Option<NaiveDate>,
    cells: Vec<u8>,
    keys: Option<Vec<i32>>,
    sealed: Vec<Vec<u8>>,
    known_given: Option<String>,
    known_observed: Option<NaiveDate>,
    known_keys: Option<Vec<i32>>,
    known_anchor: Option<String>,
    known_holder: Option<String>,
    is_retired: Option<bool>,
    /// The load that brought the known version or, if it is retired, that retired it; and its date.
    known_load: Option<i32>,
    known_exported: Option<NaiveDate>,
    split_anchor: Option<String>,
    split_keys: Option<Vec<i32>>,
}

/// `exported` is the upload's date, and `staged` is how many records it has.
pub async fn compare(
    connection: &mut PgConnection,
    source: i16,
    exported: Option<NaiveDate>,
    staged: u64,
) -> Result<Comparison> {
    let mut comparison = Comparison {
        relies_on: find_differing(connection, source).await?,
        ..Comparison::default()
    };
    open_cursor(connection, source).await?;
    loop {
        let batch: Vec<Differing> = sqlx::query_as(NEXT_BATCH)
            .persistent(false)
            .fetch_all(&mut *connection)
            .await?;
        if batch.is_empty() {
            break;
        }
        let mut rows = CopyRows::default();
        for record in &batch {
            comparison.judge(record, exported, &mut rows);
        }
        rows.copy_once(connection, COPY).await?;
    }
    let counts = &mut comparison.counts;
    counts.unchanged = staged - counts.added - counts.changed - counts.outdated;
    Ok(comparison)
}

/// Notes the staged records that differ, and returns the loads that brought the others.
async fn find_differing(connection: &mut PgConnection, source: i16) -> Result<BTreeSet<i32>> {
    let repeated: Vec<i32> = sqlx::query_scalar(
        "WITH compared AS MATERIALIZED (
             SELECT staged.ctid AS place, same.load FROM staged LEFT JOIN LATERAL (
                 SELECT load FROM records
                 WHERE (SELECT records > 0 FROM sources WHERE id = $1) AND source = $1 AND record_id = staged.record_id
                   AND cells = staged.cells AND (staged.given IS NULL OR given = staged.given)
                 LIMIT 1) AS same ON true),
         noted AS (INSERT INTO differing SELECT place FROM compared WHERE load IS NULL)
         SELECT DISTINCT load FROM compared WHERE load IS NOT NULL",
    )
    .persistent(false)
    .bind(source)
    .fetch_all(connection)
    .await?;
    Ok(repeated.into_iter().collect())
}

async fn open_cursor(connection: &mut PgConnection, source: i16) -> Result<()> {
    sqlx::query(
        "DECLARE differing_records CURSOR FOR
         SELECT staged.*, known.*, current_farmer(known_anchor) AS known_holder,
                (SELECT dated FROM loads WHERE id = known_load) AS known_exported, split.*
         FROM staged
         LEFT JOIN LATERAL (
             (SELECT given, observed, keys, coalesce(anchor, farmer), false, load FROM records
              WHERE source = $1 AND record_id = staged.record_id)
             UNION ALL
             (SELECT given, observed, keys, anchor, true, ended_by FROM record_history
              WHERE source = $1 AND record_id = staged.record_id ORDER BY ended_by DESC LIMIT 1)
             LIMIT 1
         ) AS known (known_given, known_observed, known_keys, known_anchor, is_retired, known_load) ON true
         LEFT JOIN LATERAL (
             SELECT anchor, keys FROM splits
             WHERE source = $1 AND record_id = staged.record_id AND given IS NOT DISTINCT FROM staged.given LIMIT 1
         ) AS split (split_anchor, split_keys) ON true
         WHERE staged.ctid = ANY (ARRAY (TABLE differing))",
    )
    .persistent(false)
    .bind(source)
    .execute(connection)
    .await?;
    Ok(())
}

impl Differing {
    fn known(&self) -> Option<Known<'_>> {
        let version = Version {
            given: self.known_given.as_deref(),
            keys: self.known_keys.as_deref(),
            // What a retirement says is as new as the export that made it.
            observed: self.known_observed.filter(|_| self.is_held()),
            exported: self.known_exported,
        };
        let anchor = self.known_anchor.as_deref()?;
        Some(Known { version, anchor })
    }

    fn split(&self) -> Option<Split<'_>> {
        Some(Split {
            anchor: self.split_anchor.as_deref()?,
            keys: self.split_keys.as_deref(),
        })
    }

    fn is_held(&self) -> bool {
        self.is_retired == Some(false)
    }
}

impl Comparison {
    fn judge(&mut self, record: &Differing, exported: Option<NaiveDate>, rows: &mut CopyRows) {
        let arriving = Version {
            given: record.given.as_deref(),
            keys: record.keys.as_deref(),
            observed: record.observed,
            exported,
        };
        let known = record.known();
        if known.is_some_and(|known| arriving.is_older_than(&known.version)) {
            self.counts.outdated += 1;
            self.relies_on.extend(record.known_load);
            return;
        }
        let (given, anchor) = place(&arriving, known, record.split());
        // Only a farmer id moves a record. Without one, a change of anchor means that its id was reused.
        if let Some((known, holder)) = known.zip(record.known_holder.as_ref())
            && let Some(anchor) = anchor.filter(|anchor| given.is_some() && *anchor != known.anchor)
        {
            self.moves.push(Move {
                is_other_person: arriving.is_of_another_person(&known.version),
                ..Move::new(holder, anchor)
            });
        }
        let held_by = record.known_holder.as_ref().filter(|_| record.is_held());
        let outcome = if held_by.is_some() {
            self.counts.changed += 1;
            "changed"
        } else {
            self.counts.added += 1;
            "added"
        };
        rows.row(9)
            .value(&record.record_id)
            .value(given)
            .value(record.observed)
            .value(&record.cells)
            .value(&record.keys)
            .value(&record.sealed)
            .value(anchor)
            .value(held_by)
            .value(outcome);
    }

    /// For a snapshot. It says nothing about records that are newer than it.
    pub async fn find_retirements(
        &mut self,
        connection: &mut PgConnection,
        source: i16,
        exported: Option<NaiveDate>,
    ) -> Result<()> {
        let retired = sqlx::query(
            "INSERT INTO changes (record_id, held_by, outcome)
             SELECT record_id, farmer, 'retired' FROM records
             WHERE source = $1 AND record_id = ANY (ARRAY (
                     SELECT record_id FROM records WHERE source = $1 EXCEPT SELECT record_id FROM staged))
               AND (coalesce(observed, (SELECT dated FROM loads WHERE id = load)) > $2) IS NOT TRUE",
        )
        .persistent(false)
        .bind(source)
        .bind(exported)
        .execute(connection)
        .await?;
        self.counts.retired = retired.rows_affected();
        Ok(())
    }
}
