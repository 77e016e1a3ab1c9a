//! The one way in which records pass from one farmer to another.

use std::collections::BTreeMap;

use compact_str::CompactString;
use sqlx::{PgConnection, PgExecutor, PgPool, PgTransaction};

use super::settlement::{self, Transfer, Transfers};
use crate::db::{self, Hold, Lock, PATIENCE};
use crate::error::{Error, Result};
use crate::records::stale;

pub use super::settlement::Cause;

const GIVERS_AT_ONCE: usize = 5000;

/// Some records that `giver` held now stand under `anchor`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub giver: CompactString,
    pub anchor: CompactString,
    /// Whether what the records say has changed so much that they may be of someone else.
    pub is_other_person: bool,
}

impl Move {
    pub fn new(giver: &str, anchor: &str) -> Self {
        Self {
            giver: giver.into(),
            anchor: anchor.into(),
            is_other_person: false,
        }
    }
}

/// Gives each of the givers' records to the farmer whom its anchor stands for, and settles the consents,
/// corrections, reviews, notices and survey questions of everyone who lost or gained one.
///
/// The transaction must hold the lock on links. Commit soon afterwards, since counters wait until then.
pub async fn move_records(
    transaction: &mut PgConnection,
    cause: Cause,
    mut moves: Vec<Move>,
) -> Result<()> {
    moves.sort_unstable();
    moves.dedup();
    let by_giver: Vec<&[Move]> = moves.chunk_by(|a, b| a.giver == b.giver).collect();
    for some in by_giver.chunks(GIVERS_AT_ONCE) {
        let givers: Vec<&str> = some.iter().map(|moves| moves[0].giver.as_str()).collect();
        refile(transaction, &givers).await?;
    }
    if moves.is_empty() && !matches!(cause, Cause::Rollback(_)) {
        return Ok(());
    }
    Lock::Moves.take(transaction).await?;
    settlement::give_back(transaction, cause).await?;
    for some in by_giver.chunks(GIVERS_AT_ONCE) {
        let transfers = transfers_of(transaction, some).await?;
        note(transaction, &transfers).await?;
        settlement::settle(transaction, cause, &transfers).await?;
    }
    Ok(())
}

/// For records that a rollback has erased, and that so have moved to nobody. `farmers` is a query for those
/// who held them.
pub async fn settle_erasures(transaction: &mut PgConnection, farmers: &'static str) -> Result<()> {
    Lock::Moves.take(transaction).await?;
    settlement::settle_erasures(transaction, farmers).await
}

async fn refile(transaction: &mut PgConnection, givers: &[&str]) -> Result<()> {
    sqlx::query(
        "UPDATE records SET (farmer, anchor) = (
             SELECT holder, nullif(own, holder) FROM coalesce(anchor, farmer) AS own, current_farmer(own) AS holder)
         WHERE farmer = ANY($1) AND farmer <> current_farmer(coalesce(anchor, farmer))",
    )
    .bind(givers)
    .execute(transaction)
    .await?;
    Ok(())
}

/// Leaves out the moves between two ids of one farmer.
async fn transfers_of(transaction: &mut PgConnection, by_giver: &[&[Move]]) -> Result<Transfers> {
    let moves = || by_giver.iter().copied().flatten();
    let anchors: Vec<&str> = moves().map(|moved| moved.anchor.as_str()).collect();
    let takers: Vec<String> = sqlx::query_scalar(
        "SELECT current_farmer(anchor) FROM unnest($1::text[]) WITH ORDINALITY AS moved (anchor, position)
         ORDER BY position",
    )
    .bind(anchors)
    .fetch_all(transaction)
    .await?;
    let mut transfers = BTreeMap::<String, Transfer>::new();
    for (moved, taker) in moves().zip(takers) {
        if moved.giver != taker {
            let transfer = transfers.entry(moved.giver.to_string()).or_default();
            transfer.takers.insert(taker);
            transfer.is_other_person |= moved.is_other_person;
        }
    }
    Ok(Transfers(transfers))
}

async fn note(transaction: &mut PgConnection, transfers: &Transfers) -> Result<()> {
    let (givers, takers): (Vec<&str>, Vec<&str>) = transfers.pairs().unzip();
    sqlx::query(
        "INSERT INTO identity_changes (farmer, took_from)
         SELECT side.* FROM unnest($1::text[], $2::text[]) AS moved (giver, taker),
              LATERAL (VALUES (giver, NULL), (taker, giver)) AS side",
    )
    .bind(givers)
    .bind(takers)
    .execute(&mut *transaction)
    .await?;
    stale::mark(transaction, &transfers.everyone()).await
}

/// Begins a transaction in which to record what a person says of these farmers. No record moves until it
/// ends. It fails if one moved while it waited, since the person spoke of the farmer as they were before.
pub async fn begin_about(
    pool: &PgPool,
    farmers: &[String],
    also: Option<Lock>,
) -> Result<PgTransaction<'static>> {
    let seen = last_change(pool, farmers).await?;
    let mut holds = vec![Hold::Shared(Lock::Moves)];
    holds.extend(also.map(Hold::Alone));
    let mut transaction = db::begin_holding(pool, &holds, PATIENCE).await?;
    if last_change(&mut *transaction, farmers).await? != seen {
        return Err(Error::conflict(
            "records have just moved to or from this farmer; look at the farmer again, and then try again",
        ));
    }
    Ok(transaction)
}

/// Grows whenever a record moves to or from one of these farmers.
pub async fn last_change(db: impl PgExecutor<'_>, farmers: &[String]) -> Result<Option<i64>> {
    // `id + 0` keeps the planner from walking every change in order of id.
    let query = "SELECT max(id + 0) FROM identity_changes WHERE farmer = ANY($1)";
    Ok(sqlx::query_scalar(query)
        .bind(farmers)
        .fetch_one(db)
        .await?)
}
