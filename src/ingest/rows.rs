//! Works through some of an upload's rows: checks each cell, seals the secrets, and packs what is mapped.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate};
use indexmap::IndexMap;

use super::Delivery;
use super::problems::Problems;
use super::spellings::SpellingCounts;
use super::spool::{EncodedRows, SpooledRow};
use crate::catalogue::{RegisteredSource, RowView};
use crate::records::keys;
use crate::records::packing::{self, Cell, RowHeader};
use crate::tables::{Columns, Format, Row, RowBatch};
use crate::values::text::{self, header_key, is_placeholder, tidy, unwrap_code};
use crate::values::{Context, Kind, NotationClues, Per, Reading, Unreadable, read_date};
use crate::vault::Sealed;

const LONGEST_ID: usize = 128;

/// What some rows show, beyond their own cells.
#[derive(Default)]
pub struct Findings {
    pub problems: Problems,
    pub spellings: SpellingCounts,
    pub rows: u64,
    pub lacks_farmer_ids: bool,
    /// The newest date of any row.
    pub newest: Option<NaiveDate>,
    /// By slot.
    pub clues: Vec<NotationClues>,
    pub date_clues: NotationClues,
}

impl Findings {
    pub fn merge(&mut self, later: Self) {
        self.problems.merge(later.problems);
        self.spellings.merge(later.spellings);
        self.rows += later.rows;
        self.lacks_farmer_ids |= later.lacks_farmer_ids;
        self.newest = self.newest.max(later.newest);
        self.clues
            .resize(later.clues.len(), NotationClues::default());
        self.clues
            .iter_mut()
            .zip(later.clues)
            .for_each(|(own, later)| own.merge(later));
        self.date_clues.merge(later.date_clues);
    }
}

pub fn check(
    delivery: &Delivery,
    positions: &Positions,
    batch: &RowBatch,
) -> (EncodedRows, Findings) {
    let mut reader = RowReader {
        delivery,
        source: &delivery.catalogue.sources[delivery.source as usize],
        positions,
        packed: Default::default(),
        encoded: EncodedRows::default(),
        found: Findings {
            clues: vec![NotationClues::default(); positions.slots.len()],
            ..Findings::default()
        },
    };
    batch.rows().for_each(|row| reader.row(&row));
    (reader.encoded, reader.found)
}

/// Where each thing that a source needs is among the wanted columns.
pub struct Positions {
    record_id: usize,
    farmer_id: Option<usize>,
    observed_at: Option<usize>,
    slots: Vec<Option<usize>>,
}

pub fn wanted_columns<'a>(
    delivery: &Delivery,
    source: &'a RegisteredSource,
) -> (Columns, Positions) {
    let mut headers = IndexMap::new();
    let mut want = |header: &'a String| headers.insert_full(header_key(header), header).0;
    let positions = Positions {
        record_id: want(&source.definition.record_id),
        farmer_id: source.definition.farmer_id.as_ref().map(&mut want),
        observed_at: source.definition.observed_at.as_ref().map(&mut want),
        slots: source
            .mapping
            .headers
            .iter()
            .map(|header| header.as_ref().map(&mut want))
            .collect(),
    };
    // JSON leaves blanks out. A table without a column would blank that field in every record.
    let needs_all = delivery.layout.format != Format::Json && !delivery.options.allow_missing;
    let columns =
        headers
            .values()
            .enumerate()
            .fold(Columns::default(), |columns, (position, header)| {
                columns.with(header, needs_all || position == positions.record_id)
            });
    (columns, positions)
}

struct RowReader<'a> {
    delivery: &'a Delivery,
    source: &'a RegisteredSource,
    positions: &'a Positions,
    /// The farmer's own cells and the plot's; kept between rows for their capacity.
    packed: [Vec<u8>; 2],
    encoded: EncodedRows,
    found: Findings,
}

