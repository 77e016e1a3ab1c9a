use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::files::{FileOptions, open, read_json, report_set_aside};
use crate::link::RecordsFile;

#[derive(clap::Args)]
pub struct Args {
    /// A table with the column record_id, and a column for each identifying field
    records: PathBuf,
    /// A JSON file, or JSON itself, that describes fields by name; those marked `identifies` are used
    #[arg(long, value_name = "JSON")]
    fields: String,
    #[command(flatten)]
    file: FileOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (fields, layout) = (read_json(&args.fields)?, args.file.layout(&args.records)?);
    let records = RecordsFile::read(open(&args.records)?, &layout, &fields, args.file.notation())
        .with_context(|| args.records.display().to_string())?;
    report_set_aside(&records.set_aside);
    Ok(std::io::stdout().write_all(&records.link())?)
}
