//! A source's definition made ready to read rows, whether they are arriving or stored.

use smallvec::SmallVec;

use super::slots::{self, Slot};
use super::source::{Column, PlotColumns, Source};
use super::{NamedField, PLOT_HELD_INDEX};
use crate::records::packing::Cell;
use crate::values::text::{header_key, is_placeholder, tidy};
use crate::values::{
    CellReader, Context, CropYear, Dialect, Field, Kind, Level, Per, PlotKey, Reading, Season,
    Term, Units, Unreadable, Value, holds_aadhaar, read_plot_number,
};

/// A row's cells, by slot, and what else their meaning depends on.
#[derive(Clone, Copy)]
pub struct RowView<'row, 'text> {
    pub cells: &'row [Cell<'text>],
    pub context: Context<'row>,
}

impl<'text> RowView<'_, 'text> {
    pub fn cell(&self, slot: usize) -> Cell<'text> {
        self.cells.get(slot).copied().unwrap_or_default()
    }
}

/// A cell that could not be read, by slot.
pub type Fault = (usize, Unreadable);

pub struct MappedColumn {
    pub slot: usize,
    /// The field's position in the catalogue.
    pub field: usize,
    pub per: Per,
    pub reader: CellReader,
    within: Vec<usize>,
    season: Option<Season>,
    year: Option<CropYear>,
}

struct PlotSlots {
    village: MappedColumn,
    khata: usize,
    number: usize,
    season: Option<usize>,
    year: Option<usize>,
}

pub struct Mapping {
    pub columns: Vec<MappedColumn>,
    plot: Option<PlotSlots>,
    /// By slot. A slot that is no longer mapped has none.
    pub headers: Vec<Option<String>>,
    /// By slot: whether the farmer's own values need the cell, and whether a plot's do.
    pub needed_by: Vec<[bool; 2]>,
    pub has_secret_record_id: bool,
}

impl Mapping {
    /// Fails, with the reason, when the definition does not fit the fields.
    pub(super) fn new(
        source: &Source,
        slots: &[Slot],
        fields: &[NamedField],
        units: Units,
    ) -> Result<Self, String> {
        let builder = Builder {
            source,
            slots,
            fields,
            units,
        };
        builder.check_headers()?;
        let columns = source.columns.iter().map(|(header, column)| {
            builder
                .column(header, column)
                .map_err(|reason| format!("column `{header}`: {reason}"))
        });
        let columns: Vec<MappedColumn> = columns.collect::<Result<_, _>>()?;
        let plot = source
            .plot
            .as_ref()
            .map(|plot| builder.plot(plot))
            .transpose()?;

        let mut needed_by = vec![[false; 2]; slots.len()];
        for column in columns.iter().chain(plot.iter().map(|plot| &plot.village)) {
            for slot in column.within.iter().chain([&column.slot]) {
                needed_by[*slot][usize::from(column.per != Per::Farmer)] = true;
            }
        }
        for (_, header) in source.plot.iter().flat_map(PlotColumns::roles) {
            needed_by[builder.slot(header)?][1] = true;
        }
        let headers = slots
            .iter()
            .zip(&needed_by)
            .map(|(slot, needed)| needed.contains(&true).then(|| slot.header.clone()));
        Ok(Self {
            columns,
            plot,
            headers: headers.collect(),
            needed_by,
            has_secret_record_id: builder.is_secret(&source.record_id),
        })
    }

    pub fn lists_plots(&self) -> bool {
        self.plot.is_some()
    }

    pub fn speaks_of(&self, field: usize) -> bool {
        self.columns.iter().any(|column| column.field == field)
            || (field == PLOT_HELD_INDEX && self.lists_plots())
    }

    /// The cells that hold an Aadhaar number but give no field's value, such as a khata's.
    pub fn stray_slots(&self, row: &RowView) -> impl Iterator<Item = usize> {
        let is_stray = |slot: &usize| {
            holds_aadhaar(row.cell(*slot).text())
                && self.columns.iter().all(|column| column.slot != *slot)
        };
        (0..row.cells.len()).filter(is_stray)
    }

