//! What each source says: mostly the truth, but also stale, mistyped, invented and copied values.

use chrono::{Days, NaiveDate};
use rand::RngExt;

use super::facts::Fact;
use super::world::{Subject, TODAY, World};
use crate::values::Level;

const BLANK_SHARE: f64 = 0.08;
const COPY_RATE: f64 = 0.85;
/// The share of a copier's farmers that its original does not have.
const COPIERS_OWN_SHARE: f64 = 0.1;
/// Each field that changes, with the chance that it does so in a year.
const CHANGING: [(&str, f64); 6] = [
    ("mobile", 0.07),
    ("other_mobile", 0.1),
    ("bank_account", 0.04),
    ("annual_income", 0.08),
    ("cattle", 0.06),
    ("phone_type", 0.08),
];

impl World {
    pub fn covers(&self, source: usize, farmer: usize) -> bool {
        let profile = self.sources[source].profile;
        let share = match profile.copies {
            None => profile.coverage,
            Some(original) if self.covers(original, farmer) => {
                (1.0 - COPIERS_OWN_SHARE) * profile.coverage
                    / self.sources[original].profile.coverage
            }
            Some(original) => {
                COPIERS_OWN_SHARE * profile.coverage
                    / (1.0 - self.sources[original].profile.coverage)
            }
        };
        self.dice("covers", [source, farmer, 0]).random_bool(share)
    }

    pub fn observed(&self, source: usize, farmer: usize) -> NaiveDate {
        TODAY - Days::new((365.0 * self.age(source, farmer)) as u64)
    }

    fn age(&self, source: usize, farmer: usize) -> f64 {
        self.dice("age", [source, farmer, 0]).random::<f64>() * self.sources[source].profile.years
    }

    /// A source misses some plots, and now and then lists one that is not the farmer's.
    pub fn listed_plots(&self, source: usize, farmer: usize) -> Vec<usize> {
        let dice = &mut self.dice("listed", [source, farmer, 0]);
        let mut plots: Vec<usize> = self
            .plots(farmer)
            .filter(|plot| *plot == 1 || dice.random_bool(0.85))
            .collect();
        if dice.random_bool(self.sources[source].profile.error_rate / 2.0) {
            plots.push(dice.random_range(4..8));
        }
        plots
    }

    /// `None` for a blank.
    pub fn claim(&self, source: usize, subject: Subject, field: usize) -> Option<Fact> {
        let (named, farmer) = (&self.fields[field], subject.farmer);
        let dice = &mut self.dice("claim", [source, subject.key(), field]);
        if dice.random_bool(BLANK_SHARE) {
            return None;
        }
        let holds_field = |original: &usize| {
            self.sources[*original]
                .columns
                .iter()
                .any(|(_, held)| *held == field)
        };
        let original = self.sources[source]
            .profile
            .copies
            .filter(|original| self.covers(*original, farmer))
            .filter(holds_field);
        let copied = original
            .filter(|_| dice.random_bool(COPY_RATE))
            .and_then(|original| self.claim(original, subject, field));
        if copied.is_some() {
            return copied;
        }

        let fact = self.value(
            subject,
            field,
            usize::from(self.is_stale(source, farmer, &named.name)),
        );
        if !dice.random_bool(self.error_rate(source, farmer, field)) {
            return Some(fact);
        }
        let slip = dice
            .random_bool(0.6)
            .then(|| fact.slip(&named.field, dice))
            .flatten();
        slip.or_else(|| Some(self.value(subject, field, dice.random_range(2..1000))))
    }

    fn is_stale(&self, source: usize, farmer: usize, field: &str) -> bool {
        CHANGING
            .iter()
            .find(|(name, _)| *name == field)
            .is_some_and(|(_, yearly)| {
                let years_since_change =
                    -self.dice(field, [farmer, 0, 1]).random::<f64>().ln() / yearly;
                self.age(source, farmer) > years_since_change
            })
    }

    /// A source is better at some fields than at others, and some blocks' offices are more careless.
    fn error_rate(&self, source: usize, farmer: usize, field: usize) -> f64 {
        let block = self.geography.around(self.village(farmer), Level::Block);
        let by_field = self.dice("care", [source, field, 0]).random_range(0.4..1.6);
        self.sources[source].profile.error_rate * by_field * self.carelessness(block)
    }

    /// How many times the usual rate of mistakes a block's offices make.
    pub fn carelessness(&self, block: usize) -> f64 {
        self.dice("office", [block, 0, 0]).random_range(0.5..1.5)
    }
}
