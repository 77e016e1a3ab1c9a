use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use chrono::NaiveDate;
use futures_util::TryStreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use reqwest::{Body, Client, Url};
use serde_json::Value;
use tokio_util::io::ReaderStream;

use super::files::{FileOptions, open};
use super::secrets::{ADMIN_KEY, from_environment};
use crate::ingest::LoadOptions;
use crate::tables::{CsvWriter, Format};

const COUNTS: [&str; 8] = [
    "accepted",
    "rejected",
    "set_aside",
    "added",
    "changed",
    "unchanged",
    "outdated",
    "retired",
];

#[derive(clap::Args)]
#[command(after_help = "The API key comes from PRAMANA_KEY, or else from PRAMANA_ADMIN_KEY.")]
pub struct Args {
    /// The service's address, such as http://127.0.0.1:8080
    #[arg(long)]
    url: Url,
    #[arg(long, value_name = "NAME")]
    source: String,
    /// CSV, JSON, NDJSON or xlsx, gzipped or not. Each file is a load of its own
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Report what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The file holds all of the source's records: retire those that it lacks
    #[arg(long)]
    snapshot: bool,
    /// Let a snapshot retire an unusual share of the records
    #[arg(long, requires = "snapshot")]
    confirm: bool,
    /// The export's date, for a source whose rows have none
    #[arg(long, value_name = "YYYY-MM-DD")]
    as_of: Option<NaiveDate>,
    /// Read a mapped column that the file lacks as blank
    #[arg(long)]
    allow_missing: bool,
    #[command(flatten)]
    file: FileOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let key = from_environment("PRAMANA_KEY")
        .or_else(|| from_environment(ADMIN_KEY))
        .context("set PRAMANA_KEY to an API key")?;
    if args.snapshot && args.files.len() > 1 {
        bail!("a snapshot is one file; with several, each would retire the records of the others");
    }
    // A mistyped name should stop everything before anything is loaded.
    args.files
        .iter()
        .try_for_each(|path| open(path).map(drop))?;
    let client = crate::client::builder().build()?;

    let mut csv = CsvWriter::with_header(&[&["file", "load", "status"], &COUNTS[..]].concat());
    for path in &args.files {
        let load = upload(&client, &key, &args, path)
            .await
            .with_context(|| path.display().to_string())?;
        advise(&load);
        let (file, status) = (path.display(), load["status"].as_str().unwrap_or_default());
        let counts = COUNTS
            .iter()
            .map(|count| &load[count] as &dyn std::fmt::Display);
        csv.row(
            &[&file as &dyn std::fmt::Display, &load["id"], &status]
                .into_iter()
                .chain(counts)
                .collect::<Vec<_>>(),
        );
        std::io::stdout().write_all(&std::mem::take(&mut csv).into_bytes())?;
    }
    Ok(())
}

async fn upload(client: &Client, key: &str, args: &Args, path: &Path) -> anyhow::Result<Value> {
    let file = tokio::fs::File::from_std(open(path)?);
    let about = file.metadata().await?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {elapsed}")?;
    let bar = ProgressBar::new(about.len())
        .with_style(style)
        .with_message(path.display().to_string());
    let progress = bar.clone();
    let chunks = ReaderStream::with_capacity(file, 256 << 10)
        .inspect_ok(move |chunk| progress.inc(chunk.len() as u64));

    let mut url = args.url.clone();
    let segments = ["v1", "sources", &args.source, "records"];
    url.path_segments_mut()
        .ok()
        .context("--url should look like http://127.0.0.1:8080")?
        .pop_if_empty()
        .extend(segments);
    let options = LoadOptions {
        dry_run: args.dry_run,
        snapshot: args.snapshot,
        confirm: args.confirm,
        as_of: args.as_of,
        allow_missing: args.allow_missing,
        dates: args.file.dates,
        decimals: args.file.decimals,
        sheet: args.file.sheet.clone(),
    };
    let media_type = format!(
        "{}; charset={}",
        Format::of_path(path).media_type(),
        args.file.charset
    );
    let mut request = client
        .post(url)
        .query(&options)
        .bearer_auth(key)
        .header(CONTENT_TYPE, media_type);
    if about.is_file() {
        request = request.header(CONTENT_LENGTH, about.len());
    }
    let response = request
        .body(Body::wrap_stream(chunks))
        .send()
        .await
        .context("the upload did not reach the service")?;
    bar.finish_and_clear();
    let status = response.status();
    let answer: Value = response
        .json()
        .await
        .with_context(|| format!("the answer ({status}) is not Pramana's"))?;
    if !status.is_success() {
        bail!(
            "{} ({status})",
            answer["detail"].as_str().unwrap_or("refused")
        );
    }
    Ok(answer)
}

fn advise(load: &Value) {
    let items = |member: &str| load[member].as_array().cloned().unwrap_or_default();
    let text = |value: &Value| value.as_str().unwrap_or("row").to_owned();
    for problem in items("problem_counts") {
        eprintln!(
            "{} × {}: {}",
            problem["count"],
            text(&problem["column"]),
            text(&problem["reason"])
        );
    }
    if !items("problem_counts").is_empty() {
        eprintln!("Each is listed at /v1/loads/{}/problems.csv", load["id"]);
    }
    for (member, what) in [
        ("unmapped_columns", "Not mapped, so not stored"),
        ("missing_columns", "Mapped, but not in the file"),
    ] {
        let columns: Vec<String> = items(member).iter().map(text).collect();
        if !columns.is_empty() {
            eprintln!("{what}: {}", columns.join(", "));
        }
    }
}
