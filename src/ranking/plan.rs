use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::learning::Learner;
use crate::values::text::header_key;

const MAX_THEMES: usize = 30;
const MAX_COVARIATES: usize = 300;

/// Names a table's columns. Those that it does not name are never read, since they may give the outcome away.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = RankingPlan)]
pub struct Plan {
    pub id: String,
    /// Whole regions are held out to test the models.
    pub region: String,
    /// What the outcome is a share of, such as households.
    pub size: String,
    /// A count, blank where it is not known.
    pub outcome: String,
    pub themes: BTreeMap<String, Vec<String>>,
    /// Covariates that no child sees.
    #[serde(default)]
    pub extra: Vec<String>,
    /// The children to try for each theme; by default, all.
    #[serde(default = "all_learners")]
    pub learners: Vec<Learner>,
}

fn all_learners() -> Vec<Learner> {
    Learner::ALL.into()
}

impl Plan {
    /// Each once, in order.
    pub fn covariates(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self
            .themes
            .values()
            .flatten()
            .chain(&self.extra)
            .map(String::as_str)
            .collect();
        names.sort_by_key(|name| header_key(name));
        names.dedup_by_key(|name| header_key(name));
        names
    }

    pub fn check(&self) -> Result<(), String> {
        let (covariates, own) = (
            self.covariates(),
            [&self.id, &self.region, &self.size, &self.outcome].map(|name| header_key(name)),
        );
        let is_covariate = |name: &str| {
            covariates
                .iter()
                .any(|covariate| header_key(covariate) == header_key(name))
        };
        if let Some((theme, _)) = self.themes.iter().find(|(_, columns)| columns.is_empty()) {
            return Err(format!("the plan's theme `{theme}` has no columns"));
        }
        let faults = [
            (
                !(1..=MAX_THEMES).contains(&self.themes.len()),
                format!("must have from 1 to {MAX_THEMES} themes"),
            ),
            (
                covariates.len() > MAX_COVARIATES,
                format!("is over the limit of {MAX_COVARIATES} covariates"),
            ),
            (
                self.learners.is_empty() || self.learners.len() > Learner::ALL.len(),
                "must list from 1 to 4 `learners`".into(),
            ),
            (
                own.iter()
                    .enumerate()
                    .any(|(index, name)| own[..index].contains(name)),
                "needs a different column for each of `id`, `region`, `size` and `outcome`".into(),
            ),
            (
                is_covariate(&self.outcome),
                format!(
                    "has the outcome `{}` as a covariate, which would give it away",
                    self.outcome
                ),
            ),
            (
                is_covariate(&self.id) || is_covariate(&self.region),
                "has its `id` or its `region` as a covariate".into(),
            ),
        ];
        faults
            .into_iter()
            .find(|(holds, _)| *holds)
            .map_or(Ok(()), |(_, fault)| Err(format!("the plan {fault}")))
    }
}
