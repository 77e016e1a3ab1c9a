use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;
use sqlx::{PgExecutor, PgPool};
use utoipa::ToSchema;

use super::partners::Standing;
use crate::audit;
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tables::Prose;
use crate::values::{Deadline, Format, Language};

/// The text that a farmer is shown before consenting.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Notice {
    pub en: Prose,
    pub or: Prose,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub partner: i64,
    pub purpose: Prose,
    /// Naming an account field shares its full number. Aadhaar cannot be named.
    pub fields: Vec<String>,
    pub valid_until: Deadline,
    /// The signed document's reference.
    pub document: Prose,
    /// The codes of the places whose farmers it covers; all by default.
    pub places: Option<Vec<String>>,
    /// Values under this are withheld; by default, those that are flagged.
    pub min_confidence: Option<f64>,
    /// How long the partner may keep the data; by default, until `valid_until`.
    pub retain_until: Option<Deadline>,
    #[serde(default = "usual_rate")]
    pub requests_per_minute: i32,
    /// Whether the partner may ask for totals.
    #[serde(default)]
    pub totals: bool,
    /// By default, the standard notice.
    pub notice: Option<Notice>,
}

fn usual_rate() -> i32 {
    600
}

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Agreement {
    pub id: i64,
    pub partner_name: String,
    pub partner_status: Standing,
    pub ended_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    #[sqlx(json)]
    pub terms: Terms,
}

impl Notice {
    pub fn text(&self, language: Language) -> &str {
        match language {
            Language::English => &self.en.0,
            Language::Odia => &self.or.0,
        }
    }
}

impl Terms {
    fn check(&self, catalogue: &Catalogue) -> Result<()> {
        for name in &self.fields {
            if catalogue.fields[catalogue.known_field(name)?].field.format == Some(Format::Aadhaar)
            {
                return Err(Error::invalid("Aadhaar numbers are never shared"));
            }
        }
        self.places
            .iter()
            .flatten()
            .try_for_each(|code| catalogue.known_place(code).map(drop))?;
        let faults = [
            (self.fields.is_empty(), "`fields` is empty"),
            (
                self.places.as_ref().is_some_and(Vec::is_empty),
                "`places` is empty; leave it out for all",
            ),
            (self.valid_until.has_passed(), "`valid_until` has passed"),
            (
                self.min_confidence
                    .is_some_and(|least| !(0.0..=1.0).contains(&least)),
                "`min_confidence` must be from 0 to 1",
            ),
            (
                self.requests_per_minute < 1,
                "`requests_per_minute` must be at least 1",
            ),
        ];
        Error::first_of(faults)
    }

    pub fn retain_until(&self) -> Deadline {
        self.retain_until.unwrap_or(self.valid_until)
    }
}

impl Agreement {
    fn noted(self, verb: &str) -> Self {
        let Self { id, terms, .. } = &self;
        let places = terms.places.as_ref();
        audit::note(format!(
            "{verb} agreement {id} with partner {} ({}), for {} in {} until {}",
            terms.partner,
            self.partner_name,
            terms.fields.join(", "),
            places.map_or("all places".into(), |codes| codes.join(", ")),
            terms.valid_until.last_day()
        ));
        self
    }

    pub fn is_in_force(&self) -> bool {
        self.ended_at.is_none() && !self.terms.valid_until.has_passed()
    }

