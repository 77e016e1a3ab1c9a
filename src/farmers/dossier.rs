//! Everything that the sources claim about one farmer.

use indexmap::IndexSet;
use smallvec::SmallVec;

use super::address::Address;
use super::ruled::Ruled;
use crate::auth::Area;
use crate::catalogue::PLOT_HELD_INDEX;
use crate::error::{Error, Result};
use crate::records::Record;
use crate::records::rulings::{Ruling, Word};
use crate::snapshot::Snapshot;
use crate::truth::{Claim, Point, SourceId};
use crate::values::{Per, PlotKey, Reading, Value};

pub struct Dossier<'a> {
    pub snapshot: &'a Snapshot,
    pub farmer: &'a str,
    /// Sorted.
    pub plots: Vec<PlotKey>,
    /// Sorted, with one for each claim.
    addresses: Vec<Address>,
    claims: Vec<Claim<'a>>,
    /// The latest ruling at each address that has one, sorted.
    pub(super) rulings: Vec<Ruled>,
}

/// All that is said about one value.
pub struct Group<'d, 'a> {
    pub address: Address,
    pub plot: Option<&'d PlotKey>,
    pub claims: &'d mut [Claim<'a>],
    pub ruled: Option<&'d Ruled>,
}

impl<'a> Dossier<'a> {
    /// `records` are all one farmer's, and there is at least one.
    pub fn new(snapshot: &'a Snapshot, records: &'a [Record]) -> Self {
        let mut gathered = Gathered {
            claims: Vec::with_capacity(32 * records.len()),
            ..Gathered::default()
        };
        let mut rulings = Vec::new();
        for record in records {
            match Ruling::of(record) {
                Some(ruling) => rulings.push(ruling),
                None => gathered.read(snapshot, record),
            }
        }
        for key in rulings.iter().filter_map(|(_, ruling)| ruling.plot.clone()) {
            number_of(&mut gathered.plots, key);
        }
        gathered.add_plot_claims();
        let plots = gathered.sort_plots();
        let rulings = Ruled::latest(rulings, &plots, snapshot.catalogue.fields.len());
        let mut order: Vec<(u64, u32)> = gathered
            .claims
            .iter()
            .map(|(address, _)| address.sort_key())
            .zip(0..)
            .collect();
        order.sort_unstable();
        let (addresses, claims) = order
            .into_iter()
            .map(|(_, index)| gathered.claims[index as usize].clone())
            .unzip();
        Self {
            snapshot,
            farmer: &records[0].farmer,
            plots,
            addresses,
            claims,
            rulings,
        }
    }

    /// A farmer outside the area is not found, just as one who does not exist.
    pub fn visible(snapshot: &'a Snapshot, records: &'a [Record], area: &Area) -> Result<Self> {
        let mut dossier = (!records.is_empty()).then(|| Self::new(snapshot, records));
        dossier
            .take_if(|dossier| dossier.lies_in(area))
            .ok_or(Error::NotFound("farmer"))
    }

    pub fn lies_in(&mut self, area: &Area) -> bool {
        area.is_everywhere() || area.contains(self.home())
    }

    /// The path of the farmer's likeliest village; empty if it is unknown.
    pub fn home(&mut self) -> &'a str {
        match self.best_of("village") {
            Some(Value::Text(code)) => self
                .snapshot
                .catalogue
                .places
                .path(&code)
                .unwrap_or_default(),
            _ => "",
        }
    }

    /// The value that is served for one of the farmer's own fields.
    pub fn best_of(&mut self, field: &str) -> Option<Value> {
        let address = Address::of_farmer(self.snapshot.catalogue.field_index(field)?);
        match self.ruling_at(address).map(|ruled| &ruled.ruling.word) {
            Some(Word::Is { value, .. }) => return Some(value.clone()),
            Some(Word::Absent) => return None,
            Some(Word::IsNot(_)) | None => {}
        }
        let model = &self.snapshot.field_models[usize::from(address.field)];
        let point = self.point(address)?;
        Some(
            model
                .spokesman(&point, model.score(&point).winner())
                .value
                .clone(),
        )
    }

    pub fn ruling_at(&self, address: Address) -> Option<&Ruled> {
        self.rulings.iter().find(|ruled| ruled.address == address)
    }

    pub fn rulings(&self) -> &[Ruled] {
        &self.rulings
    }

    pub fn point(&mut self, address: Address) -> Option<Point<'_>> {
        let range = self.range_of(address);
        let field = &self.snapshot.catalogue.fields[usize::from(address.field)].field;
        (!range.is_empty()).then(|| Point::new(field, &mut self.claims[range]))
    }

    /// Superseded claims too.
    pub fn claims_at(&self, address: Address) -> &[Claim<'a>] {
        &self.claims[self.range_of(address)]
    }

    /// Each address that has claims or a ruling, in order.
    pub fn groups(&mut self) -> impl Iterator<Item = Group<'_, 'a>> {
        let (mut addresses, mut claims) = (self.addresses.as_slice(), self.claims.as_mut_slice());
        let (mut rulings, plots) = (self.rulings.iter().peekable(), &self.plots);
        std::iter::from_fn(move || {
            let ruled_on = rulings.peek().map(|ruled| &ruled.address);
            let address = *addresses.first().into_iter().chain(ruled_on).min()?;
            let count = addresses
                .iter()
                .take_while(|other| **other == address)
                .count();
            addresses = &addresses[count..];
            Some(Group {
                address,
                plot: address.plot.map(|plot| &plots[usize::from(plot)]),
                claims: claims.split_off_mut(..count)?,
                ruled: rulings.next_if(|ruled| ruled.address == address),
            })
        })
    }

    fn range_of(&self, address: Address) -> std::ops::Range<usize> {
        self.addresses.partition_point(|other| *other < address)
            ..self.addresses.partition_point(|other| *other <= address)
    }
}

