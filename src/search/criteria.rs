//! Rules on golden values, such as a scheme's conditions.

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use crate::auth::{Caller, Role};
use crate::catalogue::{Catalogue, check_name};
use crate::error::{Error, Result};
use crate::farmers::{GoldenRecord, GoldenValue};
use crate::tables::Written;
use crate::values::{Field, Kind, Reading, Served, Value};

const MAX_RULES: usize = 50;
const MAX_VALUES: usize = 500;

/// A farmer meets them by meeting every rule.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Criteria {
    pub rules: Vec<Rule>,
}

/// For a plot's or a season's field, any one of the farmer's values may meet it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub field: String,
    /// The value is one of these, in any spelling. A set has one of them; a place lies in one.
    #[serde(default, rename = "in", skip_serializing_if = "Vec::is_empty")]
    pub any_of: Vec<Written>,
    /// For a number or a date; the ends count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Written>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Written>,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Eligibility {
    /// Every rule is met by a value that is not flagged.
    Meets,
    /// These fields are well attested, and fail.
    DoesNotMeet { fields: Vec<String> },
    /// These fields are missing or flagged, and the answer turns on them.
    Verify { fields: Vec<String> },
}

struct Test {
    field: usize,
    any_of: Vec<Value>,
    min: Option<Value>,
    max: Option<Value>,
}

/// Criteria made ready to apply.
pub struct Sieve<'a> {
    catalogue: &'a Catalogue,
    tests: Vec<Test>,
}

impl<'a> Sieve<'a> {
    pub fn new(catalogue: &'a Catalogue, rules: &[Rule]) -> Result<Self> {
        if rules.len() > MAX_RULES || rules.iter().any(|rule| rule.any_of.len() > MAX_VALUES) {
            return Err(Error::invalid(format!(
                "criteria hold up to {MAX_RULES} rules, of up to {MAX_VALUES} values each"
            )));
        }
        Ok(Self {
            catalogue,
            tests: rules
                .iter()
                .map(|rule| Test::new(catalogue, rule))
                .collect::<Result<_>>()?,
        })
    }

    /// Whether the values meet every rule with at least this confidence.
    pub fn passes(&self, record: &GoldenRecord, least_confidence: f64) -> bool {
        let passes = |test: &Test| {
            self.outcomes(test, record)
                .any(|(value, _, meets)| meets && value.confidence.get() >= least_confidence)
        };
        self.tests.iter().all(passes)
    }

    pub fn eligibility(&self, record: &GoldenRecord) -> Eligibility {
        let (mut failed, mut unsure) = (Vec::new(), Vec::new());
        for test in &self.tests {
            let outcomes: Vec<(bool, bool)> = self
                .outcomes(test, record)
                .map(|(_, is_sure, meets)| (is_sure, meets))
                .collect();
            let name = self.catalogue.fields[test.field].name.clone();
            if outcomes.contains(&(true, true)) {
                continue;
            }
            let is_surely_failed =
                !outcomes.is_empty() && outcomes.iter().all(|outcome| *outcome == (true, false));
            if is_surely_failed {
                failed.push(name)
            } else {
                unsure.push(name)
            }
        }
        match (failed.is_empty(), unsure.is_empty()) {
            (false, _) => Eligibility::DoesNotMeet { fields: failed },
            (true, false) => Eligibility::Verify { fields: unsure },
            (true, true) => Eligibility::Meets,
        }
    }

    /// Each value of the test's field: whether it is well attested, and whether it meets the test.
    fn outcomes<'r>(
        &'r self,
        test: &'r Test,
        record: &'r GoldenRecord,
    ) -> impl Iterator<Item = (&'r GoldenValue<'r>, bool, bool)> {
        let of_field = record
            .values()
            .filter(|(name, ..)| *name == self.catalogue.fields[test.field].name);
        of_field.filter_map(|(_, value, plot)| {
            let is_sure = !value.flagged && plot.is_none_or(|plot| !plot.held.flagged);
            Some((
                value,
                is_sure,
                test.is_met_by(self.catalogue, value.value.as_ref()?),
            ))
        })
    }
}

