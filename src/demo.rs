//! Fills a registry with simulated farmers, for the demo.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};

use crate::auth::{self, NewKey, Role};
use crate::catalogue;
use crate::farmers::{Address, Dossier};
use crate::ingest::{Delivery, LoadOptions};
use crate::records;
use crate::registry::Registry;
use crate::runs::{self, Status};
use crate::simulate::{self, World};
use crate::tables::Layout;
use crate::truth::Method;
use crate::values::today;

const SEED: u64 = 2027;
const ACTOR: &str = "demo";

/// Where to start looking.
pub struct Tour {
    /// By role.
    pub keys: Vec<(&'static str, String)>,
    /// One whose sources disagree on the mobile number.
    pub farmer: String,
}

/// On a registry that it has filled before, it only makes new keys.
pub async fn prepare(registry: &Arc<Registry>, farmers: usize) -> anyhow::Result<Tour> {
    if registry.snapshot().await?.run.is_none() {
        load(registry, &World::new(farmers, SEED)).await?;
        run(registry).await?;
    }
    let snapshot = registry.snapshot().await?;
    let mut keys = Vec::new();
    for (name, role) in [
        ("portal", Role::Portal),
        ("operator", Role::Operator),
        ("officer", Role::Officer),
    ] {
        let new = NewKey {
            name: format!("demo {name}"),
            role,
            source: None,
            places: None,
            agreement: None,
            expires_at: None,
        };
        keys.push((
            name,
            auth::create_key(&registry.pool, &snapshot.catalogue, &new)
                .await?
                .key,
        ));
    }

    let mobile = Address::of_farmer(snapshot.catalogue.known_field("mobile")?);
    let is_disputed = |records: &&[records::Record]| {
        Dossier::new(&snapshot, records)
            .point(mobile)
            .is_some_and(|point| point.candidates.len() > 1 && point.voices.len() > 3)
    };
    let page = records::page_after(&registry.pool, "").await?;
    let disputed = records::by_farmer(&page)
        .find(is_disputed)
        .context("no simulated farmer has a disputed number")?;
    Ok(Tour {
        keys,
        farmer: disputed[0].farmer.clone(),
    })
}

async fn load(registry: &Registry, world: &World) -> anyhow::Result<()> {
    let (pool, known) = (&registry.pool, registry.snapshot().await?.catalogue.clone());
    let places =
        catalogue::read_places(simulate::places_csv(world)?.as_slice(), &Layout::default())?;
    catalogue::put_places(pool, &known, places).await?;
    catalogue::put_fields(pool, &known, &world.fields).await?;
    for (index, source) in world.sources.iter().enumerate() {
        catalogue::put_source(
            pool,
            &known,
            source.name(),
            &source.definition(&world.fields),
        )
        .await?;
        let catalogue = registry.snapshot().await?.catalogue.clone();
        let mut export = Vec::new();
        simulate::export(world, index, &mut export)?;
        let delivery = Delivery {
            source: catalogue.source(source.name())?.id,
            catalogue,
            vault: registry.vault.clone(),
            layout: Layout::default(),
            options: LoadOptions::default(),
            sender: ACTOR.into(),
            arrived: today(),
        };
        delivery.ingest(pool, Cursor::new(export)).await?;
    }
    Ok(())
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
