//! Draws a survey: a random sample, stratified by district and by confidence.

use std::collections::BTreeMap;

use serde::Deserialize;
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};
use utoipa::ToSchema;

use super::store::{Survey, survey};
use crate::audit;
use crate::db::{CopyRows, Lock};
use crate::error::{Error, Result};
use crate::farmers::{Address, Dossier};
use crate::records::{self, Record};
use crate::snapshot::Snapshot;
use crate::truth::Confidence;
use crate::values::{Field, Per, Value};

const MAX_FARMERS: usize = 50_000;
/// How densely each quarter of the state's profiles is sampled, from the least confident up.
/// Mistakes are commoner there, and so say more about calibration.
const QUARTER_DENSITIES: [f64; 4] = [2.0, 1.4, 1.0, 1.0];

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSurvey {
    /// How many farmers to call.
    #[schema(minimum = 1, maximum = 50_000, example = 9000)]
    pub farmers: usize,
    /// By default, every field that is the farmer's own rather than a plot's.
    pub fields: Option<Vec<String>>,
}

#[derive(sqlx::FromRow)]
struct Stratum {
    district: String,
    quarter: i32,
    population: i64,
}

#[derive(sqlx::FromRow)]
struct Drawn {
    farmer: String,
    home: String,
    stratum: i32,
    weight: f64,
}

/// `baseline` is the same catalogue under plain TruthFinder, which the report judges beside the published model.
pub async fn draw(
    pool: &PgPool,
    snapshot: &Snapshot,
    baseline: &Snapshot,
    new: &NewSurvey,
    by: &str,
) -> Result<Survey> {
    if !(1..=MAX_FARMERS).contains(&new.farmers) {
        return Err(Error::invalid(format!(
            "`farmers` must be from 1 to {MAX_FARMERS}"
        )));
    }
    let fields = chosen_fields(snapshot, new)?;
    let mut transaction = pool.begin().await?;
    let statement = sqlx::query_scalar(
        "INSERT INTO surveys (run, created_by, fields) VALUES ($1, $2, $3) RETURNING id",
    );
    let id: i64 = statement
        .bind(snapshot.run)
        .bind(by)
        .bind(Json(&fields))
        .fetch_one(&mut *transaction)
        .await?;

    let drawn = pick_farmers(&mut transaction, new.farmers, id).await?;
    let farmers: Vec<String> = drawn.iter().map(|drawn| drawn.farmer.clone()).collect();
    // From here on no record moves, so each call's questions and its basis are of one person.
    Lock::Moves.share(&mut transaction).await?;
    let records = records::of_farmers(&mut *transaction, &farmers).await?;
    let mut sheet = Sheet {
        survey: id,
        snapshot,
        baseline,
        fields: &fields,
        farmers: CopyRows::default(),
        questions: CopyRows::default(),
    };
    tokio::task::block_in_place(|| {
        for drawn in &drawn {
            records::belonging_to(&records, &drawn.farmer)
                .inspect(|records| sheet.add(drawn, records));
        }
    });
    sheet
        .farmers
        .copy_once(
            &mut transaction,
            "COPY survey_farmers (survey, farmer, home, stratum, weight, name, mobile) FROM STDIN (FORMAT binary)",
        )
        .await?;
    sqlx::query(
        "UPDATE survey_farmers SET holder = farmer, basis = records_of(farmer) WHERE survey = $1",
    )
    .bind(id)
    .execute(&mut *transaction)
    .await?;
    let columns = "COPY survey_questions (survey, farmer, field, shown, value, confidence, baseline_confidence)
                   FROM STDIN (FORMAT binary)";
    sheet.questions.copy_once(&mut transaction, columns).await?;
    // Without fresh statistics, the planner takes the new survey to be empty.
    sqlx::raw_sql("ANALYZE survey_farmers (survey), survey_questions (survey, outcome)")
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    audit::note(format!("drew survey {id} of {} farmers", drawn.len()));
    survey(pool, id).await
}

fn chosen_fields<'a>(
    snapshot: &'a Snapshot,
    new: &NewSurvey,
) -> Result<BTreeMap<&'a str, &'a Field>> {
    let catalogue = &snapshot.catalogue;
    for name in new.fields.iter().flatten() {
        if catalogue.fields[catalogue.known_field(name)?].field.per != Per::Farmer {
            return Err(Error::invalid(format!(
                "`{name}` belongs to a plot, and a call sheet has no place for one"
            )));
        }
    }
    let own = catalogue
        .defined_fields()
        .iter()
        .filter(|named| named.field.per == Per::Farmer);
    let chosen = own.filter(|named| {
        new.fields
            .as_ref()
            .is_none_or(|names| names.contains(&named.name))
    });
    let chosen: BTreeMap<_, _> = chosen
        .map(|named| (named.name.as_str(), &named.field))
        .collect();
    if chosen.is_empty() {
        Err(Error::invalid("a survey needs at least one field"))
    } else {
        Ok(chosen)
    }
}

