//! Farmers and acres by block, season and crop.
//!
//! For partners there is only this one table, with no subtotals, so no answer overlaps another.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use utoipa::{IntoParams, ToSchema};
use xxhash_rust::xxh3::xxh3_64;

use crate::auth::Area;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::farmers::profiles::Selection;
use crate::farmers::{Dossier, GoldenRecord, exports};
use crate::records;
use crate::snapshot::Snapshot;
use crate::values::{Kind, Level, Per, Served, Term};
use crate::vault::Vault;

const SMALLEST_GROUP: u64 = 10;
const ROUNDING: f64 = 5.0;
/// Each figure moves by up to this many farmers' worth.
const BLUR: f64 = 3.0;

#[derive(Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct TotalsQuery {
    /// The season's category field to group by; `crop` by default.
    pub by: String,
    /// The season's or plot's number field to add up; `sown_area` by default.
    pub sum: String,
}

impl Default for TotalsQuery {
    fn default() -> Self {
        Self {
            by: "crop".into(),
            sum: "sown_area".into(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Total {
    pub block: String,
    #[serde(flatten)]
    pub term: Term,
    pub value: String,
    pub farmers: u64,
    pub sum: f64,
}

#[derive(Default)]
struct Group {
    farmers: u64,
    sum: f64,
    largest: f64,
    /// Stands for exactly who is in the group.
    members: u64,
}

pub struct Totals<'a> {
    catalogue: &'a Catalogue,
    query: &'a TotalsQuery,
    groups: BTreeMap<(String, Term, String), Group>,
}

impl<'a> Totals<'a> {
    pub fn new(catalogue: &'a Catalogue, query: &'a TotalsQuery) -> Result<Self> {
        let [by, sum] = [&query.by, &query.sum].map(|name| {
            catalogue
                .known_field(name)
                .map(|index| &catalogue.fields[index].field)
        });
        let (by, sum) = (by?, sum?);
        if (by.kind, by.per) != (Kind::Category, Per::Season)
            || sum.kind != Kind::Number
            || sum.per == Per::Farmer
        {
            return Err(Error::invalid(
                "`by` must be a season's category, and `sum` a season's or a plot's number",
            ));
        }
        Ok(Self {
            catalogue,
            query,
            groups: BTreeMap::new(),
        })
    }

    /// Counts the plots that are likelier than not to be the farmer's, in the block where each lies.
    pub fn add(&mut self, record: &GoldenRecord) {
        let mut own = BTreeMap::<_, f64>::new();
        for plot in record
            .plots
            .iter()
            .filter(|plot| plot.held.confidence.get() >= 0.5)
        {
            let Some(block) = self
                .catalogue
                .places
                .around(&plot.key.village, Level::Block)
            else {
                continue;
            };
            for season in &plot.seasons {
                let amount = season
                    .fields
                    .served(&self.query.sum)
                    .or(plot.fields.served(&self.query.sum));
                if let Some(value) = season.fields.served(&self.query.by) {
                    *own.entry((block.code.clone(), season.term, value.to_string()))
                        .or_default() += amount.and_then(Served::number).unwrap_or(0.0);
                }
            }
        }
        for (key, amount) in own {
            let group = self.groups.entry(key).or_default();
            group.farmers += 1;
            group.sum += amount;
            group.largest = group.largest.max(amount);
            group.members ^= xxh3_64(record.id.as_bytes());
        }
    }

    pub fn exact(self) -> Vec<Total> {
        let total = |((block, term, value), group): (_, Group)| Total {
            block,
            term,
            value,
            farmers: group.farmers,
            sum: (group.sum * 100.0).round() / 100.0,
        };
        self.groups.into_iter().map(total).collect()
    }

    /// Hides small groups, and blurs the rest by a secret function of their members. Asking again
    /// gives the same answer, and an answer from before one farmer joined or left is blurred otherwise.
    pub fn blurred(self, vault: &Vault) -> Vec<Total> {
        let blur = |((block, term, value), group): ((String, Term, String), Group)| {
            let noise = vault.hash(&format!(
                "{block} {} {} {value} {} {}",
                term.year, term.season, group.members, group.sum
            ));
            let moved = |figure: f64, step: f64, byte: u8| {
                let shift = BLUR * step * (f64::from(byte) / 127.5 - 1.0);
                ((figure + shift) / ROUNDING).round().max(0.0) * ROUNDING
            };
            let farmers = moved(group.farmers as f64, 1.0, noise[0]) as u64;
            let sum = moved(
                group.sum,
                group.largest / BLUR + group.sum / group.farmers as f64,
                noise[1],
            );
            (group.farmers.min(farmers) >= SMALLEST_GROUP).then_some(Total {
                block,
                term,
                value,
                farmers,
                sum,
            })
        };
        self.groups.into_iter().filter_map(blur).collect()
    }
}

/// Over every farmer who lives in the area.
pub async fn totals_in(
    pool: &PgPool,
    snapshot: &Snapshot,
    area: Area,
    query: &TotalsQuery,
) -> Result<Vec<Total>> {
    let mut totals = Totals::new(&snapshot.catalogue, query)?;
    let mut pages = std::pin::pin!(exports::pages(
        pool.clone(),
        Selection::all_in(area.clone()).into()
    ));
    while let Some(page) = pages.try_next().await? {
        tokio::task::block_in_place(|| {
            let farmers: Vec<_> = records::by_farmer(&page).collect();
            let visible = farmers
                .par_iter()
                .filter_map(|records| Dossier::visible(snapshot, records, &area).ok());
            visible
                .map(GoldenRecord::of)
                .collect::<Vec<_>>()
                .iter()
                .for_each(|record| totals.add(record));
        });
    }
    Ok(totals.exact())
}
