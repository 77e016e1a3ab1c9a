//! Farmers' consents. Rows are only ever added: a withdrawal is a row of its own.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgConnection, PgExecutor, PgPool};
use utoipa::ToSchema;

use super::agreements::{self, Agreement, Notice};
use crate::auth::Area;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::farmers::visible_among;
use crate::snapshot::Snapshot;
use crate::tables::Prose;
use crate::values::Deadline;
use crate::{audit, identity};

const MOST_AT_ONCE: usize = 5000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub agreement: i64,
    /// Some or all of the agreement's.
    pub fields: Vec<String>,
    /// At the latest, and by default, the agreement's.
    pub valid_until: Option<Deadline>,
    /// How the farmer's consent can be shown, such as the reference of a signed form.
    pub evidence: Prose,
}

/// What the farmer was told.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Shown {
    pub partner: String,
    pub purpose: String,
    pub retain_until: Deadline,
    pub notice: Notice,
}

/// This is also the farmer's receipt.
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Consent {
    pub id: i64,
    pub farmer: String,
    pub agreement: i64,
    pub fields: Vec<String>,
    pub valid_until: DateTime<Utc>,
    pub evidence: String,
    #[serde(flatten)]
    #[sqlx(json)]
    pub shown: Shown,
    pub granted_at: DateTime<Utc>,
    pub recorded_by: String,
    /// When it was withdrawn, or ended because records moved to or from the farmer.
    pub ended_at: Option<DateTime<Utc>>,
    pub ended_by: Option<String>,
    /// Whether it was a merge that ended it. Undoing the merge may bring it back, unless it is withdrawn.
    pub suspended: bool,
}

/// Takes each grant with its farmer, and records all of them or none.
pub async fn grant(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: &Area,
    grants: &[(String, Grant)],
    by: &str,
) -> Result<Vec<Consent>> {
    check_size(grants.len())?;
    let farmers: Vec<String> = grants.iter().map(|(farmer, _)| farmer.clone()).collect();
    let mut transaction = identity::begin_about(pool, &farmers, None).await?;
    require_visible(&mut transaction, snapshot, area, &farmers).await?;

    let (mut known, mut rows) = (BTreeMap::new(), Vec::new());
    for (farmer, grant) in grants {
        let agreement = match known.entry(grant.agreement) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(agreements::agreement(&mut *transaction, grant.agreement).await?)
            }
        };
        rows.push(row(snapshot, agreement, farmer, grant)?);
    }
    let statement = sqlx::query_as(
        "WITH granted AS (
             INSERT INTO consents (farmer, agreement, fields, valid_until, evidence, shown, recorded_by)
             SELECT farmer, agreement, fields, valid_until, evidence, shown, $2
             FROM jsonb_populate_recordset(NULL::consents, $1) RETURNING *),
         noted AS (INSERT INTO feed_suspects SELECT agreement, farmer FROM granted)
         SELECT *, NULL::timestamptz AS ended_at, NULL AS ended_by, false AS suspended FROM granted ORDER BY id",
    );
    let consents: Vec<Consent> = statement
        .bind(Json(rows))
        .bind(by)
        .fetch_all(&mut *transaction)
        .await?;
    end_suspended(&mut transaction, &consents).await?;
    identity::spare_from_merges(&mut transaction, &farmers).await?;
    transaction.commit().await?;
    for consent in &consents {
        let Consent { id, agreement, .. } = consent;
        let what = format!("recorded consent {id} under agreement {agreement}");
        audit::note_about(&consent.farmer, what);
    }
    Ok(consents)
}

/// A new consent is the farmer's last word to that partner, so no undo may bring an older one back.
async fn end_suspended(transaction: &mut PgConnection, granted: &[Consent]) -> Result<()> {
    let (farmers, agreements): (Vec<&str>, Vec<i64>) = granted
        .iter()
        .map(|consent| (consent.farmer.as_str(), consent.agreement))
        .unzip();
    sqlx::query(
        "INSERT INTO consent_endings
         SELECT older.* FROM unnest($1::text[], $2::bigint[]) AS new (farmer, agreement), LATERAL (
             SELECT id, ended_at, ended_by FROM consent_receipts
             WHERE farmer = ANY (ids_of(new.farmer)) AND agreement + 0 = new.agreement AND suspended OFFSET 0) AS older
         ORDER BY 1 ON CONFLICT DO NOTHING",
    )
    .bind(farmers)
    .bind(agreements)
    .execute(transaction)
    .await?;
    Ok(())
}

