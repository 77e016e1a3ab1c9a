//! A reviewer's answer to a review.

use serde::Deserialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::merges;
use super::reviews::{self, Review, Status};
use super::vouching::{keep_apart, vouch_for};
use crate::audit;
use crate::db::{self, Hold, Lock, PATIENCE};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Merge,
    Reject,
}

/// Applies to the two farmers as they are now, so it works whichever reviews were decided first.
pub async fn decide(pool: &PgPool, id: i64, decision: Decision, by: &str) -> Result<Review> {
    let mut transaction = db::begin_holding(pool, &[Hold::Alone(Lock::Links)], PATIENCE).await?;
    let Review {
        farmers, status, ..
    } = reviews::review(&mut *transaction, id).await?;
    if status == Status::Lapsed {
        return Err(Error::conflict(
            "records have left one of the two since this review was raised, so it has lapsed",
        ));
    }
    let query = sqlx::query_as(
        "SELECT farmer, are_apart(($1::text[])[1], ($1::text[])[2])
         FROM records WHERE farmer = ANY($1::text[])
         GROUP BY farmer ORDER BY bool_or(given = farmer) DESC NULLS LAST, count(*) DESC, farmer",
    );
    // An id that a source gave survives, and otherwise the one with more records.
    let standing: Vec<(String, bool)> = query.bind(&farmers).fetch_all(&mut *transaction).await?;
    match (decision, standing.as_slice()) {
        (Decision::Merge, _) if farmers[0] == farmers[1] => {}
        (Decision::Reject, _) if farmers[0] == farmers[1] => {
            return Err(Error::conflict(
                "these two have been merged; undo the merge instead",
            ));
        }
        (Decision::Merge, [(_, true), ..]) => {
            return Err(Error::conflict(
                "a reviewer has kept these two apart; to overrule that, use POST /v1/merges",
            ));
        }
        (Decision::Merge, [(survivor, _), (absorbed, _)]) => {
            merges::join(&mut transaction, survivor, absorbed, by).await?;
            vouch_for(&mut transaction, &[survivor]).await?;
        }
        (Decision::Merge, _) => return Err(Error::conflict("one of the two has no records left")),
        (Decision::Reject, _) => {
            keep_apart(&mut transaction, &farmers[0], &farmers[1]).await?;
            reviews::reject_pair(&mut transaction, [&farmers[0], &farmers[1]], by).await?;
        }
    }
    let decided = reviews::review(&mut *transaction, id).await?;
    transaction.commit().await?;
    let finding = match decision {
        Decision::Merge => "one person",
        Decision::Reject => "two people",
    };
    for farmer in &farmers {
        audit::note_about(
            farmer,
            format!("found {} to be {finding}", farmers.join(" and ")),
        );
    }
    Ok(decided)
}
