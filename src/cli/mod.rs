//! The `pramana` command.

mod demo;
mod files;
mod fuse;
mod import;
mod link;
mod secrets;
mod serve;
mod simulate;

use std::io::{IsTerminal, Write};

use clap::Parser;
use tracing_subscriber::EnvFilter;

/// Golden records for farmers, with the probability that each value is true.
#[derive(Parser)]
#[command(name = "pramana", version)]
pub enum Command {
    /// Run the service
    Serve(serve::Args),
    /// Serve a simulated registry, loaded and scored
    Demo(demo::Args),
    /// Write a simulated registry and its truth
    Simulate(simulate::Args),
    /// Upload a source's exports to a running service
    Import(import::Args),
    /// Find the truth in a file of claims, without a database
    Fuse(fuse::Args),
    /// Find which records in a file are one person, without a database
    Link(link::Args),
    /// Print the API's OpenAPI description
    Openapi,
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        let filter =
            EnvFilter::try_from_env("PRAMANA_LOG").unwrap_or_else(|_| "warn,pramana=info".into());
        let logger = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(std::io::stderr);
        logger.with_ansi(std::io::stderr().is_terminal()).init();
        match self {
            Self::Serve(args) => block_on(serve::run(args)),
            Self::Demo(args) => block_on(demo::run(args)),
            Self::Simulate(args) => simulate::run(args),
            Self::Import(args) => block_on(import::run(args)),
            Self::Fuse(args) => fuse::run(args),
            Self::Link(args) => link::run(args),
            Self::Openapi => {
                Ok(std::io::stdout().write_all(crate::http::openapi_yaml().as_bytes())?)
            }
        }
    }
}

fn block_on(task: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(task);
    // A fit in progress is of no use now; the next start takes its run up again.
    runtime.shutdown_background();
    outcome
}
