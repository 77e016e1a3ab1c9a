//! Times the service beside bare Postgres, on the same simulated registry in the same run.
//!
//! `cargo bench --bench registry -- --farmers 100000`. It needs `psql`, `pgbench` and `wrk`.

mod console;
mod everyday;
mod floors;
mod fuse;
mod linking;
mod loads;
mod partners;
mod reads;
mod service;
mod strain;

use anyhow::Result;
use clap::Parser;
use pramana::db::{EmbeddedPostgres, Keep};
use pramana::simulate::World;

use floors::Floors;
use service::{Service, seconds};

/// The linking pass is timed for this long, and then stopped.
const LINKING_SECONDS: u64 = 20;

#[derive(Parser)]
struct Args {
    #[arg(long, default_value_t = 100_000)]
    farmers: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave the farmer ids unmapped, and measure linking instead
    #[arg(long)]
    unlinked: bool,
    /// Time `fuse` instead, beside this command, which is given a file of claims
    #[arg(long, value_name = "COMMAND")]
    fuse_peer: Option<String>,
    /// Instead, have one caller misbehave in several ways, and time another's reads
    #[arg(long)]
    strain: bool,
    /// Also make twelve more runs, and show how the database grows
    #[arg(long)]
    year: bool,
    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let world = World::new(args.farmers, args.seed);
    let scratch = tempfile::tempdir()?;
    if let Some(peer) = &args.fuse_peer {
        return fuse::measure(peer, args.seed, scratch.path());
    }
    if args.strain {
        return strain::measure(&world, args.seed, scratch.path());
    }
    let postgres = EmbeddedPostgres::start(Keep::Nothing)?;
    let floors = Floors::new(&postgres)?;
    let service = Service::start(&postgres)?;
    service.define(&world, args.unlinked)?;
    if args.unlinked {
        return linking::measure(&service, &world, scratch.path());
    }

    println!("{} farmers", args.farmers);
    loads::measure(&service, &floors, &world, scratch.path())?;
    floors.settle()?;
    let scan = seconds(|| floors.scan())?;
    let read_floor = floors.reads_per_second(args.farmers, scratch.path())?;
    floors.sql("floors", "DROP TABLE lines")?;

    let mut claims = 0;
    compare(
        "run",
        seconds(|| service.run().map(|found| claims = found))?,
        scan,
        "s",
    );
    time_linking(&service, &floors)?;
    floors.settle()?;
    let show_disk = |when: &str| {
        let bytes = floors.registry_bytes()? / claims as f64;
        println!("disk {when}: {bytes:.2} bytes for each of {claims} claims");
        anyhow::Ok(())
    };
    show_disk("after a run")?;
    for _ in (0..12).filter(|_| args.year) {
        service.run()?;
        service.await_draft()?;
        floors.stop_linking()?;
        floors.settle()?;
        show_disk("after another")?;
    }

    let read = || reads::measure(&service, args.farmers, scratch.path());
    let idle = read()?;
    compare("reads", idle.per_second, read_floor, "/s");
    println!("idle reads: {idle}");
    everyday::measure(&service, &floors)?;
    partners::measure(&service, &floors)?;
    println!(
        "reads during runs: {}",
        service.while_repeating(|| service.run().map(drop), read)?
    );
    service.await_draft()?;
    floors.stop_linking()?;
    loads::measure_beside_reads(&service, &world, scratch.path())?;
    println!(
        "peak service memory: {} MB",
        service.peak_memory_kb()? / 1024
    );
    Ok(())
}

fn time_linking(service: &Service, floors: &Floors) -> Result<()> {
    service.await_draft()?;
    let took = seconds(|| service.await_linking(LINKING_SECONDS))?;
    let query = "SELECT count(*) FROM profiles, linking WHERE pass_farmer IS NULL
                 OR (home, farmer) <= (pass_home COLLATE \"C\", pass_farmer COLLATE \"C\")";
    let farmers: f64 = floors.sql("postgres", query)?.trim().parse()?;
    println!(
        "the monthly linking pass: {:.0} farmers a second",
        farmers / took
    );
    floors.stop_linking()
}

fn compare(work: &str, measured: f64, floor: f64, unit: &str) {
    println!(
        "{work}: {measured:.2}{unit}, floor {floor:.2}{unit}, ratio {:.2}",
        measured / floor
    );
}
