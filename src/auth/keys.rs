//! API keys. Only their hashes are stored.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use super::area::Area;
use super::roles::Role;
use crate::catalogue::{Catalogue, RegisteredSource};
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::values::text::tidy;
use crate::vault::random_secret;

const LONGEST_NAME: usize = 200;
const MAX_PLACES: usize = 1000;

pub type KeyHash = [u8; 32];

/// Keys are long and random, so a fast hash is enough.
pub fn hash_key(key: &str) -> KeyHash {
    Sha256::digest(key).into()
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Caller {
    /// How the audit log names the caller.
    pub actor: String,
    pub role: Role,
    source: Option<String>,
    places: Option<Vec<String>>,
}

impl Caller {
    /// The holder of the key that the service was started with.
    pub fn founding_admin() -> Self {
        Self {
            actor: "admin key".into(),
            role: Role::Admin,
            source: None,
            places: None,
        }
    }

    pub fn area(&self, catalogue: &Catalogue) -> Area {
        self.places.as_ref().map_or_else(Area::everywhere, |codes| {
            Area::of_codes(&catalogue.places, codes)
        })
    }

    /// The caller's area, narrowed to a place if a filter names one.
    pub fn area_within(&self, catalogue: &Catalogue, place: Option<&str>) -> Result<Area> {
        let path = place.map_or(Ok(""), |code| catalogue.known_place(code))?;
        Ok(self.area(catalogue).within(path))
    }

    pub fn sees_source(&self, name: &str) -> bool {
        self.source.as_ref().is_none_or(|own| own == name)
    }

    pub fn source<'a>(&self, catalogue: &'a Catalogue, name: &str) -> Result<&'a RegisteredSource> {
        if !self.sees_source(name) {
            return Err(Error::NotFound("source"));
        }
        catalogue.source(name)
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    /// Whose key it is.
    pub name: String,
    pub role: Role,
    /// For the role `source`: the one source that it may load.
    pub source: Option<String>,
    /// For `portal`, `operator` and `officer`: the codes of the places whose farmers it may see.
    /// Without it, all farmers.
    pub places: Option<Vec<String>>,
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
pub struct Key {
    pub id: i64,
    pub name: String,
    pub role: Role,
    pub source: Option<String>,
    pub places: Option<Vec<String>>,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedKey {
    #[serde(flatten)]
    pub about: Key,
    /// Shown only this once.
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
        if let Some(source) = self
            .source
            .as_ref()
            .filter(|source| catalogue.source(source).is_err())
        {
            return Err(Error::invalid(format!("there is no source `{source}`")));
        }
        let Some(places) = &self.places else {
            return Ok(());
        };
        if !matches!(self.role, Role::Portal | Role::Operator | Role::Officer) {
            return Err(Error::invalid(
                "only portal, operator and officer keys can be limited to `places`",
            ));
        }
        if !(1..=MAX_PLACES).contains(&places.len()) {
            return Err(Error::invalid(format!(
                "`places` must hold from 1 to {MAX_PLACES} codes; leave it out for all"
            )));
        }
        places
            .iter()
            .try_for_each(|code| catalogue.known_place(code).map(drop))
    }
}

pub async fn create_key(
    db: impl PgExecutor<'_>,
    catalogue: &Catalogue,
    new: &NewKey,
) -> Result<IssuedKey> {
    new.check(catalogue)?;
    let key = format!("pramana_{}", random_secret());
    let about = sqlx::query_as("INSERT INTO api_keys (hash, name, role, source, places) VALUES ($1, $2, $3, $4, $5) RETURNING *")
        .bind(hash_key(&key))
        .bind(tidy(&new.name))
        .bind(new.role)
        .bind(&new.source)
        .bind(&new.places)
        .fetch_one(db)
        .await?;
    Ok(IssuedKey { about, key })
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
    #[derive(sqlx::FromRow)]
    struct Found {
        revision: i64,
        hash: Option<KeyHash>,
        actor: Option<String>,
        role: Option<Role>,
        source: Option<String>,
        places: Option<Vec<String>>,
    }
    let query = sqlx::query_as(
        "SELECT revision, hash, 'key ' || id || ' (' || name || ')' AS actor, role, source, places
         FROM state LEFT JOIN api_keys ON hash = ANY($1) AND revoked_at IS NULL",
    );
    let found: Vec<Found> = query.bind(hashes).fetch_all(pool).await?;
    let revision = found.first().map_or(0, |row| row.revision);
    let caller = |hash: &KeyHash| {
        let row = found.iter().find(|row| row.hash == Some(*hash))?;
        Some(Caller {
            actor: row.actor.clone()?,
            role: row.role?,
            source: row.source.clone(),
            places: row.places.clone(),
        })
    };
    Ok(hashes.iter().map(|hash| (caller(hash), revision)).collect())
}