fn row(
    snapshot: &Snapshot,
    agreement: &Agreement,
    farmer: &str,
    grant: &Grant,
) -> Result<serde_json::Value> {
    let terms = &agreement.terms;
    if !agreement.is_in_force() {
        return Err(Error::conflict(format!(
            "agreement {} is no longer in force",
            agreement.id
        )));
    }
    if grant.fields.is_empty()
        || grant
            .fields
            .iter()
            .any(|field| !terms.fields.contains(field))
    {
        return Err(Error::invalid(format!(
            "`fields` must be some or all of the agreement's: {}",
            terms.fields.join(", ")
        )));
    }
    let valid_until = grant
        .valid_until
        .unwrap_or(terms.valid_until)
        .min(terms.valid_until);
    if valid_until.has_passed() {
        return Err(Error::invalid("`valid_until` has passed"));
    }
    let shown = Shown {
        partner: agreement.partner_name.clone(),
        purpose: terms.purpose.0.clone(),
        retain_until: terms.retain_until(),
        notice: agreement.notice(&snapshot.catalogue, &grant.fields),
    };
    Ok(serde_json::json!({
        "farmer": farmer, "agreement": agreement.id, "fields": grant.fields,
        "valid_until": valid_until, "evidence": grant.evidence, "shown": shown,
    }))
}

/// All or none. Withdrawing again changes nothing.
pub async fn withdraw(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: &Area,
    ids: &[i64],
    by: &str,
) -> Result<()> {
    check_size(ids.len())?;
    let mut transaction = pool.begin().await?;
    let query = sqlx::query_scalar(
        "SELECT current_farmer(farmer) FROM unnest($1::bigint[]) WITH ORDINALITY AS asked (id, position)
         JOIN consents USING (id) ORDER BY position",
    );
    let farmers: Vec<String> = query.bind(ids).fetch_all(&mut *transaction).await?;
    // A farmer whose records have all gone can still withdraw.
    let is_visible = area.is_everywhere()
        || require_visible(&mut transaction, snapshot, area, &farmers)
            .await
            .is_ok();
    if farmers.len() < ids.len() || !is_visible {
        return Err(Error::NotFound("consent"));
    }
    let statement = sqlx::query(
        "WITH noted AS (INSERT INTO feed_suspects SELECT agreement, farmer FROM consents WHERE id = ANY($1))
         INSERT INTO consent_endings (consent, ended_by) SELECT unnest($1), $2 ORDER BY 1 ON CONFLICT DO NOTHING",
    );
    statement
        .bind(ids)
        .bind(by)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    for (id, farmer) in ids.iter().zip(&farmers) {
        audit::note_about(farmer, format!("withdrew consent {id}"));
    }
    Ok(())
}

fn check_size(count: usize) -> Result<()> {
    match count > MOST_AT_ONCE {
        true => Err(Error::TooLarge(format!(
            "send at most {MOST_AT_ONCE} consents at once"
        ))),
        false => Ok(()),
    }
}

async fn require_visible(
    connection: &mut PgConnection,
    snapshot: &Snapshot,
    area: &Area,
    farmers: &[String],
) -> Result<()> {
    let visible = visible_among(connection, snapshot, area, farmers).await?;
    match farmers.iter().all(|farmer| visible.contains(farmer)) {
        true => Ok(()),
        false => Err(Error::NotFound("farmer")),
    }
}

pub async fn consent(db: impl PgExecutor<'_>, id: i64) -> Result<Consent> {
    let query = sqlx::query_as("SELECT * FROM consent_receipts WHERE id = $1");
    query
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("consent"))
}

/// Ended ones too, newest first.
pub async fn list_consents(pool: &PgPool, farmer: &str, paging: &Paging) -> Result<Page<Consent>> {
    let query = sqlx::query_as(
        "SELECT * FROM consent_receipts WHERE farmer = ANY (ids_of($1)) AND id < $2 ORDER BY id DESC LIMIT $3",
    );
    let consents = query
        .bind(farmer)
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(consents, |consent: &Consent| consent.id)
}
