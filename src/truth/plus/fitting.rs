//! Fits every field together, since a source's standing and its copying span fields.

use rayon::prelude::*;

use super::calibration::{Calibration, Example};
use super::copying::{self, Copying, Overlap, Overlaps};
use super::lexicon::Lexicon;
use super::mistakes::typical_accuracy;
use super::round::{self, Findings};
use super::shape::Shape;
use super::story::{Link, Story};
use super::{Plus, ageing};
use crate::learning::logit;
use crate::truth::evidence::{Evidence, Lineage, Tally, Verdict};
use crate::truth::point::SourceId;
use crate::values::Field;

/// Enough for rough trust, against which copying and ageing can be judged.
const OPENING_ROUNDS: u32 = 5;
/// Enough to show whether a suspect's copying rate holds up.
const TRIAL_ROUNDS: u32 = 4;
const MAX_ROUNDS: u32 = 60;
/// A field has converged when a round moves no accuracy by more than this.
const SETTLED: f64 = 0.001;
const FIRST_COPY_RATE: f64 = 0.7;
/// A suspect whose fitted rate is lower is cleared, and a declared pair is held at it.
const LEAST_COPY_RATE: f64 = 0.3;
/// Imagined claims that pull a field's copying rate towards the pair's overall rate.
const COPY_PRIOR_WEIGHT: f64 = 100.0;

pub struct Fit {
    pub fields: Vec<Plus>,
    pub copying: Vec<Copying>,
}

pub fn fit(evidence: &dyn Evidence, lineage: &[Lineage]) -> Fit {
    let sources = evidence.sources();
    let definitions = evidence.fields();
    let mut fields: Vec<FieldFit> = definitions
        .par_iter()
        .enumerate()
        .map(|(index, (_, field))| FieldFit::new(evidence, index, field, sources.len()))
        .collect();
    iterate(&mut fields, &mut [], OPENING_ROUNDS);

    let overlaps = copying::pooled(
        fields
            .par_iter()
            .map(|field| copying::overlaps(&field.model.story, &field.patterns))
            .collect(),
    );
    let mut pairs = suspects(&overlaps, &fields, &sources, lineage);
    fields.par_iter_mut().for_each(FieldFit::consider_ages);
    while !pairs.is_empty() {
        fields.iter_mut().for_each(|field| field.adopt(&pairs));
        iterate(&mut fields, &mut pairs, TRIAL_ROUNDS);
        let suspected = pairs.len();
        pairs.retain(|pair| pair.declared || pair.link.rate >= LEAST_COPY_RATE);
        if pairs.len() == suspected {
            break;
        }
    }
    fields.iter_mut().for_each(|field| field.adopt(&pairs));
    iterate(&mut fields, &mut pairs, MAX_ROUNDS);

    let calibrated = fields
        .into_par_iter()
        .enumerate()
        .map(|(index, field)| calibrate(field.model, evidence, index));
    Fit {
        fields: calibrated.collect(),
        copying: pairs.iter().map(|pair| pair.report(&sources)).collect(),
    }
}

struct FieldFit {
    model: Plus,
    patterns: Vec<(Shape, f64)>,
    /// The same with their ages, which repeat far less and so are used only where age matters.
    aged_patterns: Vec<(Shape, f64)>,
    /// How many points each source speaks at.
    reach: Vec<u64>,
    findings: Findings,
}

impl FieldFit {
    fn new(evidence: &dyn Evidence, index: usize, field: &Field, sources: usize) -> Self {
        let lexicon = Lexicon::learn(evidence, index, field);
        let (mut newest, mut reach) = (None, vec![0; sources]);
        evidence.each_point(index, &mut |point| {
            for voice in &point.voices {
                newest = newest.max(voice.claim.observed);
                reach[voice.claim.source as usize] += 1;
            }
        });
        let (mut aged, mut ageless) = (Tally::new(), Tally::new());
        evidence.each_point(index, &mut |point| {
            if point.has_several_sources() {
                let shape = Shape::of(point, &lexicon, newest);
                ageless.add(shape.ageless(), 1.0);
                if newest.is_some() {
                    aged.add(shape, 1.0);
                }
            }
        });
        Self {
            model: Plus::new(lexicon, field.kind, sources, newest),
            patterns: ageless.into_sorted(),
            aged_patterns: aged.into_sorted(),
            reach,
            findings: Findings::default(),
        }
    }

    fn consider_ages(&mut self) {
        let aged = std::mem::take(&mut self.aged_patterns);
        if let Some(rise) = ageing::yearly_rise_in_disagreement(&aged) {
            self.model.story.yearly_change = rise;
            self.patterns = aged;
        }
    }

    fn adopt(&mut self, pairs: &[Pair]) {
        self.model.story.links = pairs.iter().map(|pair| pair.link).collect();
        self.model.converged = false;
    }

    fn step(&mut self, pairs: &[Pair], standings: &[f64]) {
        let story = &mut self.model.story;
        let before = gauges(story, standings.len());
        self.findings = round::run(story, &self.patterns, standings);
        for ((link, pair), (copied, chances)) in
            story.links.iter_mut().zip(pairs).zip(&self.findings.copies)
        {
            link.rate = pair.bounded(
                (copied + COPY_PRIOR_WEIGHT * pair.link.rate) / (chances + COPY_PRIOR_WEIGHT),
            );
        }
        let after = gauges(story, standings.len());
        self.model.rounds += 1;
        self.model.converged = before
            .iter()
            .zip(after)
            .all(|(before, after)| (before - after).abs() < SETTLED);
    }
}

