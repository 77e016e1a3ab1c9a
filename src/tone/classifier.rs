//! Learns from labelled sentences, and checks itself against the plain list.

use std::collections::BTreeMap;
use std::io::Read;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64;

use super::expressions::{Hit, List};
use super::features::{Features, Vocabulary};
use super::label::Label;
use super::words::{Word, words};
use crate::learning::{Softmax, SparseRow};
use crate::tables::{self, Columns, Layout, TableError, unescape_formula};
use crate::values::text::{is_placeholder, tidy};

const FOLDS: u64 = 5;
const SHRINKAGE: f64 = 0.15;
const FEWEST_LABELLED: usize = 30;
pub const MAX_LABELLED: usize = 50_000;
const MOST_MISLEADING: usize = 15;

pub type Labelled = (String, Label);

#[derive(Clone, Serialize, Deserialize)]
pub struct Classifier {
    labels: Vec<Label>,
    vocabulary: Vocabulary,
    model: Softmax,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = ToneAssessment)]
pub struct Assessment {
    pub labelled: usize,
    pub list_accuracy: Option<f64>,
    /// Cross-validated. Null under 30 sentences.
    pub classifier_accuracy: Option<f64>,
    /// Only when it is the more accurate.
    pub uses_classifier: bool,
    /// The worst first.
    pub misleading: Vec<Misleading>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Misleading {
    pub expression: String,
    /// The labelled sentences that hold it, and those of them whose label it went against.
    pub sentences: usize,
    pub wrong: usize,
}

/// Rows that are left blank are passed over.
pub fn read_labelled(input: impl Read, layout: &Layout) -> Result<Vec<Labelled>, TableError> {
    let mut labelled = Vec::new();
    tables::read(
        input,
        layout,
        &mut Columns::required(["text", "label"]),
        |row| {
            row.require_whole()?;
            if labelled.len() == MAX_LABELLED {
                return Err(TableError::TooLarge(format!(
                    "the file is over the limit of {MAX_LABELLED} labelled sentences"
                )));
            }
            if !is_placeholder(&tidy(row.cell(1))) {
                let label = Label::read(row.cell(1))
                    .ok_or_else(|| row.error("the label must be positive, negative or neutral"))?;
                labelled.push((unescape_formula(row.cell(0)).into(), label));
            }
            Ok(())
        },
    )?;
    Ok(labelled)
}

impl Classifier {
    /// Gives a classifier only if it beats the list.
    pub fn learn(list: &List, labelled: &[Labelled]) -> (Option<Self>, Assessment) {
        let read = |(text, _): &Labelled| {
            let words = words(text);
            let hits = list.hits(&words);
            (Features::of(&words, &hits), hits)
        };
        let (features, hits): (Vec<Features>, Vec<Vec<Hit>>) =
            labelled.par_iter().map(read).unzip();
        let accuracy =
            |right: usize| (!labelled.is_empty()).then(|| right as f64 / labelled.len() as f64);
        let right_by_list = hits
            .iter()
            .zip(labelled)
            .filter(|(hits, (_, label))| Label::of_hits(hits) == *label)
            .count();
        let assessment = Assessment {
            labelled: labelled.len(),
            list_accuracy: accuracy(right_by_list),
            misleading: misleading(&hits, labelled),
            ..Assessment::default()
        };
        if labelled.len() < FEWEST_LABELLED {
            return (None, assessment);
        }
        let (classifier, right) = Self::cross_validated(&features, labelled);
        // One that only repeats the commonest label would give every report the same tone.
        let count_of = |label: Label| labelled.iter().filter(|(_, given)| *given == label).count();
        let uses_classifier =
            right > right_by_list && Label::ALL.into_iter().all(|label| right > count_of(label));
        (
            uses_classifier.then_some(classifier),
            Assessment {
                classifier_accuracy: accuracy(right),
                uses_classifier,
                ..assessment
            },
        )
    }

    /// With how many sentences it got right when they were held out. Copies of one are held out together.
    fn cross_validated(features: &[Features], labelled: &[Labelled]) -> (Self, usize) {
        let labels: Vec<Label> = Label::ALL
            .into_iter()
            .filter(|label| labelled.iter().any(|(_, given)| given == label))
            .collect();
        let vocabulary = Vocabulary::of(features);
        let rows: Vec<SparseRow> = features
            .par_iter()
            .map(|features| vocabulary.row(features))
            .collect();
        let example = |index: usize| {
            (
                &rows[index],
                labels.partition_point(|label| *label < labelled[index].1),
            )
        };
        let fold_of = |index: &usize| xxh3_64(labelled[*index].0.as_bytes()) % FOLDS;
        let without = |fold: u64| {
            let examples: Vec<_> = (0..rows.len())
                .filter(|index| fold_of(index) != fold)
                .map(example)
                .collect();
            Softmax::fit(&examples, vocabulary.width(), labels.len(), SHRINKAGE)
        };
        let mut models: Vec<Softmax> = (0..=FOLDS).into_par_iter().map(without).collect();
        let right = (0..rows.len())
            .filter(|index| {
                likeliest(&models[fold_of(index) as usize].chances(&rows[*index]))
                    == example(*index).1
            })
            .count();
        (
            Self {
                model: models.swap_remove(FOLDS as usize),
                labels,
                vocabulary,
            },
            right,
        )
    }

    /// The score is the chance of praise less the chance of blame.
    pub fn classify(&self, words: &[Word], hits: &[Hit]) -> (Label, f64) {
        let chances = self
            .model
            .chances(&self.vocabulary.row(&Features::of(words, hits)));
        (
            self.labels[likeliest(&chances)],
            self.labels
                .iter()
                .zip(&chances)
                .map(|(label, chance)| label.sign() * chance)
                .sum(),
        )
    }
}

fn likeliest(chances: &[f64]) -> usize {
    (0..chances.len())
        .max_by(|a, b| chances[*a].total_cmp(&chances[*b]))
        .unwrap_or_default()
}

fn misleading(hits: &[Vec<Hit>], labelled: &[Labelled]) -> Vec<Misleading> {
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    for (hits, (_, label)) in hits.iter().zip(labelled) {
        let said: BTreeMap<&str, f64> = hits
            .iter()
            .filter(|hit| hit.weight != 0.0)
            .map(|hit| (hit.expression.as_str(), hit.weight))
            .collect();
        for (expression, weight) in said {
            let (sentences, wrong) = counts.entry(expression).or_default();
            (*sentences, *wrong) = (
                *sentences + 1,
                *wrong + usize::from(weight * label.sign() <= 0.0),
            );
        }
    }
    let mostly_wrong = counts
        .into_iter()
        .filter(|(_, (sentences, wrong))| 2 * wrong > *sentences);
    let mut worst: Vec<Misleading> = mostly_wrong
        .map(|(expression, (sentences, wrong))| Misleading {
            expression: expression.into(),
            sentences,
            wrong,
        })
        .collect();
    worst.sort_by_key(|entry| std::cmp::Reverse(2 * entry.wrong - entry.sentences));
    worst.truncate(MOST_MISLEADING);
    worst
}
