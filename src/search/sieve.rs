//! Applies criteria to a golden record.

use serde::Serialize;
use utoipa::ToSchema;

use super::condition::Condition;
use super::criteria::Criteria;
use crate::catalogue::{Catalogue, PLOT_HELD};
use crate::error::{Error, Result};
use crate::farmers::{GoldenPlot, GoldenRecord, GoldenSeason, GoldenValue};
use crate::values::{CropYear, Per, Season, today};
use crate::vault::Vault;

const MAX_RULES: usize = 50;
const MAX_VALUES: usize = 500;

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub struct Eligibility {
    pub result: Finding,
    /// The fields that fail, or that are to be verified.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub fields: Vec<String>,
    /// The crop year that the rules on seasons were applied to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<CropYear>,
}

/// From the best for the farmer to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = EligibilityResult)]
pub enum Finding {
    /// Every rule is met by a value that is not flagged.
    Meets,
    /// The answer turns on values that are missing or flagged.
    Verify,
    /// Some values are well attested, and fail.
    DoesNotMeet,
}

/// Criteria made ready to apply.
pub struct Sieve<'a> {
    conditions: Vec<Condition<'a>>,
    year: Option<CropYear>,
    season: Option<Season>,
}

/// One plot in one season, on which all the rules must hold together. Either may be unknown.
#[derive(Clone, Copy, Default)]
struct Harvest<'r> {
    plot: Option<&'r GoldenPlot<'r>>,
    season: Option<&'r GoldenSeason<'r>>,
}

impl<'a> Sieve<'a> {
    pub fn new(catalogue: &'a Catalogue, vault: &Vault, criteria: &Criteria) -> Result<Self> {
        let rules = &criteria.rules;
        if rules.len() > MAX_RULES || rules.iter().any(|rule| rule.any_of.len() > MAX_VALUES) {
            return Err(Error::invalid(format!(
                "criteria hold up to {MAX_RULES} rules, of up to {MAX_VALUES} values each"
            )));
        }
        let conditions = rules
            .iter()
            .map(|rule| Condition::new(catalogue, vault, rule));
        let sieve = Self {
            conditions: conditions.collect::<Result<_>>()?,
            year: criteria.year,
            season: criteria.season,
        };
        if (sieve.year.is_some() || sieve.season.is_some()) && !sieve.has_rule_per(Per::Season) {
            return Err(Error::invalid(
                "`year` and `season` apply to rules on a season's field, such as `crop`, and there is none",
            ));
        }
        Ok(sieve)
    }

    pub fn needs_year(&self) -> bool {
        self.year.is_none() && self.has_rule_per(Per::Season)
    }

    /// While no year is in use, each farmer's own latest is taken.
    pub fn default_to(&mut self, year_in_use: Option<CropYear>) {
        self.year = self.year.or(year_in_use);
    }

    pub fn year(&self) -> Option<CropYear> {
        self.year
    }

    pub(super) fn has_secret_number(&self) -> bool {
        self.conditions.iter().any(Condition::has_secret_number)
    }

    /// Whether the values, and that the plot is the farmer's, meet every rule with at least this confidence.
    pub fn passes(&self, record: &GoldenRecord, least_confidence: f64) -> bool {
        let is_sure = |value: &GoldenValue| value.confidence.get() >= least_confidence;
        self.harvests(record).into_iter().any(|harvest| {
            let holds = |condition: &Condition| {
                let value = harvest.value(record, condition);
                value
                    .is_some_and(|value| is_sure(value) && condition.is_met_by(value) == Some(true))
            };
            harvest.plot.is_none_or(|plot| is_sure(&plot.held)) && self.conditions.iter().all(holds)
        })
    }

    /// The finding on whichever plot and season comes closest.
    pub fn eligibility(&self, record: &GoldenRecord) -> Eligibility {
        let harvests = self.harvests(record).into_iter();
        let judged = harvests.map(|harvest| self.judge(record, harvest));
        let (result, fields) = judged
            .min_by_key(|(finding, fields)| (*finding, fields.len()))
            .expect("there is always one harvest");
        Eligibility {
            result,
            fields,
            year: self.year_for(record),
        }
    }

    fn judge(&self, record: &GoldenRecord, harvest: Harvest) -> (Finding, Vec<String>) {
        let judge_one = |condition: &Condition| {
            let sure = harvest
                .value(record, condition)
                .filter(|value| !value.flagged);
            match sure.and_then(|value| condition.is_met_by(value)) {
                Some(true) => Finding::Meets,
                Some(false) => Finding::DoesNotMeet,
                None => Finding::Verify,
            }
        };
        let mut findings: Vec<(Finding, &str)> = (self.conditions.iter())
            .map(|condition| (judge_one(condition), condition.named.name.as_str()))
            .collect();
        if harvest.plot.is_some_and(|plot| plot.held.flagged) {
            findings.push((Finding::Verify, PLOT_HELD));
        }
        findings.retain(|(finding, _)| *finding != Finding::Meets);
        let worst = findings.iter().map(|(finding, _)| *finding).max();
        findings.retain(|(finding, _)| Some(*finding) == worst);
        let fields = findings.into_iter().map(|(_, name)| name.into());
        (worst.unwrap_or(Finding::Meets), fields.collect())
    }

    fn has_rule_per(&self, per: Per) -> bool {
        let mut fields = self.conditions.iter().map(|rule| &rule.named.field);
        fields.any(|field| field.per == per)
    }

    fn year_for(&self, record: &GoldenRecord) -> Option<CropYear> {
        if !self.needs_year() {
            return self.year;
        }
        let seasons = record.own_plots().flat_map(|plot| &plot.seasons);
        let years = seasons.map(|season| season.term.year);
        years
            .filter(|year| *year <= CropYear::of_day(today()))
            .max()
    }

    /// Never empty.
    fn harvests<'r>(&self, record: &'r GoldenRecord) -> Vec<Harvest<'r>> {
        let by_season = self.has_rule_per(Per::Season);
        let by_plot = by_season || self.has_rule_per(Per::Plot);
        let year = self.year_for(record);
        let is_meant = |season: &&GoldenSeason| {
            Some(season.term.year) == year
                && self.season.is_none_or(|named| named == season.term.season)
        };
        let mut harvests = Vec::new();
        for plot in record.own_plots().filter(|_| by_plot) {
            let mut seasons: Vec<_> = plot.seasons.iter().filter(is_meant).map(Some).collect();
            if seasons.is_empty() {
                seasons.push(None);
            }
            let plot = Some(plot);
            harvests.extend(seasons.into_iter().map(|season| Harvest { plot, season }));
        }
        if harvests.is_empty() {
            harvests.push(Harvest::default());
        }
        harvests
    }
}

impl<'r> Harvest<'r> {
    fn value(self, record: &'r GoldenRecord, condition: &Condition) -> Option<&'r GoldenValue<'r>> {
        let name = &condition.named.name;
        match condition.named.field.per {
            Per::Farmer => record.fields.get(name),
            Per::Plot if name == PLOT_HELD => Some(&self.plot?.held),
            Per::Plot => self.plot?.fields.get(name),
            Per::Season => self.season?.fields.get(name),
        }
    }
}