async fn pick_farmers(
    connection: &mut PgConnection,
    wanted: usize,
    seed: i64,
) -> Result<Vec<Drawn>> {
    let query = "SELECT coalesce(percentile_disc(ARRAY[0.25, 0.5, 0.75]) WITHIN GROUP (ORDER BY confidence), '{}') FROM profiles";
    let quartiles: Vec<f32> = sqlx::query_scalar(query)
        .fetch_one(&mut *connection)
        .await?;
    // Every stratum needs a call. A survey too small for that drops the districts, then the quarters.
    for (by_district, cuts) in [
        (true, &quartiles[..]),
        (false, &quartiles[..]),
        (false, &[]),
    ] {
        let query = sqlx::query_as(
            "SELECT CASE WHEN $1 THEN split_part(home, '/', 1) ELSE '' END AS district,
                    width_bucket(confidence, $2) AS quarter, count(*) AS population
             FROM profiles GROUP BY 1, 2 ORDER BY 1, 2",
        );
        let strata: Vec<Stratum> = query
            .bind(by_district)
            .bind(cuts)
            .fetch_all(&mut *connection)
            .await?;
        if (1..=wanted).contains(&strata.len()) {
            return pick_within(connection, &strata, (by_district, cuts), wanted, seed).await;
        }
    }
    Err(Error::conflict("the published run has no farmers to call"))
}

async fn pick_within(
    connection: &mut PgConnection,
    strata: &[Stratum],
    (by_district, cuts): (bool, &[f32]),
    wanted: usize,
    seed: i64,
) -> Result<Vec<Drawn>> {
    // Those with the lowest hashes are drawn. The filter only spares sorting the rest.
    let query = sqlx::query_as(
        "SELECT farmer, home, stratum::integer, population::float8 / calls AS weight FROM (
             SELECT *,
                    row_number() OVER (PARTITION BY stratum ORDER BY hashtextextended(farmer, $7), farmer) AS position
             FROM profiles
             JOIN unnest($3::text[], $4::integer[], $5::bigint[], $6::bigint[])
                  WITH ORDINALITY AS strata (district, quarter, population, calls, stratum)
               ON district = CASE WHEN $1 THEN split_part(home, '/', 1) ELSE '' END
              AND quarter = width_bucket(confidence, $2)
             WHERE hashtextextended(farmer, $7) / 2.0 ^ 64 + 0.5 <= (2.0 * calls + 100) / population
         ) AS ranked WHERE position <= calls",
    );
    Ok(query
        .persistent(false)
        .bind(by_district)
        .bind(cuts)
        .bind(
            strata
                .iter()
                .map(|stratum| stratum.district.as_str())
                .collect::<Vec<_>>(),
        )
        .bind(
            strata
                .iter()
                .map(|stratum| stratum.quarter)
                .collect::<Vec<_>>(),
        )
        .bind(
            strata
                .iter()
                .map(|stratum| stratum.population)
                .collect::<Vec<_>>(),
        )
        .bind(allocate(strata, wanted))
        .bind(seed)
        .fetch_all(connection)
        .await?)
}

/// One call for each stratum, and the rest by the Sainte-Laguë method.
fn allocate(strata: &[Stratum], wanted: usize) -> Vec<i64> {
    let mut calls = vec![1; strata.len()];
    for _ in strata.len()..wanted {
        let claim = |index: &usize| {
            let stratum = &strata[*index];
            stratum.population as f64 * QUARTER_DENSITIES[stratum.quarter as usize]
                / (2 * calls[*index] + 1) as f64
        };
        let open = (0..strata.len()).filter(|index| calls[*index] < strata[*index].population);
        match open.max_by(|a, b| claim(a).total_cmp(&claim(b))) {
            Some(index) => calls[index] += 1,
            None => break,
        }
    }
    calls
}

struct Sheet<'a> {
    survey: i64,
    snapshot: &'a Snapshot,
    baseline: &'a Snapshot,
    fields: &'a BTreeMap<&'a str, &'a Field>,
    farmers: CopyRows,
    questions: CopyRows,
}

impl Sheet<'_> {
    fn add(&mut self, drawn: &Drawn, records: &[Record]) {
        let (mut name, mut mobile) = (String::new(), String::new());
        let mut under_baseline = Dossier::new(self.baseline, records);
        Dossier::new(self.snapshot, records).assess(|assessed| {
            let (Some((value, _)), Some(served)) = (assessed.value(), assessed.served()) else {
                return;
            };
            let field = assessed.named.name.as_str();
            match field {
                "name" => name = served.to_string(),
                "mobile" => mobile = served.to_string(),
                _ => {}
            }
            // A survey checks the model, which has no say in a corrected value.
            if self.fields.contains_key(field) && assessed.ruled.is_none() {
                let question = self
                    .questions
                    .row(7)
                    .value(self.survey)
                    .value(&drawn.farmer)
                    .value(field);
                question
                    .value(served.to_string())
                    .value(Json(value))
                    .value(assessed.confidence.get());
                question.value(confidence_in(&mut under_baseline, assessed.address, value).get());
            }
        });
        let row = self
            .farmers
            .row(7)
            .value(self.survey)
            .value(&drawn.farmer)
            .value(&drawn.home);
        row.value(drawn.stratum)
            .value(drawn.weight)
            .value(name)
            .value(mobile);
    }
}

fn confidence_in(dossier: &mut Dossier, address: Address, value: &Value) -> Confidence {
    let model = &dossier.snapshot.field_models[usize::from(address.field)];
    let confidence = dossier
        .point(address)
        .and_then(|point| Some(model.score(&point).confidence[point.candidate_for(value)?]));
    Confidence::new(confidence.unwrap_or(0.0))
}
