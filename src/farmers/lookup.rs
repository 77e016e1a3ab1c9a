//! Finds farmers by details that must not appear in a URL.

use serde::Deserialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::dossier::Dossier;
use super::names::by_name;
use crate::auth::Area;
use crate::error::{Error, Result};
use crate::records::{self, Record, keys, rulings};
use crate::registry::Registry;
use crate::snapshot::Snapshot;
use crate::values::text::{tidy, unwrap_code};
use crate::values::{Field, Format, Kind, Unreadable, Value, read_aadhaar, read_phone};
use crate::vault::Vault;

/// A number that more records share than this is not anyone's own.
const MOST_RECORDS: i32 = 500;
const CHOICES: &str =
    "give one of: `mobile`; `aadhaar`; `source` with `record_id`; `name` with `village`";

/// One of: `mobile`; `aadhaar`; `source` with `record_id`; `name` with `village`.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    pub mobile: Option<String>,
    pub aadhaar: Option<String>,
    pub source: Option<String>,
    pub record_id: Option<String>,
    /// In Latin or Odia script, in any common spelling.
    pub name: Option<String>,
    /// Its code, or its name in either script.
    pub village: Option<String>,
}

/// The records, in order of farmer, of everyone for whom any source or correction gives the number.
pub async fn look_up(
    registry: &Registry,
    snapshot: &Snapshot,
    area: &Area,
    lookup: &Lookup,
) -> Result<Vec<Record>> {
    let has_number = [
        &lookup.mobile,
        &lookup.aadhaar,
        &lookup.source,
        &lookup.record_id,
    ]
    .iter()
    .any(|given| given.is_some());
    match (&lookup.name, &lookup.village, has_number) {
        (None, None, _) => by_number(&registry.pool, snapshot, &registry.vault, lookup).await,
        (Some(name), Some(village), false) => {
            by_name(registry, snapshot, area, name, village).await
        }
        _ => Err(Error::invalid(CHOICES)),
    }
}

async fn by_number(
    pool: &PgPool,
    snapshot: &Snapshot,
    vault: &Vault,
    lookup: &Lookup,
) -> Result<Vec<Record>> {
    match (
        &lookup.mobile,
        &lookup.aadhaar,
        &lookup.source,
        &lookup.record_id,
    ) {
        (Some(mobile), None, None, None) => {
            let number = given("mobile", read_phone(&tidy(mobile)))?;
            by_value(pool, snapshot, &Value::Text(number), |field| {
                field.kind == Kind::Phone
            })
            .await
        }
        (None, Some(aadhaar), None, None) => {
            let token = vault.token(&given("aadhaar", read_aadhaar(&tidy(aadhaar)))?);
            by_value(pool, snapshot, &Value::Secret(token), |field| {
                field.format == Some(Format::Aadhaar)
            })
            .await
        }
        (None, None, Some(source), Some(record_id)) => {
            let (source, tidied) = (snapshot.catalogue.source(source)?, tidy(record_id));
            let record_id = keys::stored_record_id(
                source.mapping.has_secret_record_id,
                vault,
                unwrap_code(&tidied),
            );
            let query = sqlx::query_scalar(
                "SELECT farmer FROM records WHERE source = $1 AND record_id = $2",
            );
            let farmers = query
                .bind(source.id)
                .bind(record_id)
                .fetch_all(pool)
                .await?;
            records::of_farmers(pool, &farmers).await
        }
        _ => Err(Error::invalid(CHOICES)),
    }
}

fn given<T>(member: &str, read: Result<Option<T>, Unreadable>) -> Result<T> {
    let read = read.map_err(|fault| Error::invalid(format!("`{member}` is {fault}")))?;
    read.ok_or_else(|| Error::invalid(format!("`{member}` is a placeholder, not anyone's number")))
}

async fn by_value(
    pool: &PgPool,
    snapshot: &Snapshot,
    value: &Value,
    applies: fn(&Field) -> bool,
) -> Result<Vec<Record>> {
    let found = records::farmers_by_key(pool, &[keys::of_value(value)], &[MOST_RECORDS]).await?;
    let mut farmers = found
        .into_iter()
        .find_map(|(_, farmers)| farmers)
        .ok_or_else(|| {
            Error::invalid(format!(
                "over {MOST_RECORDS} records share this number; look the farmer up in another way"
            ))
        })?;
    farmers.extend(rulings::farmers_by_key(pool, keys::of_value(value)).await?);
    let candidates = records::of_farmers(pool, &farmers).await?;
    let has_value = |records: &&[Record]| {
        Dossier::new(snapshot, records).groups().any(|group| {
            let is_ruled = group
                .ruled
                .is_some_and(|ruled| ruled.ruling.word.value() == Some(value));
            applies(&snapshot.catalogue.fields[usize::from(group.address.field)].field)
                && (is_ruled || group.claims.iter().any(|claim| claim.value == *value))
        })
    };
    Ok(records::by_farmer(&candidates)
        .filter(has_value)
        .flatten()
        .cloned()
        .collect())
}
