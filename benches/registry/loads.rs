//! Times loads beside `\copy`. One export is on disk at a time.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use pramana::simulate::{self, World};
use pramana::tables::XLSX_MEDIA_TYPE;
use reqwest::Method;

use crate::floors::Floors;
use crate::service::{KEY, Service, seconds};
use crate::{compare, reads};

const WORKBOOK_ROWS: usize = 50_000;

pub fn measure(service: &Service, floors: &Floors, world: &World, scratch: &Path) -> Result<()> {
    let (mut floor, mut load, export) = (0.0, 0.0, scratch.join("export.csv"));
    for (index, source) in world.sources.iter().enumerate() {
        simulate::export(world, index, &mut File::create(&export)?)?;
        floor += seconds(|| floors.load(source.name(), &export))?;
        let took = seconds(|| service.load(source.name(), &export))?;
        load += took;
        if index + 1 == world.sources.len() {
            let again = seconds(|| service.load(source.name(), &export))?;
            println!("the last export: {took:.2}s at first, {again:.2}s unchanged");
        }
        floors.keep_as_lines(source.name())?;
    }
    compare("first load", load, floor, "s");
    Ok(())
}

/// Loads the last export as a new source, with reads going on, and then some of it as a workbook.
pub fn measure_beside_reads(service: &Service, world: &World, scratch: &Path) -> Result<()> {
    let (export, mut copies) = (scratch.join("export.csv"), 0);
    let definition =
        serde_json::to_vec(&world.sources[world.sources.len() - 1].definition(&world.fields))?;
    service.call(Method::PUT, "/v1/sources/workbook", definition.clone())?;
    let load_a_copy = || {
        copies += 1;
        service.call(
            Method::PUT,
            &format!("/v1/sources/copy{copies}"),
            definition.clone(),
        )?;
        service.load(&format!("copy{copies}"), &export)
    };
    println!(
        "reads during loads: {}",
        service.while_repeating(load_a_copy, || reads::measure(
            service,
            world.farmers,
            scratch
        ))?
    );

    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    let rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_path(&export)?
        .into_records()
        .take(WORKBOOK_ROWS);
    let mut count = 0;
    for row in rows {
        sheet.write_row(count, 0, &row?)?;
        count += 1;
    }
    let request = service
        .client
        .post(format!("{}/v1/sources/workbook/records", service.url))
        .bearer_auth(KEY);
    let request = request
        .header("Content-Type", XLSX_MEDIA_TYPE)
        .body(workbook.save_to_buffer()?);
    println!(
        "a workbook of {count} rows: {:.2}s",
        seconds(|| Ok(request.send()?.error_for_status().map(drop)?))?
    );
    Ok(())
}
