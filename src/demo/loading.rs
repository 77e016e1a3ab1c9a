//! The demo's places, fields and records.

use std::io::Cursor;

use super::ACTOR;
use crate::catalogue::{self, boundaries};
use crate::ingest::{Delivery, LoadOptions};
use crate::outreach;
use crate::registry::Registry;
use crate::simulate::{self, World};
use crate::tables::{CsvWriter, Layout};
use crate::values::{Level, today};

const REGISTERED_TWICE: usize = 8;

pub async fn define(registry: &Registry, world: &World) -> anyhow::Result<()> {
    let (pool, known) = (&registry.pool, registry.snapshot().await?.catalogue.clone());
    let places =
        catalogue::read_places(simulate::places_csv(world)?.as_slice(), &Layout::default())?;
    catalogue::put_places(pool, &known, places).await?;
    catalogue::put_fields(pool, &known, &world.fields).await?;
    let known = registry.snapshot().await?.catalogue.clone();
    for level in [Level::District, Level::Block] {
        boundaries::put(
            pool,
            boundaries::read(
                &known.places,
                simulate::boundaries_geojson(world, level).as_bytes(),
                None,
            )?,
        )
        .await?;
    }
    let contacts =
        outreach::read_contacts(&known, directory(world).as_slice(), &Layout::default())?;
    outreach::put_contacts(pool, &contacts).await?;
    Ok(())
}

/// One gram panchayat in five has no worker.
fn directory(world: &World) -> Vec<u8> {
    let mut csv = CsvWriter::with_header(&["role", "place", "name"]);
    for (index, place) in world.geography.places().enumerate() {
        match place.level {
            Level::Block => csv.row(&[&"kendra", &place.code, &place.name]),
            Level::GramPanchayat if index % 5 > 0 => csv.row(&[
                &"extension_worker",
                &place.code,
                &format_args!("VAW {}", place.name),
            ]),
            _ => {}
        }
    }
    csv.into_bytes()
}

pub async fn load(registry: &Registry, world: &World, source: usize) -> anyhow::Result<()> {
    let (name, definition) = (
        world.sources[source].name(),
        world.sources[source].definition(&world.fields),
    );
    catalogue::put_source(
        &registry.pool,
        &registry.snapshot().await?.catalogue,
        name,
        &definition,
    )
    .await?;
    let mut export = Vec::new();
    simulate::export(world, source, &mut export)?;
    deliver(registry, name, export).await
}

/// Sends the first source's first rows again, under new record ids and farmer ids.
pub async fn register_some_twice(registry: &Registry, world: &World) -> anyhow::Result<()> {
    let mut export = Vec::new();
    simulate::export(world, 0, &mut export)?;
    let export = String::from_utf8(export)?;
    let mut lines = export.lines();
    let header = lines.next().unwrap_or_default().to_owned();
    let again = lines
        .take(REGISTERED_TWICE)
        .map(|line| format!("X{}", line.replacen(",KO1", ",KO9", 1)));
    deliver(
        registry,
        world.sources[0].name(),
        [header]
            .into_iter()
            .chain(again)
            .collect::<Vec<_>>()
            .join("\n")
            .into(),
    )
    .await
}

async fn deliver(registry: &Registry, source: &str, export: Vec<u8>) -> anyhow::Result<()> {
    let catalogue = registry.snapshot().await?.catalogue.clone();
    let delivery = Delivery {
        source: catalogue.source(source)?.id,
        catalogue,
        vault: registry.vault.clone(),
        layout: Layout::default(),
        options: LoadOptions::default(),
        sender: ACTOR.into(),
        arrived: today(),
    };
    delivery.ingest(registry, Cursor::new(export)).await?;
    Ok(())
}
