//! API keys. Only their hashes are stored.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{FromRow, PgExecutor, PgPool, Row};
use utoipa::ToSchema;

use super::area::check_scope;
use super::caller::{Caller, KeyHash, LONGEST_NAME, hash_key};
use super::roles::Role;
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::values::Deadline;
use crate::values::text::tidy;
use crate::vault::random_secret;

const PARTNER_KEY_LIFE: chrono::Days = chrono::Days::new(365);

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
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Key {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub source: Option<String>,
    pub places: Option<Vec<String>>,
    pub agreement: Option<i64>,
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

pub async fn create_key(
    db: impl PgExecutor<'_>,
    catalogue: &Catalogue,
    new: &NewKey,
) -> Result<IssuedKey> {
    new.check(catalogue)?;
    let key = format!("pramana_{}", random_secret());
    let usual_expiry = new.agreement.map(|_| Utc::now() + PARTNER_KEY_LIFE);
    let statement = sqlx::query_as(
        "INSERT INTO api_keys (hash, name, role, source, places, agreement, expires_at)
         SELECT $1, $2, $3, $4, $5, $6, $7 WHERE $6 IS NULL OR EXISTS (SELECT FROM agreements WHERE id = $6)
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
        .bind(new.expires_at.map(|deadline| deadline.0).or(usual_expiry));
    let about = statement
        .fetch_optional(db)
        .await?
        .ok_or(Error::invalid("there is no such agreement"))?;
    Ok(IssuedKey { about, key })
}

/// Makes a key like this one, and lets the old one work for `overlap_hours` more.
pub async fn rotate_key(
    pool: &PgPool,
    catalogue: &Catalogue,
    id: i64,
    overlap_hours: u16,
) -> Result<IssuedKey> {
    let mut transaction = pool.begin().await?;
    let statement = sqlx::query_as(
        "UPDATE api_keys SET expires_at = least(expires_at, now() + make_interval(hours => $2))
         WHERE id = $1 AND revoked_at IS NULL RETURNING *",
    );
    let old = statement
        .bind(id)
        .bind(i32::from(overlap_hours))
        .fetch_optional(&mut *transaction)
        .await?;
    let Key {
        name,
        role,
        source,
        places,
        agreement,
        ..
    } = old.ok_or(Error::NotFound("key"))?;
    let issued = create_key(
        &mut *transaction,
        catalogue,
        &NewKey {
            name,
            role,
            source,
            places,
            agreement,
            expires_at: None,
        },
    )
    .await?;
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
    let statement = sqlx::query(
        "UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING id",
    );
    statement
        .bind(id)
        .fetch_optional(db)
        .await?
        .map(drop)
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
                role, source, places, agreement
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
    let holder = callers_by_hash(pool, &[caller.hash])
        .await?
        .pop()
        .and_then(|(holder, _)| holder);
    holder.map(drop).ok_or(Error::Unauthenticated)
}