/// The figures whose movement shows whether a field has settled. A year's change compounds over several.
fn gauges(story: &Story, sources: usize) -> Vec<f64> {
    let accuracies = (0..sources as SourceId).map(|source| story.accuracy(source));
    accuracies.chain([5.0 * story.yearly_change]).collect()
}

fn iterate(fields: &mut [FieldFit], pairs: &mut [Pair], rounds: u32) {
    for _ in 0..rounds {
        if fields.iter().all(|field| field.model.converged) {
            return;
        }
        let standings = standings(fields);
        let unsettled = fields.par_iter_mut().filter(|field| !field.model.converged);
        unsettled.for_each(|field| field.step(pairs, &standings));
        for (index, pair) in pairs.iter_mut().enumerate() {
            let copies = fields.iter().map(|field| field.findings.copies[index]);
            // Ten imagined claims, none copied, clear a pair that a likelier original always hides.
            let (copied, chances) =
                copies.fold((0.0, 10.0), |sum, field| (sum.0 + field.0, sum.1 + field.1));
            pair.link.rate = pair.bounded(copied / chances);
        }
    }
}

/// By source: how far its accuracy lies above its fields' typical one, in log-odds.
fn standings(fields: &[FieldFit]) -> Vec<f64> {
    let sources = fields.first().map_or(0, |field| field.reach.len());
    // One imagined field of no difference keeps a source seen in few fields near zero.
    let mut sums = vec![(0.0, 1.0); sources];
    for field in fields {
        let typical = typical_accuracy(&field.findings.records);
        for (sum, record) in sums.iter_mut().zip(&field.findings.records) {
            sum.0 += logit(record.shrunk_towards(typical)) - logit(typical);
            sum.1 += record.claims.min(1.0);
        }
    }
    sums.into_iter()
        .map(|(total, fields)| total / fields)
        .collect()
}

struct Pair {
    link: Link,
    declared: bool,
    overlap: Overlap,
}

impl Pair {
    fn bounded(&self, rate: f64) -> f64 {
        rate.clamp(if self.declared { LEAST_COPY_RATE } else { 0.0 }, 0.999)
    }

    fn report(&self, sources: &[String]) -> Copying {
        Copying {
            copier: sources[self.link.copier as usize].clone(),
            original: sources[self.link.original as usize].clone(),
            declared: self.declared,
            rate: self.link.rate,
            compared: self.overlap.compared.round() as u64,
            shared_mistakes: self.overlap.shared_mistakes.round() as u64,
            expected_by_chance: self.overlap.expected_by_chance.round() as u64,
        }
    }
}

/// The pairs to fit a rate for, in the order that `Story::links` needs.
fn suspects(
    overlaps: &Overlaps,
    fields: &[FieldFit],
    sources: &[String],
    lineage: &[Lineage],
) -> Vec<Pair> {
    let id = |name: &String| {
        sources
            .binary_search(name)
            .ok()
            .map(|index| index as SourceId)
    };
    let rulings: Vec<_> = lineage
        .iter()
        .filter_map(|ruling| Some((id(&ruling.copier)?, id(&ruling.original)?, ruling.verdict)))
        .collect();
    let is_ruled_on = |a, b| {
        rulings
            .iter()
            .any(|ruling| [(a, b), (b, a)].contains(&(ruling.0, ruling.1)))
    };
    let size = |source: SourceId| {
        (
            fields
                .iter()
                .map(|field| field.reach[source as usize])
                .max(),
            source,
        )
    };

    let declared = rulings
        .iter()
        .filter(|ruling| ruling.2 == Verdict::Declared)
        .map(|ruling| (ruling.0, ruling.1, true));
    let mut found: Vec<_> = overlaps
        .iter()
        .filter(|((copier, original), overlap)| {
            overlap.is_suspicious()
                && size(*copier) < size(*original)
                && !is_ruled_on(*copier, *original)
        })
        .map(|((copier, original), _)| (*copier, *original, false))
        .collect();
    found.sort_by_key(|(_, original, _)| std::cmp::Reverse(size(*original)));

    let mut pairs: Vec<Pair> = Vec::new();
    for (copier, original, declared) in declared.chain(found) {
        // In a ring of copiers, nobody's claim would count.
        if !descends_from(&pairs, original, copier) {
            let overlap = overlaps
                .get(&(copier, original))
                .copied()
                .unwrap_or_default();
            // Two copiers of one source share its mistakes, so a second original has to earn its place.
            let has_original = pairs.iter().any(|pair| pair.link.copier == copier);
            let rate = if has_original {
                LEAST_COPY_RATE
            } else {
                FIRST_COPY_RATE
            };
            pairs.push(Pair {
                link: Link {
                    copier,
                    original,
                    rate,
                },
                declared,
                overlap,
            });
        }
    }
    pairs.sort_by_key(|pair| pair.link.copier);
    pairs
}

fn descends_from(pairs: &[Pair], source: SourceId, ancestor: SourceId) -> bool {
    let mut reached = vec![source];
    let mut next = 0;
    while let Some(current) = reached.get(next).copied() {
        for pair in pairs.iter().filter(|pair| pair.link.copier == current) {
            if !reached.contains(&pair.link.original) {
                reached.push(pair.link.original);
            }
        }
        next += 1;
    }
    reached.contains(&ancestor)
}

fn calibrate(mut model: Plus, evidence: &dyn Evidence, index: usize) -> Plus {
    let mut examples = Vec::new();
    evidence.each_answer(index, &mut |point, answer| {
        let shape = model.shape(point);
        examples.extend(Example::new(
            point,
            answer,
            model.story.log_odds(&shape),
            shape,
        ));
    });
    model.calibration = Calibration::fit(&examples);
    model
}
