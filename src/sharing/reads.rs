//! What partners can ask for. Every filter and total works on records that are already cut.

use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use utoipa::{IntoParams, ToSchema};

use super::gate::{Clearance, Consented};
use super::shared::SharedRecord;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::farmers::crop_year_in_use;
use crate::registry::Registry;
use crate::search::{Criteria, Rule, Sieve, Total, Totals, TotalsQuery};
use crate::tables::{CsvWriter, Written};
use crate::values::{CropYear, Season};

const FARMERS_PER_STEP: usize = 1000;
/// A page ends here even if it is not full, so that a rare match cannot make one request endless.
const STEPS_PER_PAGE: usize = 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SharedFilter {
    /// Only farmers whose shared `village` lies in the place with this code.
    pub place: Option<String>,
    /// With `value`: only farmers whose shared value of this field is that.
    pub field: Option<String>,
    pub value: Option<String>,
    /// For a season's field: the crop year. By default, the latest that is in real use.
    pub year: Option<CropYear>,
    /// For a season's field. By default, any season of that year.
    pub season: Option<Season>,
}

#[derive(Serialize, ToSchema)]
pub struct SharedPage {
    items: Vec<SharedRecord>,
    /// Pass this as `after` for the next page. Null on the last.
    #[schema(required)]
    next: Option<String>,
    /// The crop year that a filter on a season's field was applied to.
    #[serde(skip_serializing_if = "Option::is_none")]
    year: Option<CropYear>,
}

impl SharedFilter {
    fn sieve<'a>(&self, clearance: &'a Clearance) -> Result<Sieve<'a>> {
        if self.field.is_some() != self.value.is_some() {
            return Err(Error::invalid("give `field` and `value` together"));
        }
        let wanted = [
            Some("village").zip(self.place.as_ref()),
            self.field.as_deref().zip(self.value.as_ref()),
        ];
        let rule = |(field, value): (&str, &String)| {
            require_agreed(clearance, field)?;
            Ok(Rule {
                field: field.into(),
                any_of: vec![Written(value.clone())],
                ..Rule::default()
            })
        };
        let criteria = Criteria {
            rules: wanted
                .into_iter()
                .flatten()
                .map(rule)
                .collect::<Result<_>>()?,
            year: self.year,
            season: self.season,
        };
        Sieve::new(&clearance.snapshot.catalogue, &clearance.vault, &criteria)
    }
}

fn require_agreed(clearance: &Clearance, field: &str) -> Result<()> {
    match clearance
        .agreement
        .terms
        .fields
        .iter()
        .any(|agreed| agreed == field)
    {
        true => Ok(()),
        false => Err(Error::Forbidden(format!(
            "the agreement does not cover `{field}`"
        ))),
    }
}

/// A farmer who has not consented is not found, just as one who does not exist.
pub async fn one(pool: &PgPool, clearance: &Clearance, farmer: String) -> Result<SharedRecord> {
    let consented = clearance
        .fetch(&mut *pool.acquire().await?, &[farmer])
        .await?;
    clearance
        .release(pool, clearance.cut(&consented))
        .await?
        .pop()
        .ok_or(Error::NotFound("farmer"))
}

/// Consenting farmers, in order, each with the id of one of their consents.
struct Step {
    farmers: Vec<(String, i64)>,
    consented: Consented,
}

/// Walks the agreement's own consents, so a page costs the same however few farmers have consented.
async fn step(pool: &PgPool, clearance: &Clearance, after: &str, limit: usize) -> Result<Step> {
    let mut connection = pool.acquire().await?;
    let query = sqlx::query_as("SELECT farmer, id FROM consents_after($1, $2, $3)");
    let query = query
        .bind(clearance.agreement.id)
        .bind(after)
        .bind(limit as i64);
    let farmers: Vec<(String, i64)> = query.fetch_all(&mut *connection).await?;
    let ids: Vec<String> = farmers.iter().map(|(farmer, _)| farmer.clone()).collect();
    Ok(Step {
        consented: clearance.fetch(&mut connection, &ids).await?,
        farmers,
    })
}

