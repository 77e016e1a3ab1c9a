//! How a point's claims came about: each was copied, is out of date, or is the source's own.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::labels::Labels;
use super::lexicon::{FIRST_COMMON, Lexicon};
use super::mistakes::{Case, Chance, Mistakes, PerHypothesis};
use super::open::Open;
use super::shape::Shape;
use crate::truth::point::SourceId;
use crate::truth::scores::{Part, PerCandidate, Workings};
use crate::values::Kind;

/// A crowd shares mistakes in ways that no model finds, so voices past this many count for less.
const FULL_VOICES: f64 = 5.0;
const CROWD_CORRELATION: f64 = 0.3;
/// The log-odds of any candidate against "none of them" when every label is a candidate.
const CERTAIN: f64 = 30.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Account {
    Labels(Labels),
    Open(Open),
}

/// One source's habit of repeating another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Link {
    pub copier: SourceId,
    pub original: SourceId,
    pub rate: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Story {
    pub account: Account,
    /// Sorted by copier, with its likeliest original first.
    pub links: Vec<Link>,
    pub yearly_change: f64,
}

/// The link, if any, that ties a voice to another in its point.
#[derive(Clone, Copy)]
pub struct Tie {
    pub link: usize,
    pub agrees: bool,
}

/// One claim under one hypothesis, with its chance split by cause.
pub struct Step<'a> {
    pub case: Case<'a>,
    pub voice_index: usize,
    pub tie: Option<Tie>,
    pub copied: f64,
    pub own: Chance,
}

impl Step<'_> {
    pub fn chance(&self) -> f64 {
        self.copied + self.own.fresh + self.own.stale
    }
}

impl Story {
    pub fn new(lexicon: &Lexicon, kind: Kind, sources: usize) -> Self {
        let account = match lexicon.is_closed {
            true => Account::Labels(Labels::new(lexicon.classes() - FIRST_COMMON, sources)),
            false => Account::Open(Open::new(lexicon, kind, sources)),
        };
        Self {
            account,
            links: Vec::new(),
            yearly_change: 0.0,
        }
    }

    pub fn accuracy(&self, source: SourceId) -> f64 {
        match &self.account {
            Account::Labels(labels) => labels.accuracy(source),
            Account::Open(open) => open.accuracy(source),
        }
    }

    /// Each candidate's log-odds against "none of them".
    pub fn log_odds(&self, shape: &Shape) -> PerCandidate {
        let mut log_joint = match &self.account {
            Account::Labels(labels) => self.log_joint(labels, shape),
            Account::Open(open) => self.log_joint(open, shape),
        };
        let discount = crowd_discount(shape);
        log_joint
            .iter_mut()
            .for_each(|log_joint| *log_joint *= discount);
        let (claimed, unclaimed) = log_joint.split_at(shape.candidates());
        let none = match unclaimed {
            [] => log_sum(claimed) - CERTAIN,
            _ => log_sum(unclaimed),
        };
        claimed.iter().map(|log_joint| log_joint - none).collect()
    }

    /// The probability of each hypothesis.
    pub fn posterior(&self, mistakes: &impl Mistakes, shape: &Shape) -> PerHypothesis {
        let mut posterior = self.log_joint(mistakes, shape);
        // A corrected point counts once, like any other, so it does not matter which get corrected.
        if let Some(known) = shape
            .known
            .map(usize::from)
            .filter(|known| *known < posterior.len())
        {
            for (hypothesis, log_joint) in posterior.iter_mut().enumerate() {
                if hypothesis.min(shape.candidates()) != known {
                    *log_joint = f64::NEG_INFINITY;
                }
            }
        }
        let total = log_sum(&posterior);
        posterior
            .iter_mut()
            .for_each(|log_joint| *log_joint = (*log_joint - total).exp());
        posterior
    }

    pub fn workings(&self, shape: &Shape) -> Vec<Workings> {
        match &self.account {
            Account::Labels(labels) => self.workings_under(labels, shape),
            Account::Open(open) => self.workings_under(open, shape),
        }
    }

