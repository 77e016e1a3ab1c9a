use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use super::files::{FileOptions, open, read_json};
use crate::ranking::{self, Itinerary, Plan, Prediction, Report, Table};
use crate::tables::CsvWriter;

#[derive(clap::Args)]
pub struct Args {
    /// A table of villages, with the outcome blank where it is to be predicted
    areas: PathBuf,
    /// A JSON file, or JSON itself, that names the columns and groups them into themes
    #[arg(long, value_name = "JSON")]
    plan: String,
    /// Instead of every prediction, list where to make this many visits, with ranges and each theme's part
    #[arg(long, value_name = "N")]
    visits: Option<usize>,
    #[command(flatten)]
    file: FileOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let plan: Plan = read_json(&args.plan)?;
    let table = Table::read(
        open(&args.areas)?,
        &args.file.layout(&args.areas)?,
        &plan,
        args.file.notation(),
    )
    .with_context(|| args.areas.display().to_string())?;
    let forecast = ranking::forecast(&table, &plan).map_err(anyhow::Error::msg)?;
    describe(&forecast.report);
    let unknown = table
        .areas
        .into_iter()
        .zip(forecast.predictions)
        .filter(|(area, _)| area.found.is_none());
    let targets: Vec<(String, Prediction)> = unknown
        .map(|(area, prediction)| (area.id, prediction))
        .collect();
    if targets.is_empty() {
        eprintln!("no row's outcome is blank, so there is nothing to predict");
    }
    let csv = match args.visits {
        Some(visits) => {
            let itinerary = Itinerary::new(targets, visits, Itinerary::USUAL_RANDOM_SHARE, 0);
            let Itinerary {
                expected,
                expected_by_size,
                expected_at_random,
                ..
            } = itinerary;
            eprintln!(
                "expected: {expected:.0}, against {expected_by_size:.0} by size and {expected_at_random:.0} at random"
            );
            itinerary.csv()
        }
        None => {
            let mut csv = CsvWriter::with_header(&["id", "predicted"]);
            targets.iter().for_each(|(id, prediction)| {
                csv.row(&[id, &format_args!("{:.3}", prediction.predicted)])
            });
            csv.into_bytes()
        }
    };
    Ok(std::io::stdout().write_all(&csv)?)
}

fn describe(report: &Report) {
    eprintln!(
        "error on held-out {}: {:.2}",
        if report.holds_out_regions {
            "regions"
        } else {
            "villages of the one known region"
        },
        report.error
    );
    for trial in &report.models {
        eprintln!(
            "  {:30} {:8.2}  {:3.0}% of the blend",
            trial.model,
            trial.error,
            100.0 * trial.share
        );
    }
    for trial in &report.themes {
        eprintln!(
            "  theme {:24} {:8.2}  {:?}, {}",
            trial.theme,
            trial.error,
            trial.learner,
            if trial.kept { "kept" } else { "dropped" }
        );
    }
    eprintln!(
        "the targets can be told from the known villages {:.0}% of the time, where 50% is chance",
        100.0 * report.shift.separation
    );
    if !report.beats_size {
        eprintln!(
            "nothing beats size alone, so only size is used, with each known region's own rate"
        );
    }
}
