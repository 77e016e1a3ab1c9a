//! API keys. Only their hashes are stored.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{FromRow, PgExecutor, PgPool, Row};
use utoipa::ToSchema;

use super::area::{check_scope, describe_scope};
use super::caller::{Caller, KeyHash, LONGEST_NAME, hash_key};
use super::roles::Role;
use crate::audit;
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::values::Deadline;
use crate::values::text::tidy;
use crate::vault::random_secret;

const PARTNER_KEY_LIFE: TimeDelta = TimeDelta::days(365);

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    /// Whose key it is.
    pub name: String,
    pub role: Role,
    /// For the role `source`: the one source that it may load.
    pub source: Option<String>,
    /// For `portal`, `operator`, `extension_worker` and `officer`: the places whose farmers it may see.
    /// Without it, all farmers.
    pub places: Option<Vec<String>>,
    /// For the role `partner`: the agreement under which it reads.
    pub agreement: Option<i64>,
    /// By default a partner's key lasts a year, and the others until they are revoked.
    pub expires_at: Option<Deadline>,
    /// By default, a person's key has the rate in the settings, and an admin, portal or source key has no
    /// limit. A partner's rate is in its agreement.
    pub requests_per_minute: Option<i32>,
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Key {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub source: Option<String>,
    pub places: Option<Vec<String>>,
    pub agreement: Option<i64>,
    pub requests_per_minute: Option<i32>,
    pub created_at: DateTime<Utc>,
    pub expires_at: Option<DateTime<Utc>>,
    pub revoked_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedKey {
    #[serde(flatten)]
    pub about: Key,
    /// Shown only this once.
    #[schema(required = false)]
    pub key: String,
}

impl NewKey {
    fn check(&self, catalogue: &Catalogue) -> Result<()> {
        if !(1..=LONGEST_NAME).contains(&tidy(&self.name).len()) {
            return Err(Error::invalid(format!(
                "`name` must have from 1 to {LONGEST_NAME} bytes"
            )));
        }
        if self.source.is_some() != (self.role == Role::Source) {
            return Err(Error::invalid(
                "a key has a `source` if, and only if, its role is `source`",
            ));
        }
        if self.agreement.is_some() != (self.role == Role::Partner) {
            return Err(Error::invalid(
                "a key has an `agreement` if, and only if, its role is `partner`",
            ));
        }
        if self.expires_at.is_some_and(Deadline::has_passed) {
            return Err(Error::invalid("`expires_at` has passed"));
        }
        if let Some(rate) = self.requests_per_minute
            && (rate < 1 || self.role == Role::Partner)
        {
            return Err(Error::invalid(
                "`requests_per_minute` must be at least 1, and a partner's is set in its agreement",
            ));
        }
        if let Some(source) = self
            .source
            .as_ref()
            .filter(|source| catalogue.source(source).is_err())
        {
            return Err(Error::invalid(format!("there is no source `{source}`")));
        }
        check_scope(catalogue, self.role, self.places.as_deref())
    }
}

impl Key {
    fn noted(self, verb: &str) -> Self {
        let mut scope = describe_scope(self.role, self.places.as_deref());
        scope.extend(self.source.as_ref().map(|name| format!(" for `{name}`")));
        scope.extend(self.agreement.map(|id| format!(" under agreement {id}")));
        scope.extend(self.expires_at.map(|end| format!(", until {end}")));
        audit::note(format!("{verb} key {} ({}), {scope}", self.id, self.name));
        self
    }

    /// When a key that takes this one's place expires. A partner's usual year starts afresh.
    fn expiry_of_successor(&self) -> Option<Deadline> {
        let end = self.expires_at?;
        let off_usual = (end - self.created_at - PARTNER_KEY_LIFE).abs();
        let is_usual = self.role == Role::Partner && off_usual < TimeDelta::minutes(1);
        (!is_usual).then_some(Deadline(end))
    }
}

pub async fn create_key(
    db: impl PgExecutor<'_>,
    catalogue: &Catalogue,
    new: &NewKey,
) -> Result<IssuedKey> {
    new.check(catalogue)?;
    let key = format!("pramana_{}", random_secret());
    let usual_expiry = new.agreement.map(|_| Utc::now() + PARTNER_KEY_LIFE);
    let statement = sqlx::query_as(
        "INSERT INTO api_keys (hash, name, role, source, places, agreement, expires_at, requests_per_minute)
         SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE $6 IS NULL OR EXISTS (SELECT FROM agreements WHERE id = $6)
         RETURNING *",
    );
    let statement = statement
        .bind(hash_key(&key))
        .bind(tidy(&new.name))
        .bind(new.role)
        .bind(&new.source)
        .bind(&new.places);
    let statement = statement
        .bind(new.agreement)
        .bind(new.expires_at.map(|deadline| deadline.0).or(usual_expiry))
        .bind(new.requests_per_minute);
    let about = statement
        .fetch_optional(db)
        .await?
        .map(|key: Key| key.noted("made"))
        .ok_or(Error::invalid("there is no such agreement"))?;
    Ok(IssuedKey { about, key })
}

/// Makes a key like this one, which expires when it would have, and lets the old one work for
/// `overlap_hours` more.
pub async fn rotate_key(
    pool: &PgPool,
    catalogue: &Catalogue,
    id: i64,
    overlap_hours: u16,
) -> Result<IssuedKey> {
    let mut transaction = pool.begin().await?;
    // The newest of its line, since an earlier rotation has cut this key's own life short.
    let newest: Option<Key> = sqlx::query_as(
        "SELECT * FROM api_keys
         WHERE coalesce(first_key, id) = (SELECT coalesce(first_key, id) FROM api_keys WHERE id = $1 AND revoked_at IS NULL)
         ORDER BY id DESC LIMIT 1",
    )
    .bind(id)
    .fetch_optional(&mut *transaction)
    .await?;
    let newest = newest.ok_or(Error::NotFound("key"))?;
    let old: Option<Key> = sqlx::query_as(
        "UPDATE api_keys SET expires_at = least(expires_at, now() + make_interval(hours => $2))
         WHERE id = $1 AND revoked_at IS NULL AND (expires_at > now()) IS NOT FALSE RETURNING *",
    )
    .bind(id)
    .bind(i32::from(overlap_hours))
    .fetch_optional(&mut *transaction)
    .await?;
    let old = old.ok_or(Error::conflict("this key has expired; make a new one"))?;
    let old = old.noted("rotated");
    let successor = NewKey {
        name: old.name,
        role: old.role,
        source: old.source,
        places: old.places,
        agreement: old.agreement,
        expires_at: newest.expiry_of_successor(),
        requests_per_minute: old.requests_per_minute,
    };
    let issued = create_key(&mut *transaction, catalogue, &successor).await?;
    let statement = "UPDATE api_keys SET first_key = (SELECT coalesce(first_key, id) FROM api_keys WHERE id = $1)
                     WHERE id = $2";
    sqlx::query(statement)
        .bind(id)
        .bind(issued.about.id)
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(issued)
}

pub async fn revoke_key(db: impl PgExecutor<'_>, id: i64) -> Result<()> {
    let statement = sqlx::query_as(
        "UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING *",
    );
    statement
        .bind(id)
        .fetch_optional(db)
        .await?
        .map(|key: Key| _ = key.noted("revoked"))
        .ok_or(Error::NotFound("key"))
}

/// Newest first.
pub async fn list_keys(pool: &PgPool, paging: &Paging) -> Result<Page<Key>> {
    let query = sqlx::query_as("SELECT * FROM api_keys WHERE id < $1 ORDER BY id DESC LIMIT $2");
    let keys = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(keys, |key: &Key| key.id)
}

/// For each hash: its holder if the key is in force, and the registry's revision at that moment.
pub async fn callers_by_hash(
    pool: &PgPool,
    hashes: &[KeyHash],
) -> Result<Vec<(Option<Caller>, i64)>> {
    let query = sqlx::query(
        "SELECT revision, hash, 'key ' || id || ' (' || name || ')' AS actor,
                CASE WHEN role <> 'portal' THEN 'key ' || coalesce(first_key, id) END AS person,
                coalesce('agreement ' || agreement, 'key ' || coalesce(first_key, id)) AS principal,
                role, source, places, agreement, requests_per_minute
         FROM state LEFT JOIN api_keys
           ON hash = ANY($1) AND revoked_at IS NULL AND (expires_at > now()) IS NOT FALSE",
    );
    let rows = query.bind(hashes).fetch_all(pool).await?;
    let revision = rows.first().map_or(Ok(0), |row| row.try_get("revision"))?;
    // When no key matches, the one row has only the revision.
    let callers: Vec<Caller> = rows
        .iter()
        .filter_map(|row| Caller::from_row(row).ok())
        .collect();
    let holder = |hash: &KeyHash| callers.iter().find(|caller| caller.hash == *hash).cloned();
    Ok(hashes.iter().map(|hash| (holder(hash), revision)).collect())
}

/// For work that outlasts the check at the start of its request.
pub async fn require_in_force(pool: &PgPool, caller: &Caller) -> Result<()> {
    if !caller.has_stored_key() {
        return Ok(());
    }
    let holder = callers_by_hash(pool, &[caller.hash])
        .await?
        .pop()
        .and_then(|(holder, _)| holder);
    holder.map(drop).ok_or(Error::Unauthenticated)
}
