use std::path::PathBuf;

use anyhow::Context;

use super::files::{FileOptions, open, read_json, report_set_aside};
use crate::fuse::{self, ClaimsFile, Fields};
use crate::tables::Layout;
use crate::truth::Method;

#[derive(clap::Args)]
pub struct Args {
    /// A table with the columns source, entity, field and value
    claims: PathBuf,
    /// A JSON file, or JSON itself, that describes fields by name; the others are text
    #[arg(long, value_name = "JSON")]
    fields: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    model: Method,
    /// Values known to be true: a table with the columns entity, field and value
    #[arg(long, value_name = "CSV")]
    verified: Option<PathBuf>,
    #[command(flatten)]
    file: FileOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let fields: Fields = args
        .fields
        .as_deref()
        .map(read_json)
        .transpose()?
        .unwrap_or_default();
    let mut claims = ClaimsFile::read(
        open(&args.claims)?,
        &args.file.layout(&args.claims)?,
        &fields,
        args.file.notation(),
    )
    .with_context(|| args.claims.display().to_string())?;
    report_set_aside(&claims.set_aside);
    if let Some(path) = &args.verified {
        let unclaimed = claims
            .verify(open(path)?, &Layout::of_path(path))
            .with_context(|| path.display().to_string())?;
        if unclaimed > 0 {
            eprintln!(
                "passed over {unclaimed} verified values whose entity or field has no claims"
            );
        }
    }
    let model = fuse::fit(&claims, args.model);
    for pair in &model.copying {
        eprintln!(
            "{} seems to copy {:.0}% of its values from {}",
            pair.copier,
            100.0 * pair.rate,
            pair.original
        );
    }
    Ok(fuse::write_winners(
        &claims,
        &model,
        &mut std::io::stdout().lock(),
    )?)
}