    /// The plot that a row is about, if it names one.
    pub fn plot(&self, row: &RowView) -> Result<Option<PlotKey>, Fault> {
        let Some(plot) = &self.plot else {
            return Ok(None);
        };
        let read = |slot: usize| match tidy(row.cell(slot).text()) {
            text if is_placeholder(&text) => Ok(None),
            text => read_plot_number(&text)
                .map(Some)
                .map_err(|fault| (slot, fault)),
        };
        let (khata, number) = match (read(plot.khata)?, read(plot.number)?) {
            (Some(khata), Some(number)) => (khata, number),
            (None, None) => return Ok(None),
            (None, Some(_)) => return Err((plot.khata, Unreadable::NoPlot)),
            (Some(_), None) => return Err((plot.number, Unreadable::NoPlot)),
        };
        match plot.village.read(row) {
            Ok(Reading::Value(Value::Text(village))) => Ok(Some(PlotKey {
                village,
                khata,
                number,
            })),
            Ok(_) => Err((plot.village.slot, Unreadable::NoPlot)),
            Err(fault) => Err((plot.village.slot, fault)),
        }
    }

    /// The season and year that a column's cell is about.
    pub fn term(&self, column: &MappedColumn, row: &RowView) -> Result<Term, Unreadable> {
        let text = |slot: Option<usize>| {
            let text = tidy(slot.map_or("", |slot| row.cell(slot).text()));
            if is_placeholder(&text) {
                Err(Unreadable::NoSeason)
            } else {
                Ok(text)
            }
        };
        let plot = self.plot.as_ref().ok_or(Unreadable::NoPlot)?;
        let season = column
            .season
            .map_or_else(|| Season::read(&text(plot.season)?), Ok)?;
        let year = column
            .year
            .map_or_else(|| CropYear::read(&text(plot.year)?, season), Ok)?;
        Ok(Term { year, season })
    }
}

impl MappedColumn {
    /// As `read` does, but with a stray Aadhaar number made secret or refused.
    pub fn read_to_store(&self, row: &RowView) -> Result<Reading, Unreadable> {
        self.reader
            .protect(row.cell(self.slot).text(), self.read(row))
    }

    pub fn read(&self, row: &RowView) -> Result<Reading, Unreadable> {
        match row.cell(self.slot) {
            Cell::Blank | Cell::Sealed(_) => Ok(Reading::Blank),
            Cell::Secret(token) if self.reader.kind() == Kind::Identifier => {
                Ok(Reading::Value(Value::Secret(token)))
            }
            // The column held identifiers when it was stored.
            Cell::Secret(_) => Ok(Reading::Blank),
            Cell::Text(written) if self.within.is_empty() => {
                self.reader.read(written, &row.context)
            }
            Cell::Text(written) => {
                let within: SmallVec<[&str; 4]> = self
                    .within
                    .iter()
                    .map(|slot| row.cell(*slot).text())
                    .collect();
                self.reader.read(
                    written,
                    &Context {
                        within: &within,
                        ..row.context
                    },
                )
            }
        }
    }
}

struct Builder<'a> {
    source: &'a Source,
    slots: &'a [Slot],
    fields: &'a [NamedField],
    units: Units,
}

