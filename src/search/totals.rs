//! Farmers and acres by block, season and crop.
//!
//! For partners there is only this one table, with no subtotals, so no answer overlaps another.

use std::collections::BTreeMap;
use std::ops::Add;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use xxhash_rust::xxh3::xxh3_64;

use crate::auth::Area;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::farmers::profiles::{self, Selection};
use crate::farmers::{Dossier, GoldenRecord, Scan};
use crate::records;
use crate::registry::Registry;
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
    /// Null for plots in villages whose block is not known.
    #[schema(required)]
    pub block: Option<String>,
    #[serde(flatten)]
    pub term: Term,
    pub value: String,
    pub farmers: u64,
    /// Over the plots whose area is known.
    pub sum: f64,
    pub plots: u64,
    /// How many of the plots have no known area, and so add nothing to `sum`.
    pub plots_of_unknown_area: u64,
}

/// A block, a season, and a value such as a crop.
type GroupKey = (Option<String>, Term, String);

/// What some plots add up to.
#[derive(Clone, Copy, Default)]
struct Sums {
    area: f64,
    plots: f64,
    unknown: f64,
}

impl Sums {
    fn combined(self, other: Self, combine: fn(f64, f64) -> f64) -> Self {
        Self {
            area: combine(self.area, other.area),
            plots: combine(self.plots, other.plots),
            unknown: combine(self.unknown, other.unknown),
        }
    }
}

#[derive(Default)]
struct Group {
    farmers: u64,
    sums: Sums,
    /// The most that any one farmer adds to each.
    largest: Sums,
    /// Stands for exactly who is in the group.
    members: u64,
}

pub struct Totals<'a> {
    catalogue: &'a Catalogue,
    query: &'a TotalsQuery,
    groups: BTreeMap<GroupKey, Group>,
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

    /// Counts the farmer's own plots, in the block where each lies.
    pub fn add(&mut self, record: &GoldenRecord) {
        let TotalsQuery { by, sum } = self.query;
        let mut own = BTreeMap::<GroupKey, Sums>::new();
        for plot in record.own_plots() {
            let block = self
                .catalogue
                .places
                .around(&plot.key.village, Level::Block);
            for season in &plot.seasons {
                let Some(value) = season.fields.served(by) else {
                    continue;
                };
                let block = block.map(|block| block.code.clone());
                let sums = own
                    .entry((block, season.term, value.to_string()))
                    .or_default();
                sums.plots += 1.0;
                let area = season.fields.served(sum).or(plot.fields.served(sum));
                match area.and_then(Served::number) {
                    Some(area) => sums.area += area,
                    None => sums.unknown += 1.0,
                }
            }
        }
        for (key, sums) in own {
            let group = self.groups.entry(key).or_default();
            group.farmers += 1;
            group.sums = group.sums.combined(sums, f64::add);
            group.largest = group.largest.combined(sums, f64::max);
            group.members ^= xxh3_64(record.id.as_bytes());
        }
    }

    pub fn exact(self) -> Vec<Total> {
        let total = |((block, term, value), group): (GroupKey, Group)| Total {
            block,
            term,
            value,
            farmers: group.farmers,
            sum: (group.sums.area * 100.0).round() / 100.0,
            plots: group.sums.plots as u64,
            plots_of_unknown_area: group.sums.unknown as u64,
        };
        self.groups.into_iter().map(total).collect()
    }

    /// Hides small groups, and blurs the rest by a secret function of their members. Asking again
    /// gives the same answer, and an answer from before one farmer joined or left is blurred otherwise.
    pub fn blurred(self, vault: &Vault) -> Vec<Total> {
        let blur = |((block, term, value), group): (GroupKey, Group)| {
            let Group { sums, largest, .. } = group;
            let noise = vault.hash(&format!(
                "{} {} {} {value} {} {}",
                block.as_deref().unwrap_or_default(),
                term.year,
                term.season,
                group.members,
                sums.area
            ));
            let moved = |figure: f64, largest: f64, byte: u8| {
                let reach = largest + BLUR * figure / group.farmers as f64;
                let shift = reach * (f64::from(byte) / 127.5 - 1.0);
                ((figure + shift) / ROUNDING).round().max(0.0) * ROUNDING
            };
            let farmers = moved(group.farmers as f64, 0.0, noise[0]) as u64;
            let plots = moved(sums.plots, largest.plots, noise[2]) as u64;
            let unknown = moved(sums.unknown, largest.unknown, noise[3]) as u64;
            (group.farmers.min(farmers) >= SMALLEST_GROUP).then_some(Total {
                block,
                term,
                value,
                farmers,
                sum: moved(sums.area, largest.area, noise[1]),
                plots,
                plots_of_unknown_area: unknown.min(plots),
            })
        };
        self.groups.into_iter().filter_map(blur).collect()
    }
}

/// Over every farmer who lives in the area.
pub async fn totals_in(registry: &Registry, area: Area, query: &TotalsQuery) -> Result<Vec<Total>> {
    let mut scan = Scan::open(registry, &Selection::all_in(area.clone())).await?;
    let snapshot = scan.snapshot.clone();
    profiles::require_run(&snapshot)?;
    let mut totals = Totals::new(&snapshot.catalogue, query)?;
    while let Some(page) = scan.next_page().await? {
        tokio::task::block_in_place(|| {
            let farmers: Vec<_> = records::by_farmer(&page).collect();
            let visible = farmers
                .par_iter()
                .filter_map(|records| Dossier::visible(&snapshot, records, &area).ok());
            visible
                .map(GoldenRecord::of)
                .collect::<Vec<_>>()
                .iter()
                .for_each(|record| totals.add(record));
        });
    }
    Ok(totals.exact())
}