pub async fn list(
    registry: &Registry,
    clearance: &Clearance,
    filter: &SharedFilter,
    paging: &Paging,
) -> Result<SharedPage> {
    let mut sieve = filter.sieve(clearance)?;
    if sieve.needs_year() {
        sieve.default_to(crop_year_in_use(registry).await?);
    }
    let Page { items, next } = fill_page(&registry.pool, clearance, &sieve, paging).await?;
    let year = sieve.year();
    Ok(SharedPage { items, next, year })
}

/// The cursor is a consent's id, since a farmer's id could name someone whom the filter left out.
async fn fill_page(
    pool: &PgPool,
    clearance: &Clearance,
    sieve: &Sieve<'_>,
    paging: &Paging,
) -> Result<Page<SharedRecord>> {
    let limit = paging.limit()?;
    let (mut cursor, mut after) = (paging.before_id()?, String::new());
    if paging.after.is_some() {
        let query =
            sqlx::query_scalar("SELECT farmer FROM consents WHERE id = $1 AND agreement = $2");
        after = query
            .bind(cursor)
            .bind(clearance.agreement.id)
            .fetch_optional(pool)
            .await?
            .ok_or_else(Paging::bad_cursor)?;
    }
    let mut items = Vec::new();
    for round in 0..STEPS_PER_PAGE {
        let Step { farmers, consented } = step(
            pool,
            clearance,
            &after,
            if round == 0 {
                limit + 1
            } else {
                FARMERS_PER_STEP
            },
        )
        .await?;
        let mut cuts = clearance.cut(&consented);
        cuts.retain(|cut| sieve.passes(&cut.record, 0.0));
        let room = limit - items.len();
        let first_left_out = cuts.get(room).map(|cut| cut.record.id);
        cuts.truncate(room);
        items.extend(clearance.release(pool, cuts).await?);

        if let Some((farmer, consent)) = farmers
            .iter()
            .take_while(|(farmer, _)| Some(farmer.as_str()) != first_left_out)
            .last()
        {
            (after, cursor) = (farmer.clone(), *consent);
        }
        if farmers.is_empty() {
            return Ok(Page::whole(items));
        }
        if first_left_out.is_some() {
            break;
        }
    }
    Ok(Page {
        items,
        next: Some(cursor.to_string()),
    })
}

/// Approval, agreement and consent are checked again for every thousand farmers.
pub fn export(pool: PgPool, clearance: Clearance) -> impl Stream<Item = Result<Vec<u8>>> + Send {
    let pages = stream::try_unfold(
        (pool, clearance, String::new()),
        async |(pool, clearance, after)| {
            let clearance = clearance.renewed(&pool).await?;
            let Step {
                mut farmers,
                consented,
            } = step(&pool, &clearance, &after, FARMERS_PER_STEP).await?;
            let mut csv = CsvWriter::default();
            clearance
                .release(&pool, clearance.cut(&consented))
                .await?
                .iter()
                .for_each(|record| record.write(&mut csv));
            Ok(farmers
                .pop()
                .map(|(last, _)| (csv.into_bytes(), (pool, clearance, last))))
        },
    );
    stream::iter([Ok(
        CsvWriter::with_header(&SharedRecord::CSV_HEADER).into_bytes()
    )])
    .chain(pages)
}

pub async fn totals(
    pool: &PgPool,
    clearance: &Clearance,
    query: &TotalsQuery,
) -> Result<Vec<Total>> {
    if !clearance.agreement.terms.totals {
        return Err(Error::Forbidden(
            "the agreement does not allow totals".into(),
        ));
    }
    require_agreed(clearance, &query.by)?;
    require_agreed(clearance, &query.sum)?;
    let (mut totals, mut after) = (
        Totals::new(&clearance.snapshot.catalogue, query)?,
        String::new(),
    );
    loop {
        let Step {
            mut farmers,
            consented,
        } = step(pool, clearance, &after, FARMERS_PER_STEP).await?;
        clearance
            .cut(&consented)
            .iter()
            .for_each(|cut| totals.add(&cut.record));
        match farmers.pop() {
            Some((last, _)) => after = last,
            None => return Ok(totals.blurred(&clearance.vault)),
        }
    }
}
