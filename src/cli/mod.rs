//! The `pramana` command.

mod database;
mod demo;
mod files;
mod fuse;
mod import;
mod link;
mod rank;
mod secrets;
mod serve;
mod simulate;
mod tone;
mod upkeep;

use std::io::{IsTerminal, Write};

use anyhow::Context;
use clap::Parser;
use tracing_subscriber::EnvFilter;

use crate::reports;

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
    /// Predict a count for the villages where it is not known, without a database
    Rank(rank::Args),
    /// Label sentences as positive, negative or neutral, without a database
    Tone(tone::Args),
    /// Copy the whole registry to a file, even while it is being served
    Backup(upkeep::Args),
    /// Fill an empty database, or a new data directory, from a backup
    Restore(upkeep::Args),
    /// Protect the registry with a new secret key; without a key file, give it as PRAMANA_NEW_SECRET_KEY
    RotateSecretKey(database::Location),
    /// Print the API's OpenAPI description
    Openapi,
    #[command(name = reports::PDF_COMMAND, hide = true)]
    ReadPdf,
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        start_logging()?;
        match self {
            Self::Serve(args) => block_on(serve::run(args)),
            Self::Demo(args) => block_on(demo::run(args)),
            Self::Simulate(args) => simulate::run(args),
            Self::Import(args) => block_on(import::run(args)),
            Self::Fuse(args) => fuse::run(args),
            Self::Link(args) => link::run(args),
            Self::Rank(args) => rank::run(args),
            Self::Tone(args) => tone::run(args),
            Self::ReadPdf => reports::answer_as_pdf_reader(),
            Self::Backup(args) => upkeep::backup(args),
            Self::Restore(args) => block_on(upkeep::restore(args)),
            Self::RotateSecretKey(location) => block_on(upkeep::rotate_secret_key(location)),
            Self::Openapi => {
                Ok(std::io::stdout().write_all(crate::http::openapi_yaml().as_bytes())?)
            }
        }
    }
}

/// JSON lines, unless a person is watching.
fn start_logging() -> anyhow::Result<()> {
    let filter =
        secrets::from_environment("PRAMANA_LOG").unwrap_or_else(|| "warn,pramana=info".into());
    let filter = EnvFilter::try_new(filter)
        .context("PRAMANA_LOG should look like `debug`, or `warn,pramana=info`")?;
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr);
    match std::io::stderr().is_terminal() {
        true => logger.init(),
        false => logger
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .init(),
    }
    Ok(())
}

fn block_on(task: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(task);
    // A fit in progress is of no use now; the next start takes its run up again.
    runtime.shutdown_background();
    outcome
}
