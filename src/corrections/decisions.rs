//! What can become of a correction: approval, rejection and reversion.

use serde::Deserialize;
use sqlx::{PgConnection, PgPool, PgTransaction};
use utoipa::ToSchema;

use super::effect::Effect;
use super::proposals::{self, Desk};
use super::store::{self, Correction, Status};
use crate::auth::{Caller, may};
use crate::error::{Error, Result};
use crate::outreach;
use crate::records::stale;
use crate::snapshot::Snapshot;
use crate::tables::Prose;
use crate::values::text::without_long_numbers;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rejection {
    pub reason: Prose,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reversion {
    /// Why the correction was wrong.
    pub evidence: Prose,
}

async fn begin_on(pool: &PgPool, id: i64) -> Result<PgTransaction<'static>> {
    let farmer = store::correction(pool, id).await?.farmer;
    proposals::begin(pool, &[farmer]).await
}

/// A correction of a farmer whom the caller can see, as it is once nobody else can change it.
async fn take_up<'a>(
    transaction: &mut PgConnection,
    snapshot: &'a Snapshot,
    caller: &'a Caller,
    id: i64,
) -> Result<(Correction, Desk<'a>)> {
    let correction = store::correction(&mut *transaction, id).await?;
    let desk = Desk::open(
        transaction,
        snapshot,
        caller,
        std::slice::from_ref(&correction.farmer),
    )
    .await?;
    desk.dossier(&correction.farmer)
        .map_err(|_| Error::NotFound("correction"))?;
    Ok((correction, desk))
}

pub async fn approve(
    pool: &PgPool,
    snapshot: &Snapshot,
    caller: &Caller,
    id: i64,
) -> Result<Correction> {
    let mut transaction = begin_on(pool, id).await?;
    let (correction, desk) = take_up(&mut transaction, snapshot, caller, id).await?;
    if correction.is_made_by(caller) {
        return Err(Error::Forbidden(
            "a change must be approved by someone other than the person who made it".into(),
        ));
    }
    if correction.status == Status::Applied && correction.decided_by.as_ref() == Some(&caller.actor)
    {
        return Ok(correction);
    }
    let is_later =
        |other: &Correction| other.id > id && other.ruling.is_about_same_value(&correction.ruling);
    if correction.status == Status::Pending
        && desk.live_for(&correction.farmer).iter().any(is_later)
    {
        return Err(Error::conflict(
            "a merge has brought a later correction to this value; reject this one",
        ));
    }
    let approved = decide(&mut transaction, &correction, Status::Applied, caller, None).await?;
    store::mark_reverted(&mut transaction, correction.reverts.as_slice()).await?;
    stale::mark(&mut transaction, &[&correction.farmer]).await?;
    if let Some(retraction) = correction
        .reverts
        .and_then(|target| desk.retraction(&correction.farmer, target))
    {
        outreach::note_retraction(&mut transaction, &retraction).await?;
    }
    if correction.reverts.is_none() && !correction.ruling.by_survey {
        let effect = Effect::of(
            desk.snapshot,
            desk.records_of(&correction.farmer),
            &correction.ruling,
            None,
        );
        let visit = outreach::Visit {
            farmer: correction.farmer,
            gain: Some(effect.gain),
            is_settled: effect.settles,
        };
        outreach::note_visit(&mut transaction, &visit).await?;
    }
    transaction.commit().await?;
    Ok(approved.noted())
}

/// Whoever made a correction may withdraw it; anyone else must be one who may approve.
pub async fn reject(
    pool: &PgPool,
    snapshot: &Snapshot,
    caller: &Caller,
    id: i64,
    rejection: &Rejection,
) -> Result<Correction> {
    let mut transaction = begin_on(pool, id).await?;
    let (correction, _) = take_up(&mut transaction, snapshot, caller, id).await?;
    if !correction.is_made_by(caller) && !caller.may::<may::Approve>() {
        return Err(Error::conflict(
            "only the person who made this change, or one who may approve it, can reject it",
        ));
    }
    let rejected = decide(
        &mut transaction,
        &correction,
        Status::Rejected,
        caller,
        Some(&without_long_numbers(&rejection.reason.0)),
    )
    .await?;
    transaction.commit().await?;
    Ok(rejected.noted())
}

async fn decide(
    transaction: &mut PgConnection,
    correction: &Correction,
    status: Status,
    caller: &Caller,
    reason: Option<&str>,
) -> Result<Correction> {
    if correction.status != Status::Pending {
        return Err(Error::conflict(
            "this correction is not waiting for approval",
        ));
    }
    sqlx::query("UPDATE corrections SET status = $2, decided_at = now(), decided_by = $3, reason = $4 WHERE id = $1")
        .bind(correction.id)
        .bind(status)
        .bind(&caller.actor)
        .bind(reason)
        .execute(&mut *transaction)
        .await?;
    store::correction(transaction, correction.id).await
}

/// Returns the reversion, which is a correction of its own and may wait for approval.
pub async fn revert(
    pool: &PgPool,
    snapshot: &Snapshot,
    caller: &Caller,
    id: i64,
    reversion: Reversion,
) -> Result<Correction> {
    let mut transaction = begin_on(pool, id).await?;
    let (target, mut desk) = take_up(&mut transaction, snapshot, caller, id).await?;
    if !target.stands() {
        return Err(Error::conflict(
            "only a correction that is applied can be reverted; to undo a reversion, correct the value again",
        ));
    }
    desk.propose_reversion(&target, reversion.evidence.0)?;
    let ids = desk.save(&mut transaction).await?;
    let reversion = store::correction(&mut *transaction, ids[0]).await?;
    transaction.commit().await?;
    Ok(reversion.noted())
}
