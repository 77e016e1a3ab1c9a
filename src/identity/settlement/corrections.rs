//! A correction is about the person whose records the farmer had when it was made: its basis.

use sqlx::PgConnection;

use super::{Cause, Transfers};
use crate::error::Result;
use crate::records::stale;

const OF_TWO_PEOPLE: &str = "the record turned out to be of two people";
const FOLLOWED: &str = "it came with records that were under another farmer's id";

#[derive(Debug, PartialEq)]
enum Fate<'a> {
    Stays,
    /// Whoever made it may have been correcting another person's record to their own details, so it
    /// waits for approval again.
    Follows(&'a str),
    /// Either of two people may have made it.
    Lapses,
}

/// `home` is the farmer whom the correction's id stands for, and `heirs` are those who have its basis.
fn fate<'a>(home: &str, heirs: &[&'a str], is_other_person: bool) -> Fate<'a> {
    match heirs {
        [] => Fate::Stays,
        [heir] if *heir == home => Fate::Stays,
        [heir] if !is_other_person => Fate::Follows(heir),
        _ => Fate::Lapses,
    }
}

#[derive(sqlx::FromRow)]
struct Live {
    id: i64,
    farmer: String,
    made_for: String,
    home: String,
    holders: Vec<String>,
}

/// A correction's new state.
struct Unsettled<'a> {
    id: i64,
    made_for: &'a str,
    status: &'static str,
    reason: Option<&'static str>,
}

pub async fn follow_records(
    transaction: &mut PgConnection,
    cause: Cause,
    transfers: &Transfers,
) -> Result<()> {
    let live: Vec<Live> = sqlx::query_as(
        "SELECT id, farmer, made_for, current_farmer(made_for) AS home, holders_of(basis) AS holders
         FROM corrections
         WHERE farmer = ANY($1) AND (status = 'pending' OR status = 'applied' AND reverts IS NULL)",
    )
    .bind(transfers.givers())
    .fetch_all(&mut *transaction)
    .await?;
    let mut changes = Vec::new();
    for correction in &live {
        let heirs = transfers.heirs(&correction.farmer, &correction.holders);
        let is_other_person = transfers.0[&correction.farmer].is_other_person;
        let (made_for, status, reason) = match fate(&correction.home, &heirs, is_other_person) {
            Fate::Stays => continue,
            Fate::Follows(heir) => (heir, "pending", FOLLOWED),
            Fate::Lapses => (correction.made_for.as_str(), "lapsed", OF_TWO_PEOPLE),
        };
        changes.push(Unsettled {
            id: correction.id,
            made_for,
            status,
            reason: Some(reason),
        });
    }
    unsettle(transaction, cause, &changes).await?;
    sqlx::query(
        "UPDATE corrections SET farmer = current_farmer(made_for)
         WHERE farmer = ANY($1) AND farmer <> current_farmer(made_for)",
    )
    .bind(transfers.givers())
    .execute(transaction)
    .await?;
    Ok(())
}

/// A confirmation that changed nothing for one farmer could change the account of the two together.
pub async fn reopen_unapproved(
    transaction: &mut PgConnection,
    merge: i64,
    farmers: &[&str],
) -> Result<()> {
    let unapproved: Vec<(i64, String)> = sqlx::query_as(
        "SELECT id, made_for FROM corrections
         WHERE farmer = ANY($1) AND guarded AND status = 'applied' AND reverts IS NULL AND decided_by IS NULL",
    )
    .bind(farmers)
    .fetch_all(&mut *transaction)
    .await?;
    let changes = unapproved.iter().map(|(id, made_for)| Unsettled {
        id: *id,
        made_for,
        status: "pending",
        reason: None,
    });
    let changes: Vec<Unsettled> = changes.collect();
    unsettle(transaction, Cause::Merge(merge), &changes).await
}

/// How `unsettled_corrections` names the causes that can be undone.
fn undoable(cause: Cause) -> Option<String> {
    match cause {
        Cause::Load(id) => Some(format!("load {id}")),
        Cause::Merge(id) => Some(format!("merge {id}")),
        _ => None,
    }
}

async fn unsettle(
    transaction: &mut PgConnection,
    cause: Cause,
    changes: &[Unsettled<'_>],
) -> Result<()> {
    for change in changes {
        sqlx::query(
            "WITH noted AS (
                 INSERT INTO unsettled_corrections
                 SELECT $1, id, made_for, status, decided_at, reason, $4 FROM corrections WHERE id = $2 AND $1 IS NOT NULL
                 ON CONFLICT (cause, correction) DO UPDATE SET left_as = excluded.left_as)
             UPDATE corrections SET made_for = $3, status = $4, reason = $5 WHERE id = $2",
        )
        .bind(undoable(cause))
        .bind(change.id)
        .bind(change.made_for)
        .bind(change.status)
        .bind(change.reason)
        .execute(&mut *transaction)
        .await?;
    }
    Ok(())
}

pub async fn restore_after_rollback(transaction: &mut PgConnection, load: i32) -> Result<()> {
    restore(transaction, Cause::Load(load), None).await
}

pub async fn restore_after_undo(
    transaction: &mut PgConnection,
    merge: i64,
    unchanged: &[String],
) -> Result<()> {
    restore(transaction, Cause::Merge(merge), Some(unchanged)).await
}

/// Only those on which nobody has decided since, and whose basis is all with their farmer again.
async fn restore(
    transaction: &mut PgConnection,
    cause: Cause,
    only_for: Option<&[String]>,
) -> Result<()> {
    let farmers: Vec<String> = sqlx::query_scalar(
        "WITH earlier AS (
             DELETE FROM unsettled_corrections WHERE cause = $1 RETURNING *, current_farmer(made_for) AS home)
         UPDATE corrections SET made_for = earlier.made_for, farmer = home, status = earlier.status, reason = earlier.reason
         FROM earlier
         WHERE id = correction AND corrections.status = left_as
           AND corrections.decided_at IS NOT DISTINCT FROM earlier.decided_at
           AND holders_of(basis) = ARRAY[home] AND (home = ANY($2)) IS NOT FALSE
         RETURNING farmer",
    )
    .bind(undoable(cause))
    .bind(only_for)
    .fetch_all(&mut *transaction)
    .await?;
    let farmers: Vec<&str> = farmers.iter().map(String::as_str).collect();
    stale::mark(transaction, &farmers).await
}
