//! Answers "is this person already registered?", and stores nothing.

use std::collections::BTreeMap;

use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use super::model;
use super::neighbourhood::{Identity, Member, Neighbourhood};
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::linkage::{Scorer, Verdict};
use crate::vault::Vault;

const LEAST_PROBABILITY: f64 = 0.05;
const MOST_MATCHES: usize = 10;

#[derive(Serialize, ToSchema)]
pub struct Match {
    pub farmer: String,
    /// Whether a record with these values would be given to this farmer.
    pub would_link: bool,
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// `written` holds values by field name. The likeliest farmer comes first.
pub async fn find_matches(
    pool: &PgPool,
    catalogue: &Catalogue,
    vault: &Vault,
    written: &BTreeMap<String, String>,
) -> Result<Vec<Match>> {
    let identity = read_identity(catalogue, vault, written)?;
    let keys = catalogue.linking_keys(&identity);
    if keys.is_empty() {
        return Err(Error::invalid(
            "give a village, a mobile or id number, or a name with a date of birth",
        ));
    }
    let person = Member::alone(String::new(), identity);
    let mut connection = pool.acquire().await?;
    let neighbourhood =
        Neighbourhood::around(&mut connection, catalogue, vec![person], keys).await?;
    let model = model::stored_or_learned(&mut connection, catalogue, &neighbourhood.people).await?;

    let (person, scorer) = (
        neighbourhood.members.len() - 1,
        Scorer::new(&model, &neighbourhood.people),
    );
    let people = neighbourhood.link(&model).people;
    let compare = |member: usize| Match {
        farmer: neighbourhood.members[member].farmer.clone(),
        would_link: people.contains(&vec![member, person]),
        verdict: neighbourhood.verdict(&scorer, &[member], &[person]),
    };
    let mut matches: Vec<Match> = (0..person)
        .map(compare)
        .filter(|found| found.verdict.probability >= LEAST_PROBABILITY)
        .collect();
    matches.sort_by(|a, b| {
        b.would_link
            .cmp(&a.would_link)
            .then(b.verdict.probability.total_cmp(&a.verdict.probability))
    });
    matches.truncate(MOST_MATCHES);
    Ok(matches)
}

fn read_identity(
    catalogue: &Catalogue,
    vault: &Vault,
    written: &BTreeMap<String, String>,
) -> Result<Identity> {
    if let Some(name) = written.keys().find(|name| {
        catalogue
            .identifying_fields()
            .all(|(known, _)| known != *name)
    }) {
        return Err(Error::invalid(format!(
            "`{name}` is not a field that identifies"
        )));
    }
    let read = |(name, field)| {
        let reading = catalogue.read_typed(field, written.get(name).map_or("", String::as_str));
        let reading = reading.map_err(|fault| Error::invalid(format!("`{name}` is {fault}")))?;
        Ok(reading.into_value(|number| vault.token(number)))
    };
    catalogue.identifying_fields().map(read).collect()
}
