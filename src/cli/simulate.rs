use std::path::PathBuf;

use anyhow::Context;

use crate::simulate::{World, write_registry};

#[derive(clap::Args)]
pub struct Args {
    dir: PathBuf,
    #[arg(long, default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    farmers: u32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave out the files of true values, which are larger than the exports
    #[arg(long)]
    no_truth: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let world = World::new(args.farmers as usize, args.seed);
    write_registry(&world, &args.dir, !args.no_truth)
        .with_context(|| format!("cannot write to {}", args.dir.display()))?;
    eprintln!(
        "Wrote {} farmers in {} exports to {}",
        world.farmers,
        world.sources.len(),
        args.dir.display()
    );
    Ok(())
}
