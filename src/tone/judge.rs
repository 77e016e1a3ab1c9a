use std::ops::Range;

use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::classifier::Classifier;
use super::expressions::{Hit, List};
use super::label::Label;
use super::words::{sentences, words};

/// A sentence's weights come to this much when its score is three quarters of the most.
const STRONG: f64 = 3.0;

pub struct Judge {
    pub list: List,
    pub classifier: Option<Classifier>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ToneSentence)]
pub struct Sentence {
    pub text: String,
    pub label: Label,
    /// From -1, adverse, to 1.
    pub score: f64,
    pub hits: Vec<Hit>,
}

impl Judge {
    pub fn sentence(&self, text: &str) -> Sentence {
        let words = words(text);
        let hits = self.list.hits(&words);
        let by_the_list = || {
            (
                Label::of_hits(&hits),
                (hits.iter().map(|hit| hit.weight).sum::<f64>() / STRONG).tanh() + 0.0,
            )
        };
        let (label, score) = self
            .classifier
            .as_ref()
            .map_or_else(by_the_list, |classifier| classifier.classify(&words, &hits));
        Sentence {
            text: text.into(),
            label,
            score,
            hits,
        }
    }

    /// A report's tone is the mean over its sentences, so its length does not count.
    pub fn report(&self, text: &str) -> (f64, Vec<Sentence>) {
        let judged: Vec<Sentence> = sentences(text)
            .into_par_iter()
            .map(|span: Range<usize>| self.sentence(&text[span]))
            .collect();
        (
            judged.iter().map(|sentence| sentence.score).sum::<f64>() / judged.len().max(1) as f64,
            judged,
        )
    }
}
