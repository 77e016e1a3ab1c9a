use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use rayon::prelude::*;

use super::files::{FileOptions, open};
use crate::tables::{self, Columns, CsvWriter, Layout, TableError};
use crate::tone::{self, Assessment, Classifier, Judge, List};

#[derive(clap::Args)]
pub struct Args {
    /// A table with the column text
    sentences: PathBuf,
    /// A table with the columns expression and weight; by default, the shipped list of audit language
    #[arg(long, value_name = "CSV")]
    expressions: Option<PathBuf>,
    /// A table with the columns text and label (positive, negative or neutral), to train a classifier on
    #[arg(long, value_name = "CSV")]
    labelled: Option<PathBuf>,
    #[command(flatten)]
    file: FileOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let expressions = args
        .expressions
        .as_deref()
        .map(|path| read(&args.file, path, tone::read_expressions))
        .transpose()?;
    let mut judge = Judge {
        list: List::new(expressions.unwrap_or_else(tone::audit_expressions)),
        classifier: None,
    };
    let texts = read(&args.file, &args.sentences, read_texts)?;
    if let Some(path) = &args.labelled {
        let (classifier, assessment) =
            Classifier::learn(&judge.list, &read(&args.file, path, tone::read_labelled)?);
        describe(&assessment);
        judge.classifier = classifier;
    }
    let mut csv = CsvWriter::with_header(&["text", "label", "score"]);
    for sentence in texts
        .par_iter()
        .map(|text| judge.sentence(text))
        .collect::<Vec<_>>()
    {
        csv.row(&[
            &sentence.text,
            &sentence.label,
            &format_args!("{:.4}", sentence.score),
        ]);
    }
    Ok(std::io::stdout().write_all(&csv.into_bytes())?)
}

fn read<T>(
    options: &FileOptions,
    path: &Path,
    reader: impl FnOnce(std::fs::File, &Layout) -> Result<T, TableError>,
) -> anyhow::Result<T> {
    reader(open(path)?, &options.layout(path)?).with_context(|| path.display().to_string())
}

fn read_texts(file: std::fs::File, layout: &Layout) -> Result<Vec<String>, TableError> {
    let mut texts = Vec::new();
    tables::read(file, layout, &mut Columns::required(["text"]), |row| {
        row.require_whole()
            .map(|()| texts.push(row.cell(0).to_owned()))
    })?;
    Ok(texts)
}

fn describe(assessment: &Assessment) {
    let [list, classifier] = [assessment.list_accuracy, assessment.classifier_accuracy]
        .map(|share| share.map_or("untried".into(), |share| format!("{share:.3}")));
    let used = if assessment.uses_classifier {
        "classifier"
    } else {
        "list"
    };
    eprintln!(
        "accuracy on {} labelled sentences: list {list}, classifier {classifier} (cross-validated); using the {used}",
        assessment.labelled
    );
    for entry in &assessment.misleading {
        eprintln!(
            "  `{}` misleads in {} of {}",
            entry.expression, entry.wrong, entry.sentences
        );
    }
}
