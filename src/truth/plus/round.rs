//! One round of the loop: confidence from trust, then trust from confidence.

use super::mistakes::{Chance, Mistakes, Record, accuracies};
use super::shape::Shape;
use super::story::{Account, Story};

/// A hypothesis less likely than this teaches too little to be worth counting.
const NEGLIGIBLE: f64 = 1e-5;

/// What a round found, for the parameters that fields share.
#[derive(Clone, Default)]
pub struct Findings {
    /// By source.
    pub records: Vec<Record>,
    /// By link: how many claims were copied, out of those that could have been.
    pub copies: Vec<(f64, f64)>,
}

/// Updates the story's accuracies, mistakes and rate of change. `standings` is by source.
pub fn run(story: &mut Story, patterns: &[(Shape, f64)], standings: &[f64]) -> Findings {
    let mut account = story.account.clone();
    let (findings, yearly_change) = match &mut account {
        Account::Labels(labels) => refit(story, labels, patterns, standings),
        Account::Open(open) => refit(story, open, patterns, standings),
    };
    story.account = account;
    story.yearly_change = yearly_change;
    findings
}

fn refit(
    story: &Story,
    mistakes: &mut impl Mistakes,
    patterns: &[(Shape, f64)],
    standings: &[f64],
) -> (Findings, f64) {
    let mut counts = mistakes.new_counts();
    let mut findings = Findings {
        records: vec![Record::default(); standings.len()],
        copies: vec![(0.0, 0.0); story.links.len()],
    };
    let (mut changes, mut years) = (0.0, 0.0);
    for (shape, count) in patterns {
        let posterior = story.posterior(mistakes, shape);
        for (hypothesis, probability) in posterior
            .iter()
            .enumerate()
            .filter(|(_, p)| **p > NEGLIGIBLE)
        {
            mistakes.count_truth(&mut counts, shape, hypothesis, count * probability);
        }
        story.walk(mistakes, shape, posterior.len(), |step| {
            let (case, probability) = (step.case, posterior[step.case.hypothesis]);
            if probability <= NEGLIGIBLE {
                return;
            }
            let scale = count * probability / step.chance();
            let own = Chance {
                fresh: scale * step.own.fresh,
                stale: scale * step.own.stale,
            };
            mistakes.count_claim(&mut counts, case, own);

            let record = &mut findings.records[case.voice.source as usize];
            record.claims += own.fresh;
            record.right += own.fresh * f64::from(case.hypothesis == case.voice.candidate());
            if let Some(tie) = step.tie {
                findings.copies[tie.link].0 += scale * step.copied;
                findings.copies[tie.link].1 += count * probability;
            }
            // A value that changed did so, on average, halfway through its age.
            let age = f64::from(case.voice.age);
            changes += own.stale;
            years += own.fresh * age + own.stale * (age + 1.0) / 2.0;
        });
    }
    mistakes.update(counts, &accuracies(&findings.records, standings));
    (
        findings,
        if years > 0.0 {
            (changes / years).min(0.9)
        } else {
            0.0
        },
    )
}