    /// What a farmer is shown before consenting to share these fields. The Odia is model-written.
    pub fn notice(&self, catalogue: &Catalogue, fields: &[String]) -> Notice {
        let [english, odia] = [Language::English, Language::Odia].map(|language| {
            let labels = fields.iter().map(|name| catalogue.label(name, language));
            labels.collect::<Vec<_>>()
        });
        let (partner, purpose, until) = (
            &self.partner_name,
            &self.terms.purpose.0,
            self.terms.retain_until().last_day(),
        );
        self.terms.notice.clone().unwrap_or_else(|| Notice {
            en: Prose(format!(
                "If you agree, the Department will give {partner} these details: {}. They may be used only for: \
                 {purpose}, and kept until {until}. You may refuse, or withdraw at any time at a Mo Seba Kendra or \
                 on the portal. You may complain to the Department or to the Data Protection Board of India.",
                english.join(", ")
            )),
            or: Prose(format!(
                "ଆପଣ ସମ୍ମତି ଦେଲେ ବିଭାଗ {partner} କୁ ଏହି ତଥ୍ୟ ଦେବ: {}। ଏହା କେବଳ ଏହି ଉଦ୍ଦେଶ୍ୟରେ ବ୍ୟବହାର ହେବ: {purpose}, \
                 ଏବଂ {until} ପର୍ଯ୍ୟନ୍ତ ରଖାଯିବ। ଆପଣ ମନା କରିପାରିବେ, କିମ୍ବା ଯେକୌଣସି ସମୟରେ ମୋ ସେବା କେନ୍ଦ୍ର ବା ପୋର୍ଟାଲରେ \
                 ସମ୍ମତି ଫେରାଇ ନେଇପାରିବେ। ଆପଣ ବିଭାଗ କିମ୍ବା ଭାରତୀୟ ତଥ୍ୟ ସୁରକ୍ଷା ବୋର୍ଡରେ ଅଭିଯୋଗ କରିପାରିବେ।",
                odia.join(", ")
            )),
        })
    }
}

macro_rules! select_agreements {
    ($rest:literal) => {
        concat!(
            "SELECT agreements.id, name AS partner_name, status AS partner_status, ended_at, terms
             FROM agreements JOIN partners ON partners.id = partner ",
            $rest
        )
    };
}

pub async fn agreement(db: impl PgExecutor<'_>, id: i64) -> Result<Agreement> {
    let query = sqlx::query_as(select_agreements!("WHERE agreements.id = $1"));
    query
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or(Error::NotFound("agreement"))
}

/// Newest first.
pub async fn list_agreements(pool: &PgPool, paging: &Paging) -> Result<Page<Agreement>> {
    let query = sqlx::query_as(select_agreements!(
        "WHERE agreements.id < $1 ORDER BY agreements.id DESC LIMIT $2"
    ));
    let agreements = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(agreements, |agreement: &Agreement| agreement.id)
}

pub async fn create_agreement(
    pool: &PgPool,
    catalogue: &Catalogue,
    terms: &Terms,
) -> Result<Agreement> {
    terms.check(catalogue)?;
    let statement = sqlx::query_scalar(
        "INSERT INTO agreements (partner, terms) SELECT id, $2 FROM partners WHERE id = $1 RETURNING id",
    );
    let id = statement
        .bind(terms.partner)
        .bind(Json(terms))
        .fetch_optional(pool)
        .await?;
    let id = id.ok_or(Error::invalid("there is no such partner"))?;
    Ok(agreement(pool, id).await?.noted("made"))
}

/// Consents keep the fields and expiry that they were given with, however the terms widen.
pub async fn revise_agreement(
    pool: &PgPool,
    catalogue: &Catalogue,
    id: i64,
    terms: &Terms,
) -> Result<Agreement> {
    terms.check(catalogue)?;
    let earlier = agreement(pool, id).await?.terms;
    if (earlier.partner, &earlier.purpose.0) != (terms.partner, &terms.purpose.0) {
        return Err(Error::conflict(
            "farmers consented to this partner and purpose; for others, make a new agreement",
        ));
    }
    let query =
        sqlx::query_scalar("SELECT EXISTS (SELECT FROM live_consents WHERE agreement = $1)");
    if terms.retain_until() > earlier.retain_until() && query.bind(id).fetch_one(pool).await? {
        let told = earlier.retain_until().last_day();
        return Err(Error::conflict(format!(
            "farmers were told that their data is kept until {told}; `retain_until` cannot be later"
        )));
    }
    sqlx::query("UPDATE agreements SET terms = $2, feed_revision = NULL WHERE id = $1")
        .bind(id)
        .bind(Json(terms))
        .execute(pool)
        .await?;
    Ok(agreement(pool, id).await?.noted("revised"))
}

pub async fn end_agreement(pool: &PgPool, id: i64) -> Result<Agreement> {
    sqlx::query("UPDATE agreements SET ended_at = coalesce(ended_at, now()) WHERE id = $1")
        .bind(id)
        .execute(pool)
        .await?;
    Ok(agreement(pool, id).await?.noted("ended"))
}
