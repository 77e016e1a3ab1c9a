//! The candidates of an explanation, and the sentence that sums them up.

use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

use crate::truth::Confidence;
use crate::values::Served;

#[derive(Serialize, ToSchema)]
pub struct Candidate {
    pub value: Served,
    pub confidence: Confidence,
    /// The sum of `prior`, `calibration` and every contribution's `amount`.
    pub score: f64,
    /// The part that no single source accounts for: mainly how common the value is.
    pub prior: f64,
    /// The adjustment that phone surveys call for.
    pub calibration: f64,
    /// Who gives this value.
    pub claims: Vec<Statement>,
    /// What each source adds to the score, or takes from it.
    pub contributions: Vec<Contribution>,
}

#[derive(Serialize, ToSchema)]
pub struct Statement {
    pub source: String,
    /// As the source wrote it. Aadhaar and account numbers are masked.
    pub written: String,
    pub observed_at: Option<NaiveDate>,
    /// The source's trust for this field.
    pub trust: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct Contribution {
    pub source: String,
    /// Whether the source gives this candidate, or another.
    pub agrees: bool,
    pub amount: f64,
    /// What the source would have added on top, had it not repeated `copied_from`.
    pub discounted: f64,
    pub copied_from: Option<String>,
}

pub fn summarise(candidates: &[Candidate], served: usize) -> String {
    let Some(chosen) = candidates.get(served) else {
        return "No source gives a value.".into();
    };
    // Rounding up to 100% would promise a certainty that no model has.
    let percent = (100.0 * chosen.confidence.get()).round().min(99.0);
    let mut sentence = format!("{} is {percent}% likely to be right: ", chosen.value);
    sentence += &match (chosen.claims.len(), candidates.len()) {
        (1, 1) => format!("only {} gives it", sources_of(chosen)),
        (_, 1) => format!("{} agree on it", sources_of(chosen)),
        _ => format!("it comes from {}", sources_of(chosen)),
    };
    let copies = chosen.contributions.iter().filter(|part| part.agrees);
    let copies = copies.filter_map(|part| {
        Some(format!(
            "{} copies {}",
            part.source,
            part.copied_from.as_ref()?
        ))
    });
    let copies = listed(copies.collect());
    if !copies.is_empty() {
        sentence += &format!(" (counted once where {copies})");
    }
    let rivals = candidates
        .iter()
        .enumerate()
        .filter(|(index, _)| *index != served);
    let rivals = listed(
        rivals
            .map(|(_, rival)| format!("{} from {}", rival.value, sources_of(rival)))
            .collect(),
    );
    if !rivals.is_empty() {
        sentence += &format!(", against {rivals}");
    }
    sentence + "."
}

fn sources_of(candidate: &Candidate) -> String {
    listed(
        candidate
            .claims
            .iter()
            .map(|claim| claim.source.clone())
            .collect(),
    )
}

/// `a, b and c`.
fn listed(mut items: Vec<String>) -> String {
    match items.pop() {
        Some(last) if items.is_empty() => last,
        Some(last) => format!("{} and {last}", items.join(", ")),
        None => String::new(),
    }
}