    /// Visits every claim under every hypothesis.
    pub fn walk(
        &self,
        mistakes: &impl Mistakes,
        shape: &Shape,
        hypotheses: usize,
        mut visit: impl FnMut(Step),
    ) {
        let mut heard: PerCandidate = smallvec![0.0; shape.candidates()];
        let mut heard_in_all = 0.0;
        let ties: SmallVec<[Option<Tie>; 8]> = (0..shape.voices.len())
            .map(|voice| self.tie(shape, voice))
            .collect();
        let echoes = |voice: usize| ties[voice].is_some_and(|tie| tie.agrees);
        // An echo comes after what it may have copied, and adds nothing to what has been heard.
        let voices = 0..shape.voices.len();
        for voice_index in voices
            .clone()
            .filter(|voice| !echoes(*voice))
            .chain(voices.filter(|voice| echoes(*voice)))
        {
            let (voice, tie) = (shape.voices[voice_index], ties[voice_index]);
            let copy_rate = tie.map_or(0.0, |tie| self.links[tie.link].rate);
            let still_true = (1.0 - self.yearly_change).powi(voice.age.into());
            for hypothesis in 0..hypotheses {
                let case = Case {
                    shape,
                    hypothesis,
                    voice,
                    heard: &heard,
                    heard_in_all,
                };
                let chance = mistakes.chance(case);
                let own = Chance {
                    fresh: (1.0 - copy_rate) * still_true * chance.fresh,
                    stale: (1.0 - copy_rate) * (1.0 - still_true) * chance.stale,
                };
                let copied = if echoes(voice_index) { copy_rate } else { 0.0 };
                visit(Step {
                    case,
                    voice_index,
                    tie,
                    copied,
                    own,
                });
            }
            if !echoes(voice_index) {
                heard[voice.candidate()] += 1.0;
                heard_in_all += 1.0;
            }
        }
    }

    fn tie(&self, shape: &Shape, voice: usize) -> Option<Tie> {
        let voice = shape.voices[voice];
        let first = self
            .links
            .partition_point(|link| link.copier < voice.source);
        let of_copier =
            (first..self.links.len()).take_while(|link| self.links[*link].copier == voice.source);
        of_copier.into_iter().find_map(|link| {
            let original = shape
                .voices
                .iter()
                .find(|other| other.source == self.links[link].original)?;
            Some(Tie {
                link,
                agrees: original.candidate() == voice.candidate(),
            })
        })
    }

    fn log_joint(&self, mistakes: &impl Mistakes, shape: &Shape) -> PerHypothesis {
        let mut product = mistakes.priors(shape);
        let mut log_joint: PerHypothesis = smallvec![0.0; product.len()];
        self.walk(mistakes, shape, product.len(), |step| {
            let hypothesis = step.case.hypothesis;
            product[hypothesis] *= step.chance();
            // Multiplying is far quicker than adding logarithms, until it would underflow.
            if product[hypothesis] < 1e-200 {
                log_joint[hypothesis] += std::mem::replace(&mut product[hypothesis], 1.0).ln();
            }
        });
        for (log_joint, product) in log_joint.iter_mut().zip(product) {
            *log_joint += product.ln();
        }
        log_joint
    }

    /// A voice's part is how much better the candidate explains it than the hypotheses do on
    /// average. The prior takes what is left, so the parts sum to the log-odds.
    fn workings_under(&self, mistakes: &impl Mistakes, shape: &Shape) -> Vec<Workings> {
        let hypotheses = mistakes.priors(shape).len();
        let mut steps = vec![Vec::new(); shape.voices.len()];
        self.walk(mistakes, shape, hypotheses, |step| {
            let original = step
                .tie
                .filter(|tie| tie.agrees)
                .map(|tie| self.links[tie.link].original);
            steps[step.voice_index].push((
                step.chance().ln(),
                (step.own.fresh + step.own.stale).ln(),
                original,
            ));
        });
        let discount = crowd_discount(shape);
        let part = |candidate: usize, by_hypothesis: &Vec<(f64, f64, Option<SourceId>)>| {
            let (chance, own_chance, copied_from) = by_hypothesis[candidate];
            let rivals = || {
                by_hypothesis
                    .iter()
                    .enumerate()
                    .filter(|(rival, _)| *rival != candidate)
            };
            let rival_chance =
                rivals().map(|(_, step)| step.0).sum::<f64>() / (hypotheses - 1) as f64;
            let rival_own_chance =
                rivals().map(|(_, step)| step.1).sum::<f64>() / (hypotheses - 1) as f64;
            let amount = discount * (chance - rival_chance);
            Part {
                amount,
                discounted: discount * (own_chance - rival_own_chance) - amount,
                copied_from,
            }
        };
        let candidates = self.log_odds(shape).into_iter().enumerate();
        candidates
            .map(|(candidate, log_odds)| {
                let parts: Vec<Part> = steps
                    .iter()
                    .map(|by_hypothesis| part(candidate, by_hypothesis))
                    .collect();
                let prior = log_odds - parts.iter().map(|part| part.amount).sum::<f64>();
                Workings {
                    prior,
                    parts,
                    calibration: 0.0,
                }
            })
            .collect()
    }
}

/// Kish's design effect, for the voices past `FULL_VOICES`.
fn crowd_discount(shape: &Shape) -> f64 {
    1.0 / (1.0 + CROWD_CORRELATION * (shape.voices.len() as f64 - FULL_VOICES).max(0.0))
}

fn log_sum(logs: &[f64]) -> f64 {
    if let [only] = logs {
        return *only;
    }
    let highest = logs.iter().copied().fold(f64::MIN, f64::max);
    highest
        + logs
            .iter()
            .map(|log| (log - highest).exp())
            .sum::<f64>()
            .ln()
}
