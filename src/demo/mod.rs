//! Fills a registry with simulated farmers and some months of work on them, for the demo.

mod access;
mod fieldwork;
mod loading;
mod partners;
mod reports;

use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;

pub use access::SignIn;

use crate::farmers::{Address, Dossier};
use crate::identity::pass;
use crate::records;
use crate::registry::Registry;
use crate::runs::{self, Status};
use crate::simulate::World;
use crate::truth::Method;

const SEED: u64 = 2027;
const ACTOR: &str = "demo";
/// The sources that have joined by each month.
const SOURCES_BY_MONTH: [usize; 4] = [8, 11, 14, 14];

/// Where to start looking.
pub struct Tour {
    /// By role.
    pub keys: Vec<(String, String)>,
    pub sign_ins: Vec<SignIn>,
    /// One with several doubtful values, whose sources disagree on the mobile number.
    pub farmer: String,
}

/// On a registry that it has filled before, it only makes new keys and passwords.
pub async fn prepare(registry: &Arc<Registry>, farmers: usize) -> anyhow::Result<Tour> {
    if registry.snapshot().await?.run.is_none() {
        live_through_the_months(registry, &World::new(farmers, SEED)).await?;
    }
    Ok(Tour {
        keys: access::make_keys(registry).await?,
        sign_ins: access::make_users(registry).await?,
        farmer: disputed_farmer(registry).await?,
    })
}

async fn live_through_the_months(registry: &Registry, world: &World) -> anyhow::Result<()> {
    loading::define(registry, world).await?;
    let mut loaded = 0;
    for (month, sources) in SOURCES_BY_MONTH.into_iter().enumerate() {
        for source in loaded..sources {
            loading::load(registry, world, source).await?;
        }
        loaded = sources;
        let is_last = month + 1 == SOURCES_BY_MONTH.len();
        if is_last {
            loading::register_some_twice(registry, world).await?;
        }
        run(registry).await?;
        if month + 2 == SOURCES_BY_MONTH.len() {
            fieldwork::survey(registry, world).await?;
        }
        fieldwork::campaign(registry, world, is_last).await?;
        if !is_last {
            let_a_month_pass(registry).await?;
        }
    }
    fieldwork::rank_villages(registry).await?;
    reports::inspect(registry, world).await?;
    pass::await_end(&registry.pool).await?;
    partners::share(registry, world).await
}

async fn run(registry: &Registry) -> anyhow::Result<()> {
    let id = runs::request_run(&registry.pool, Method::default(), ACTOR)
        .await?
        .id;
    registry.announce_work();
    loop {
        let run = runs::run(&registry.pool, id).await?;
        match run.status {
            Status::Published => return Ok(()),
            Status::Failed => bail!("the demo's run failed: {}", run.error.unwrap_or_default()),
            Status::Queued | Status::Running => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}

/// Moves what has happened so far into the past.
async fn let_a_month_pass(registry: &Registry) -> anyhow::Result<()> {
    let moments = [
        ("runs", "created_at"),
        ("runs", "finished_at"),
        ("loads", "created_at"),
        ("surveys", "created_at"),
        ("campaigns", "drafted_at"),
        ("notices", "told_on"),
        ("corrections", "made_at"),
        ("corrections", "decided_at"),
    ];
    for (table, column) in moments {
        let statement = format!("UPDATE {table} SET {column} = {column} - interval '1 month'");
        sqlx::query(sqlx::AssertSqlSafe(statement))
            .execute(&registry.pool)
            .await?;
    }
    Ok(())
}

async fn disputed_farmer(registry: &Registry) -> anyhow::Result<String> {
    let snapshot = registry.snapshot().await?;
    let mobile = Address::of_farmer(snapshot.catalogue.known_field("mobile")?);
    let is_disputed = |records: &&[records::Record]| {
        let mut dossier = Dossier::new(&snapshot, records);
        dossier.plots.len() > 1
            && dossier.assess(|_| {}).flagged_fields.len() > 5
            && dossier.ruling_at(mobile).is_none()
            && dossier
                .point(mobile)
                .is_some_and(|point| point.candidates.len() > 1 && point.voices.len() > 3)
    };
    let page = records::page_after(&registry.pool, "").await?;
    let disputed = records::by_farmer(&page).find(is_disputed).unwrap_or(&page);
    Ok(disputed[0].farmer.clone())
}