impl Test {
    fn new(catalogue: &Catalogue, rule: &Rule) -> Result<Self> {
        let (name, index) = (&rule.field, catalogue.known_field(&rule.field)?);
        let field = &catalogue.fields[index].field;
        let has_bounds = rule.min.is_some() || rule.max.is_some();
        if field.is_secret()
            || has_bounds != rule.any_of.is_empty()
            || (has_bounds && !matches!(field.kind, Kind::Number | Kind::Date))
        {
            return Err(Error::invalid(format!(
                "the rule on `{name}` needs either `in` or, for a number or date, `min` or `max`; secret numbers have no rules"
            )));
        }
        // A bound may lie beyond any value that a farmer could have.
        let unbounded = Field {
            min: None,
            identifies: false,
            ..field.clone()
        };
        let read = |written: &Written| match field.kind {
            Kind::Place => catalogue
                .known_place(&written.0)
                .map(|path| Value::Text(path.into())),
            _ => match catalogue.read_typed(&unbounded, &written.0) {
                Ok(Reading::Value(value)) => Ok(value),
                Ok(_) => Err(Error::invalid(format!(
                    "a value in the rule on `{name}` is blank"
                ))),
                Err(fault) => Err(Error::invalid(format!(
                    "a value in the rule on `{name}` is {fault}"
                ))),
            },
        };
        Ok(Self {
            field: index,
            any_of: rule.any_of.iter().map(read).collect::<Result<_>>()?,
            min: rule.min.as_ref().map(read).transpose()?,
            max: rule.max.as_ref().map(read).transpose()?,
        })
    }

    fn is_met_by(&self, catalogue: &Catalogue, served: &Served) -> bool {
        let field = &catalogue.fields[self.field].field;
        let value = served.value(field);
        let matches = |wanted: &Value| match (field.kind, wanted, &value) {
            (Kind::Place, Value::Text(path), Value::Text(code)) => catalogue
                .places
                .path(code)
                .is_some_and(|own| own.starts_with(path.as_str())),
            (Kind::Set, Value::Text(member), Value::Text(members)) => {
                members.split(';').any(|own| own == member.as_str())
            }
            _ => wanted.matches(&value, field),
        };
        (self.any_of.is_empty() || self.any_of.iter().any(matches))
            && self.min.as_ref().is_none_or(|min| *min <= value)
            && self.max.as_ref().is_none_or(|max| value <= *max)
    }
}

pub async fn put_criteria(
    pool: &PgPool,
    catalogue: &Catalogue,
    name: &str,
    criteria: &Criteria,
    caller: &Caller,
) -> Result<()> {
    check_name(name)?;
    if Sieve::new(catalogue, &criteria.rules)?.tests.is_empty() {
        return Err(Error::invalid("criteria need at least one rule"));
    }
    let statement = sqlx::query(
        "INSERT INTO criteria VALUES ($1, $2, $3)
         ON CONFLICT (name) DO UPDATE SET definition = $2 WHERE criteria.author = $3 OR $4",
    );
    let statement = statement
        .bind(name)
        .bind(Json(criteria))
        .bind(&caller.actor)
        .bind(caller.role == Role::Admin);
    match statement.execute(pool).await?.rows_affected() {
        0 => Err(Error::conflict(
            "someone else has saved criteria under this name",
        )),
        _ => Ok(()),
    }
}

pub async fn saved_criteria(pool: &PgPool, name: &str) -> Result<Criteria> {
    let found = sqlx::query_scalar("SELECT definition FROM criteria WHERE name = $1")
        .bind(name)
        .fetch_optional(pool)
        .await?;
    found
        .map(|Json(criteria)| criteria)
        .ok_or(Error::NotFound("criteria"))
}

pub async fn list_criteria(pool: &PgPool) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("SELECT name FROM criteria")
        .fetch_all(pool)
        .await?)
}
