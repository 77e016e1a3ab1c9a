//! Joins an uploaded table, the registry's own themes, and what surveys and visits found.

use std::collections::{BTreeSet, HashMap};

use sqlx::PgPool;

use super::plans::{self, WRONG_RECORDS};
use super::visits;
use crate::auth;
use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::farmers::villages::{self, Sums};
use crate::learning::Learner;
use crate::ranking::{Area, Plan, Table};
use crate::surveys;
use crate::values::Level;

type Measure = fn(&Sums) -> f64;

/// Each theme, with its covariates.
const OWN_THEMES: [(&str, &[(&str, Measure)]); 3] = [
    (
        "disagreement",
        &[
            ("disputed", |sums| sums.disputed / sums.farmers as f64),
            ("confidence", Sums::mean_confidence),
            ("flagged", |sums| sums.flagged as f64 / sums.farmers as f64),
        ],
    ),
    (
        "staleness",
        &[("updated", |sums| sums.updated / sums.dated as f64)],
    ),
    (
        "unreachable_phones",
        &[("unreachable", |sums| {
            sums.unreachable as f64 / sums.farmers as f64
        })],
    ),
];

pub struct Inputs {
    pub plan: Plan,
    pub table: Table,
    /// Villages that have been counted in full, and need no visit.
    pub done: BTreeSet<String>,
}

pub async fn gather(pool: &PgPool, catalogue: &Catalogue, outcome: &str) -> Result<Inputs> {
    let mut sums = villages::sums_by(pool, &auth::Area::everywhere(), Level::Village).await?;
    sums.retain(|village| !village.place.is_empty());
    let area = |id: &String, size: i64| Area {
        id: id.clone(),
        region: catalogue
            .places
            .around(id, Level::District)
            .map(|district| district.code.clone())
            .unwrap_or_default(),
        size: Some(size as f64),
        found: None,
    };
    let own_table = || Table {
        areas: sums
            .iter()
            .map(|village| area(&village.place, village.sums.farmers))
            .collect(),
        ..Table::default()
    };
    let (mut plan, mut table) = plans::uploaded(pool, outcome)
        .await?
        .unwrap_or_else(|| (bare_plan(), own_table()));
    add_own_themes(
        &mut plan,
        &mut table,
        &sums
            .into_iter()
            .map(|village| (village.place, village.sums))
            .collect(),
    );

    let surveyed = if outcome == WRONG_RECORDS {
        surveys::wrong_by_village(pool).await?
    } else {
        HashMap::new()
    };
    let (visits, mut done) = (visits::recent(pool, outcome).await?, BTreeSet::new());
    for area in &mut table.areas {
        let visit = visits
            .get(&area.id)
            .map(|visit| (visit.found, visit.checked.or(area.size).unwrap_or(0.0)));
        done.extend(visit.or(area.found).map(|_| area.id.clone()));
        area.found = visit.or(area.found).or(surveyed.get(&area.id).copied());
    }
    Ok(Inputs { plan, table, done })
}

fn bare_plan() -> Plan {
    let [id, region, size, outcome] =
        ["village", "district", "farmers", WRONG_RECORDS].map(String::from);
    Plan {
        id,
        region,
        size,
        outcome,
        themes: Default::default(),
        extra: Vec::new(),
        learners: Learner::ALL.into(),
    }
}

fn add_own_themes(plan: &mut Plan, table: &mut Table, sums: &HashMap<String, Sums>) {
    for (theme, covariates) in OWN_THEMES {
        for (name, measure) in covariates {
            let values = table.areas.iter().map(|area| {
                sums.get(&area.id)
                    .map(measure)
                    .filter(|value| value.is_finite())
            });
            table
                .covariates
                .insert(format!("registry:{name}"), values.collect());
            plan.themes
                .entry(theme.into())
                .or_default()
                .push(format!("registry:{name}"));
        }
    }
}