impl RowReader<'_> {
    fn row(&mut self, row: &Row) {
        self.found.rows += 1;
        let Some((record_id, farmer)) = self.ids(row) else {
            return;
        };
        self.found.lacks_farmer_ids |= farmer.is_none();
        let header = RowHeader {
            observed: self.observed(row),
            notation: self.delivery.notation(),
        };
        self.found.newest = self.found.newest.max(header.observed);

        let written = self
            .positions
            .slots
            .iter()
            .map(|position| position.map_or("", |position| row.cell(position)));
        let mut cells: Vec<Cell> = written
            .map(|text| {
                if text.is_empty() {
                    Cell::Blank
                } else {
                    Cell::Text(text)
                }
            })
            .collect();
        let sealed = self.check_cells(row.number, &mut cells);

        for (part, packed) in self.packed.iter_mut().enumerate() {
            packed.clear();
            let needed = cells.iter().zip(&self.source.mapping.needed_by);
            if part == 0 || self.source.mapping.lists_plots() {
                packing::pack(
                    packed,
                    header,
                    needed.map(|(cell, by)| if by[part] { *cell } else { Cell::Blank }),
                );
            }
        }
        self.encoded.push(&SpooledRow {
            number: row.number,
            record_id: &keys::stored_record_id(
                self.source.mapping.has_secret_record_id,
                &self.delivery.vault,
                &record_id,
            ),
            farmer: farmer.as_deref(),
            observed: header.observed.map(|date| date.num_days_from_ce()),
            own_cells: &self.packed[0],
            plot_cells: &self.packed[1],
            sealed,
        });
    }

    /// The row's record id and farmer id, unless it has to be rejected.
    fn ids<'r>(&mut self, row: &Row<'r>) -> Option<(Cow<'r, str>, Option<Cow<'r, str>>)> {
        let (definition, problems) = (&self.source.definition, &mut self.found.problems);
        if let Some(fault) = row.fault {
            problems.reject(row.number, None, fault);
            return None;
        }
        let record_id = read_id(row.cell(self.positions.record_id))
            .and_then(|id| id.ok_or("the record id is blank"));
        let record_id = record_id
            .map_err(|reason| problems.reject(row.number, Some(&definition.record_id), reason))
            .ok()?;
        let farmer = self
            .positions
            .farmer_id
            .map_or(Ok(None), |position| read_id(row.cell(position)));
        let farmer = farmer
            .map_err(|reason| problems.reject(row.number, definition.farmer_id.as_deref(), reason))
            .ok()?;
        // Some exports write 0 for a farmer whom they could not match.
        Some((
            record_id,
            farmer.filter(|id| id.bytes().any(|byte| byte != b'0')),
        ))
    }

    fn observed(&mut self, row: &Row) -> Option<NaiveDate> {
        let written = row.cell(self.positions.observed_at?);
        let text = Some(tidy(written)).filter(|text| !is_placeholder(text))?;
        self.found.date_clues.observe(Kind::Date, &text);
        // A day's grace allows for the sender's clock.
        let date = match read_date(
            &text,
            self.delivery.notation().month_first(),
            self.delivery.arrived,
        ) {
            Ok(Some(date)) if (date - self.delivery.arrived).num_days() > 1 => {
                Err(Unreadable::FutureDate)
            }
            other => other,
        };
        let header = self
            .source
            .definition
            .observed_at
            .as_deref()
            .unwrap_or_default();
        date.map_err(|fault| {
            self.found
                .problems
                .set_aside(row.number, header, fault, written)
        })
        .ok()?
    }

    /// Reports what cannot be read, and swaps whatever may be secret for its token.
    fn check_cells(&mut self, number: u64, cells: &mut [Cell]) -> Vec<Sealed> {
        let (mapping, vault) = (&self.source.mapping, &self.delivery.vault);
        let places = &self.delivery.catalogue.places;
        let context = Context {
            arrived: self.delivery.arrived,
            notation: self.delivery.notation(),
            ..Context::today(places)
        };
        let row = RowView { cells, context };
        let plot = mapping.plot(&row);
        let mut faults: Vec<_> = plot.as_ref().err().copied().into_iter().collect();
        faults.extend(
            mapping
                .stray_slots(&row)
                .map(|slot| (slot, Unreadable::StrayAadhaar)),
        );
        let (mut sealed, mut swaps) = (Vec::new(), Vec::new());

        for column in &mapping.columns {
            let written = row.cell(column.slot).text();
            self.found.clues[column.slot].observe(column.reader.kind(), written);
            let reading = column
                .read_to_store(&row)
                .and_then(|reading| match column.per {
                    _ if reading == Reading::Blank => Ok(reading),
                    Per::Plot | Per::Season if plot == Ok(None) => Err(Unreadable::NoPlot),
                    Per::Season => mapping.term(column, &row).map(|_| reading),
                    _ => Ok(reading),
                });
            match reading {
                Ok(Reading::Secret(number)) => {
                    sealed.push(vault.seal(&number));
                    swaps.extend(
                        sealed
                            .last()
                            .map(|sealed| (column.slot, Cell::Secret(sealed.token))),
                    );
                }
                Ok(Reading::Blank) if column.reader.is_secret() => {
                    swaps.push((column.slot, Cell::Blank))
                }
                Ok(_) => {}
                Err(fault) => faults.push((column.slot, fault)),
            }
        }
        for (slot, fault) in faults {
            let (header, written) = (
                mapping.headers[slot].as_deref().unwrap_or_default(),
                row.cell(slot).text(),
            );
            let is_secret = mapping
                .columns
                .iter()
                .any(|column| column.slot == slot && column.reader.is_secret());
            self.found.problems.set_aside(
                number,
                header,
                fault,
                if is_secret { "" } else { written },
            );
            self.found.spellings.note(slot, fault, written);
            if is_secret || fault == Unreadable::TooLong || text::may_hold_secret(written) {
                sealed.push(vault.seal_unreadable(written));
                swaps.extend(
                    sealed
                        .last()
                        .map(|sealed| (slot, Cell::Sealed(sealed.token))),
                );
            }
        }
        swaps
            .into_iter()
            .for_each(|(slot, cell)| cells[slot] = cell);
        sealed
    }
}

/// `None` for a blank.
fn read_id(written: &str) -> Result<Option<Cow<'_, str>>, &'static str> {
    let id = match tidy(written) {
        Cow::Borrowed(text) => Cow::Borrowed(unwrap_code(text)),
        Cow::Owned(text) => Cow::Owned(unwrap_code(&text).into()),
    };
    if is_placeholder(&id) {
        Ok(None)
    } else if id.len() > LONGEST_ID {
        Err("the id is longer than 128 bytes")
    } else if text::is_exponent_form(&id) || text::is_spreadsheet_error(&id) {
        Err("a spreadsheet has damaged the id; export the column as text")
    } else if text::is_total_label(&id) {
        Err("a row of totals, not a record")
    } else {
        Ok(Some(id))
    }
}
