//! Mistakes in fields with many possible values.
//!
//! A wrong claim repeats an earlier wrong value of the same point, as last year's phone number
//! does, or is a new one: the truth made coarser, a slip of it, or an unrelated value.

use serde::{Deserialize, Serialize};

use super::lexicon::Lexicon;
use super::mistakes::{Case, Chance, FIRST_ACCURACY, Mistakes, PerHypothesis, smoothed};
use super::shape::Shape;
use crate::truth::point::SourceId;
use crate::values::{Kind, Nearness};

const COARSER: usize = Nearness::Coarser as usize;
const SLIP: usize = Nearness::Slip as usize;
const UNRELATED: usize = Nearness::Unrelated as usize;
const FIRST_HABITS: ByNearness = [0.1, 0.2, 0.7];
const ONLY_UNRELATED: ByNearness = [0.0, 0.0, 1.0];
/// Imagined mistakes that pull a source's habits towards the field's.
const HABIT_PRIOR_WEIGHT: f64 = 20.0;
/// Below this, the fit could explain any agreement as one shared mistake.
const LEAST_NOVELTY: f64 = 1.0;
/// How often two slips of one truth are near each other too.
const SLIPS_ALIKE: f64 = 0.2;

/// One number for each of coarser, slip and unrelated.
type ByNearness = [f64; 3];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Open {
    /// One for each source, then one for newcomers.
    accuracies: Vec<f64>,
    /// What sorts of mistake each source makes.
    habits: Vec<ByNearness>,
    /// The weight of a new wrong value against each earlier one: θ of a Pólya urn.
    novelty: f64,
    /// The chance of one particular coarser value, and of one particular slip.
    near_chances: [f64; 2],
    classes: Vec<ValueClass>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct ValueClass {
    /// The share of the class that one value has.
    within: f64,
    /// The class's share of truths before anything is learned.
    first_share: f64,
    /// Scales every source's rate of mistakes when the truth is of this class. A careless default
    /// answer is no mistake where the default is true.
    difficulty: f64,
    /// The chance that the truth is one particular value of this class.
    as_truth: f64,
    /// The chance that a mistake of each sort is that value.
    as_mistake: ByNearness,
}

pub struct Counts {
    truths: Vec<f64>,
    /// By sort of mistake, then by class.
    mistakes: [Vec<f64>; 3],
    habits: Vec<ByNearness>,
    /// Among mistakes that could have repeated an earlier one: how many were new, and how many not.
    observed: [f64; 2],
    expected: [f64; 2],
}

/// The weights of a mistake's possible causes, and their common divisor.
struct Causes {
    repeat: f64,
    new: ByNearness,
    divisor: f64,
}

impl Causes {
    fn total(&self) -> f64 {
        self.repeat + self.new.iter().sum::<f64>()
    }
}

impl Open {
    pub fn new(lexicon: &Lexicon, kind: Kind, sources: usize) -> Self {
        let slips_of_a_value = match kind {
            Kind::Number => 2.0,
            Kind::Date | Kind::Set => 40.0,
            _ => 200.0,
        };
        let weights: f64 = (0..lexicon.classes())
            .map(|class| lexicon.first_weight(class))
            .sum();
        let class = |class| ValueClass {
            within: lexicon.share_within(class),
            first_share: lexicon.first_weight(class) / weights,
            difficulty: 1.0,
            as_truth: 0.0,
            as_mistake: [0.0; 3],
        };
        let mut model = Self {
            accuracies: Vec::new(),
            habits: vec![FIRST_HABITS; sources + 1],
            novelty: 10.0,
            near_chances: [
                1.0 / lexicon.neighbours[COARSER].max(2.0),
                1.0 / lexicon.neighbours[SLIP].max(slips_of_a_value),
            ],
            classes: (0..lexicon.classes()).map(class).collect(),
        };
        model.update(model.new_counts(), &vec![FIRST_ACCURACY; sources + 1]);
        model
    }

    fn slot(&self, source: SourceId) -> usize {
        (source as usize).min(self.habits.len() - 1)
    }

    /// The last hypothesis is that the truth is none of the candidates.
    fn truth(case: Case) -> Option<usize> {
        (case.hypothesis < case.shape.candidates()).then_some(case.hypothesis)
    }

    fn earlier_mistakes(case: Case) -> f64 {
        case.heard_in_all - Self::truth(case).map_or(0.0, |truth| case.heard[truth])
    }

    /// How likely an unrelated value is to be the truth itself, and so to be drawn again.
    fn redraw_chance(&self, case: Case) -> f64 {
        Self::truth(case).map_or(0.0, |truth| {
            self.classes[case.shape.class(truth)].as_mistake[UNRELATED].min(0.9)
        })
    }

    fn causes(&self, case: Case, habits: ByNearness) -> Causes {
        let (shape, said) = (case.shape, case.voice.candidate());
        let mut chances = self.classes[shape.class(said)].as_mistake;
        if let Some(truth) = Self::truth(case) {
            let nearness = shape.nearness(said, truth) as usize;
            for sort in [COARSER, SLIP] {
                chances[sort] = if sort == nearness {
                    self.near_chances[sort]
                } else {
                    0.0
                };
            }
            chances[UNRELATED] /= 1.0 - self.redraw_chance(case);
        } else if shape.has_near_candidates() {
            let is_near = |other: usize| {
                [shape.nearness(said, other), shape.nearness(other, said)]
                    != [Nearness::Unrelated; 2]
            };
            if (0..shape.candidates()).any(|other| case.heard[other] > 0.0 && is_near(other)) {
                chances[SLIP] += SLIPS_ALIKE * self.near_chances[SLIP];
            }
        }
        Causes {
            repeat: case.heard[said],
            new: std::array::from_fn(|sort| self.novelty * habits[sort] * chances[sort]),
            divisor: Self::earlier_mistakes(case) + self.novelty,
        }
    }

    fn count_mistake(
        &self,
        counts: &mut Counts,
        case: Case,
        causes: &Causes,
        weight: f64,
    ) -> ByNearness {
        let new = causes.new.map(|cause| weight * cause / causes.total());
        for (by_class, new) in counts.mistakes.iter_mut().zip(new) {
            by_class[case.shape.class(case.voice.candidate())] += new;
        }
        if let Some(truth) = Self::truth(case) {
            let redraws = self.redraw_chance(case) / (1.0 - self.redraw_chance(case));
            counts.mistakes[UNRELATED][case.shape.class(truth)] += new[UNRELATED] * redraws;
        }
        if Self::earlier_mistakes(case) > 0.0 {
            let (repeated, expected_new) = (
                causes.repeat / causes.total(),
                self.novelty / causes.divisor,
            );
            counts.observed[0] += weight * (1.0 - repeated);
            counts.observed[1] += weight * repeated;
            counts.expected[0] += weight * expected_new;
            counts.expected[1] += weight * (1.0 - expected_new);
        }
        new
    }
}

impl Mistakes for Open {
    type Counts = Counts;

    fn priors(&self, shape: &Shape) -> PerHypothesis {
        let claimed =
            (0..shape.candidates()).map(|candidate| self.classes[shape.class(candidate)].as_truth);
        let mut priors: PerHypothesis = claimed.collect();
        priors.push((1.0 - priors.iter().sum::<f64>()).max(0.001));
        priors
    }

    fn chance(&self, case: Case) -> Chance {
        let slot = self.slot(case.voice.source);
        let difficulty = Self::truth(case).map_or(1.0, |truth| {
            self.classes[case.shape.class(truth)].difficulty
        });
        let wrong = ((1.0 - self.accuracies[slot]) * difficulty).min(0.99);
        if case.hypothesis == case.voice.candidate() {
            return Chance {
                fresh: 1.0 - wrong,
                stale: 0.0,
            };
        }
        let chance_with = |habits| {
            let causes = self.causes(case, habits);
            causes.total() / causes.divisor
        };
        Chance {
            fresh: wrong * chance_with(self.habits[slot]),
            stale: if case.voice.age > 0 {
                chance_with(ONLY_UNRELATED)
            } else {
                0.0
            },
        }
    }

    fn accuracy(&self, source: SourceId) -> f64 {
        self.accuracies[self.slot(source)]
    }

    fn new_counts(&self) -> Counts {
        let by_class = vec![0.0; self.classes.len()];
        Counts {
            mistakes: std::array::from_fn(|_| by_class.clone()),
            truths: by_class,
            habits: vec![[0.0; 3]; self.habits.len()],
            observed: [1.0; 2],
            expected: [1.0; 2],
        }
    }

    fn count_truth(&self, counts: &mut Counts, shape: &Shape, hypothesis: usize, weight: f64) {
        if hypothesis < shape.candidates() {
            counts.truths[shape.class(hypothesis)] += weight;
            return;
        }
        // The unclaimed truth is spread over the classes as their unclaimed values are.
        let unclaimed = self.priors(shape)[hypothesis];
        for (index, class) in self.classes.iter().enumerate() {
            let claimed = (0..shape.candidates())
                .filter(|candidate| shape.class(*candidate) == index)
                .count();
            let left = (class.as_truth / class.within - class.as_truth * claimed as f64).max(0.0);
            counts.truths[index] += weight * left / unclaimed;
        }
    }

    fn count_claim(&self, counts: &mut Counts, case: Case, weights: Chance) {
        if case.hypothesis == case.voice.candidate() {
            return;
        }
        let slot = self.slot(case.voice.source);
        let new = self.count_mistake(
            counts,
            case,
            &self.causes(case, self.habits[slot]),
            weights.fresh,
        );
        counts.habits[slot]
            .iter_mut()
            .zip(new)
            .for_each(|(total, new)| *total += new);
        if weights.stale > 0.0 {
            self.count_mistake(
                counts,
                case,
                &self.causes(case, ONLY_UNRELATED),
                weights.stale,
            );
        }
    }

    fn update(&mut self, counts: Counts, accuracies: &[f64]) {
        self.accuracies = accuracies.to_vec();

        let in_all: ByNearness =
            std::array::from_fn(|sort| counts.habits.iter().map(|habits| habits[sort]).sum());
        let usual = smoothed(&in_all, 3.0, |sort| FIRST_HABITS[sort]);
        for (habits, own) in self.habits.iter_mut().zip(&counts.habits) {
            habits.copy_from_slice(&smoothed(own, HABIT_PRIOR_WEIGHT, |sort| usual[sort]));
        }

        let [new, repeated] =
            std::array::from_fn(|outcome| counts.observed[outcome] / counts.expected[outcome]);
        self.novelty = (self.novelty * new / repeated).clamp(LEAST_NOVELTY, 1e4);

        let classes = self.classes.len() as f64;
        let truths = smoothed(&counts.truths, classes, |class| {
            self.classes[class].first_share
        });
        let mistakes = counts
            .mistakes
            .map(|by_class| smoothed(&by_class, 2.0 * classes, |class| truths[class]));
        for (index, class) in self.classes.iter_mut().enumerate() {
            class.as_truth = truths[index] * class.within;
            class.as_mistake = std::array::from_fn(|sort| mistakes[sort][index] * class.within);
        }
        let misses = |class: &ValueClass| 1.0 - class.as_mistake[UNRELATED].min(0.9);
        let usual: f64 = self
            .classes
            .iter()
            .zip(&truths)
            .map(|(class, share)| share * misses(class))
            .sum();
        self.classes
            .iter_mut()
            .for_each(|class| class.difficulty = misses(class) / usual);
    }
}