type PlotNumbers = IndexSet<PlotKey, foldhash::fast::RandomState>;

#[derive(Default)]
struct Gathered<'a> {
    claims: Vec<(Address, Claim<'a>)>,
    plots: PlotNumbers,
    /// Which source lists which plot.
    listings: SmallVec<[(SourceId, u16); 8]>,
}

impl<'a> Gathered<'a> {
    fn read(&mut self, snapshot: &Snapshot, record: &'a Record) {
        // A source that was defined after this snapshot was taken has no say in it.
        let Some(registered) = snapshot.catalogue.sources.get(record.source as usize) else {
            return;
        };
        let (mapping, source) = (
            &registered.mapping,
            snapshot.source_ids[record.source as usize],
        );
        snapshot.catalogue.each_row(record, |row, observed| {
            let plot = mapping
                .plot(row)
                .ok()
                .flatten()
                .and_then(|key| number_of(&mut self.plots, key));
            self.listings.extend(plot.map(|plot| (source, plot)));
            for column in &mapping.columns {
                let Ok(Reading::Value(value)) = column.read(row) else {
                    continue;
                };
                let own = Address::of_farmer(column.field);
                let address = match (column.per, plot) {
                    (Per::Farmer, _) => Some(own),
                    (_, None) => None,
                    (Per::Plot, plot) => Some(Address { plot, ..own }),
                    (Per::Season, plot) => mapping.term(column, row).ok().map(|term| Address {
                        plot,
                        term: Some(term),
                        ..own
                    }),
                };
                let claim = Claim {
                    source,
                    value,
                    written: row.cell(column.slot).text(),
                    observed,
                };
                self.claims.extend(address.map(|address| (address, claim)));
            }
        });
    }

    /// A source that lists any of the farmer's plots speaks for those, and against the others.
    fn add_plot_claims(&mut self) {
        self.listings.sort_unstable();
        for of_source in self.listings.chunk_by(|a, b| a.0 == b.0) {
            for plot in 0..self.plots.len() as u16 {
                let is_listed = of_source.binary_search(&(of_source[0].0, plot)).is_ok();
                let written = if is_listed { "listed" } else { "not listed" };
                let claim = Claim {
                    source: of_source[0].0,
                    value: Value::Boolean(is_listed),
                    written,
                    observed: None,
                };
                self.claims.push((
                    Address {
                        plot: Some(plot),
                        ..Address::of_farmer(PLOT_HELD_INDEX)
                    },
                    claim,
                ));
            }
        }
    }

    /// Renumbers the plots in the order of their keys, so that the order of records does not show.
    fn sort_plots(&mut self) -> Vec<PlotKey> {
        if self.plots.iter().is_sorted() {
            return self.plots.drain(..).collect();
        }
        let mut sorted: Vec<PlotKey> = self.plots.iter().cloned().collect();
        sorted.sort();
        let ranks: Vec<u16> = self
            .plots
            .iter()
            .map(|key| sorted.partition_point(|other| other < key) as u16)
            .collect();
        for (address, _) in &mut self.claims {
            address.plot = address.plot.map(|plot| ranks[usize::from(plot)]);
        }
        sorted
    }
}

/// `None` once the numbers have run out.
fn number_of(plots: &mut PlotNumbers, key: PlotKey) -> Option<u16> {
    let position = match plots.len() < usize::from(u16::MAX) {
        true => plots.insert_full(key).0,
        false => plots.get_index_of(&key)?,
    };
    Some(position as u16)
}
