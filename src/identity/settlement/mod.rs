//! What a move of records means for everything that people have said or planned about the farmers.

mod consents;
mod corrections;
mod erasures;
mod notices;
mod reviews;
mod surveys;

use std::collections::{BTreeMap, BTreeSet};

use sqlx::PgConnection;

use crate::error::Result;

pub use erasures::settle_erasures;

/// Why records move, with the id of the load or merge.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Load(i32),
    Rollback(i32),
    Merge(i64),
    Undo(i64),
    Split,
    /// The service has found that records were with the wrong farmer.
    Repair,
}

/// Where one farmer's records went.
#[derive(Default)]
pub struct Transfer {
    pub takers: BTreeSet<String>,
    pub is_other_person: bool,
}

/// By the farmer who gave records up.
pub struct Transfers(pub BTreeMap<String, Transfer>);

impl Transfers {
    pub fn givers(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// Each giver with each of its takers.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|(giver, transfer)| {
            let takers = transfer.takers.iter();
            takers.map(move |taker| (giver.as_str(), taker.as_str()))
        })
    }

    pub fn everyone(&self) -> Vec<&str> {
        let farmers: BTreeSet<&str> = self.pairs().flat_map(<[&str; 2]>::from).collect();
        farmers.into_iter().collect()
    }

    /// Those of `holders` who have records that `giver` had until now. A record that is with anyone else
    /// has had its id reused by its source, and says nothing about this farmer.
    fn heirs<'a>(&self, giver: &str, holders: &'a [String]) -> Vec<&'a str> {
        let takers = self.0.get(giver).map(|transfer| &transfer.takers);
        let is_heir =
            |holder: &&str| *holder == giver || takers.is_some_and(|some| some.contains(*holder));
        holders.iter().map(String::as_str).filter(is_heir).collect()
    }
}

/// Puts back the corrections that the merge or load now being undone had unsettled.
pub async fn give_back(transaction: &mut PgConnection, cause: Cause) -> Result<()> {
    match cause {
        Cause::Rollback(load) => corrections::restore_after_rollback(transaction, load).await,
        Cause::Undo(merge) => {
            let unchanged = unchanged_sides(transaction, merge).await?;
            corrections::restore_after_undo(transaction, merge, &unchanged).await
        }
        _ => Ok(()),
    }
}

pub async fn settle(
    transaction: &mut PgConnection,
    cause: Cause,
    transfers: &Transfers,
) -> Result<()> {
    let (givers, everyone) = (transfers.givers(), transfers.everyone());
    corrections::follow_records(transaction, cause, transfers).await?;
    surveys::follow_records(transaction, transfers).await?;
    match cause {
        Cause::Merge(merge) => {
            consents::suspend(transaction, merge, &everyone).await?;
            corrections::reopen_unapproved(transaction, merge, &everyone).await?;
            reviews::follow_merge(transaction, merge).await?;
            notices::follow_redirects(transaction, &givers).await
        }
        Cause::Undo(merge) => {
            let unchanged = unchanged_sides(transaction, merge).await?;
            consents::end(transaction, &everyone).await?;
            consents::lift_suspensions(transaction, merge, &unchanged).await?;
            reviews::lapse(transaction, &givers).await?;
            reviews::restore(transaction, merge, &unchanged).await?;
            notices::follow_redirects(transaction, &givers).await
        }
        Cause::Load(_) | Cause::Rollback(_) | Cause::Split | Cause::Repair => {
            consents::end(transaction, &everyone).await?;
            reviews::lapse(transaction, &givers).await
        }
    }
}

/// Those of an undone merge's two farmers who have exactly the records that they had before it.
async fn unchanged_sides(transaction: &mut PgConnection, merge: i64) -> Result<Vec<String>> {
    let query = "SELECT farmer FROM merges,
                     LATERAL (VALUES (survivor, survivor_records), (absorbed, absorbed_records)) AS side (farmer, had)
                 WHERE id = $1 AND had = records_of(farmer)";
    Ok(sqlx::query_scalar(query)
        .bind(merge)
        .fetch_all(transaction)
        .await?)
}
