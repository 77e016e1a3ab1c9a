//! Times the service beside bare Postgres, on the same simulated registry in the same run.
//!
//! `cargo bench --bench registry -- --farmers 100000`. It needs `psql`, `pgbench` and `wrk`.

mod floors;
mod linking;
mod partners;
mod reads;
mod service;

use std::fs::File;

use anyhow::Result;
use clap::Parser;
use pramana::db::{EmbeddedPostgres, Keep};
use pramana::simulate::{self, World};

use floors::Floors;
use service::{Service, seconds};

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 100_000)]
    farmers: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave the farmer ids unmapped, and measure linking instead
    #[arg(long)]
    unlinked: bool,
    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let world = World::new(args.farmers, args.seed);
    let scratch = tempfile::tempdir()?;
    let postgres = EmbeddedPostgres::start(Keep::Nothing)?;
    let floors = Floors::new(&postgres)?;
    let service = Service::start(&postgres)?;
    service.define(&world, args.unlinked)?;
    if args.unlinked {
        return linking::measure(&service, &world, scratch.path());
    }

    let (mut floor, mut load, mut reload) = (0.0, 0.0, 0.0);
    for (index, source) in world.sources.iter().enumerate() {
        let export = scratch.path().join("export.csv");
        simulate::export(&world, index, &mut File::create(&export)?)?;
        floor += seconds(|| floors.load(source.name(), &export))?;
        load += seconds(|| service.load(source.name(), &export))?;
        reload += seconds(|| service.load(source.name(), &export))?;
        floors.keep_as_lines(source.name())?;
    }
    println!("{} farmers", args.farmers);
    compare("first load", load, floor, "s");
    compare("unchanged reload", reload, floor, "s");

    floors.settle()?;
    let scan = seconds(|| floors.scan())?;
    let mut claims = 0;
    compare(
        "run",
        seconds(|| service.run().map(|found| claims = found))?,
        scan,
        "s",
    );
    println!(
        "the monthly linking pass: {:.2}s",
        seconds(|| service.await_linking())?
    );

    floors.settle()?;
    let idle = reads::measure(&service, args.farmers, scratch.path())?;
    compare(
        "reads",
        idle.per_second,
        floors.reads_per_second(args.farmers, scratch.path())?,
        "/s",
    );
    println!("idle reads: {idle}");
    let busy = service.while_running(|| reads::measure(&service, args.farmers, scratch.path()))?;
    println!("reads during runs: {busy}");

    println!(
        "peak service memory: {} MB",
        service.peak_memory_kb()? / 1024
    );
    println!(
        "disk: {:.1} bytes for each of {claims} claims",
        floors.registry_bytes()? / claims as f64
    );
    partners::measure(&service, &floors)
}

fn compare(work: &str, measured: f64, floor: f64, unit: &str) {
    println!(
        "{work}: {measured:.2}{unit}, floor {floor:.2}{unit}, ratio {:.2}",
        measured / floor
    );
}