impl Builder<'_> {
    fn check_headers(&self) -> Result<(), String> {
        let source = self.source;
        let mut keys: Vec<_> = source
            .columns
            .keys()
            .map(|header| header_key(header))
            .collect();
        keys.sort();
        if let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!(
                "two columns are named `{}`, apart from case and spacing",
                pair[0]
            ));
        }
        let ids = [&source.record_id]
            .into_iter()
            .chain(&source.farmer_id)
            .chain(&source.observed_at);
        if ids
            .chain(self.slots.iter().map(|slot| &slot.header))
            .any(|header| header_key(header).is_empty())
        {
            return Err("a column's header is blank".into());
        }
        match source
            .farmer_id
            .as_ref()
            .is_some_and(|header| self.is_secret(header))
        {
            true => Err(
                "`farmer_id` is shown to callers, so it cannot be an Aadhaar or account number"
                    .into(),
            ),
            false => Ok(()),
        }
    }

    fn is_secret(&self, header: &str) -> bool {
        slots::position(self.slots, header).is_some_and(|slot| self.slots[slot].secret)
    }

    fn slot(&self, header: &str) -> Result<usize, String> {
        slots::position(self.slots, header)
            .ok_or_else(|| format!("the column `{header}` has no slot"))
    }

    fn field(&self, column: &Column) -> Option<(usize, &Field)> {
        let index = self
            .fields
            .iter()
            .position(|named| named.name == column.field)?;
        (index != PLOT_HELD_INDEX).then_some((index, &self.fields[index].field))
    }

    fn column(&self, header: &str, column: &Column) -> Result<MappedColumn, String> {
        let (index, field) = self.field(column).ok_or(format!(
            "there is no field `{}`; define it first",
            column.field
        ))?;
        let plot = self.source.plot.as_ref();
        if field.per != Per::Farmer && plot.is_none() {
            return Err(format!(
                "`{}` belongs to a plot, so the source needs `plot`",
                column.field
            ));
        }
        let has_season = column.season.is_some() || plot.is_some_and(|plot| plot.season.is_some());
        let has_year = column.year.is_some() || plot.is_some_and(|plot| plot.year.is_some());
        if field.per == Per::Season && !(has_season && has_year) {
            return Err(format!(
                "`{}` needs a `season` and a `year`, in the column or in `plot`",
                column.field
            ));
        }
        if field.per != Per::Season && (column.season.is_some() || column.year.is_some()) {
            return Err(format!("`{}` does not vary by season", column.field));
        }
        let dialect = Dialect {
            unit: column.unit.as_deref(),
            codes: Some(&column.codes),
            units: self.units,
        };
        Ok(MappedColumn {
            slot: self.slot(header)?,
            field: index,
            per: field.per,
            reader: CellReader::new(field, dialect)?,
            within: self.within(&column.within, field)?,
            season: column.season,
            year: column.year,
        })
    }

    fn within(&self, named: &[String], field: &Field) -> Result<Vec<usize>, String> {
        if !named.is_empty() {
            return match field.kind {
                Kind::Place => named.iter().map(|header| self.slot(header)).collect(),
                _ => Err("`within` applies only to a place".into()),
            };
        }
        let is_around = |other: &Field| {
            let level = field.level.unwrap_or(Level::Village);
            field.kind == Kind::Place
                && other.per == field.per
                && other.level.is_some_and(|other| other < level)
        };
        let columns = self.source.columns.iter();
        let around = columns.filter(|(_, column)| {
            self.field(column)
                .is_some_and(|(_, other)| is_around(other))
        });
        around.map(|(header, _)| self.slot(header)).collect()
    }

    fn plot(&self, plot: &PlotColumns) -> Result<PlotSlots, String> {
        let mut village = Field {
            level: Some(Level::Village),
            ..Field::of_kind(Kind::Place)
        };
        // A plot may lie far from its farmer's home, unless one column gives both villages.
        let home = self
            .source
            .columns
            .iter()
            .find(|(header, _)| header_key(header) == header_key(&plot.village));
        let within = match home {
            Some((_, column)) if plot.within.is_empty() => &column.within,
            Some(_) | None => &plot.within,
        };
        village.per = if home.is_some() {
            Per::Farmer
        } else {
            Per::Plot
        };
        let dialect = Dialect {
            codes: home.map(|(_, column)| &column.codes),
            ..Dialect::default()
        };
        let optional =
            |header: &Option<String>| header.as_ref().map(|header| self.slot(header)).transpose();
        Ok(PlotSlots {
            village: MappedColumn {
                slot: self.slot(&plot.village)?,
                field: PLOT_HELD_INDEX,
                per: Per::Plot,
                reader: CellReader::new(&village, dialect)?,
                within: self.within(within, &village)?,
                season: None,
                year: None,
            },
            khata: self.slot(&plot.khata)?,
            number: self.slot(&plot.number)?,
            season: optional(&plot.season)?,
            year: optional(&plot.year)?,
        })
    }
}
