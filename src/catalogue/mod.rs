//! The catalogue: fields, sources and their mappings, places and settings.

pub mod boundaries;
mod change;
mod fields;
mod identities;
mod mapping;
mod place_files;
mod settings;
mod slots;
mod source;
mod sources;
pub mod standard;

use std::sync::Arc;

use sqlx::PgConnection;
use sqlx::types::Json;

pub use change::check_name;
pub use fields::put_fields;
pub use mapping::{MappedColumn, Mapping, RowView};
pub use place_files::{PlacesReport, put_places, read_places};
pub use settings::{SHORTEST_RETENTION_DAYS, Settings, put_settings, with_changes};
pub use source::{Column, PlotColumns, Source};
pub use sources::put_source;

use crate::error::{Error, Result};
use crate::values::{
    CellReader, Context, Dialect, Field, FormerPlace, Kind, Label, Language, Per, Place, Places,
    Reading,
};
use slots::Slot;

/// The built-in field that says whether a plot is the farmer's at all.
pub const PLOT_HELD: &str = "plot_held";
/// Its position in `Catalogue::fields`.
pub const PLOT_HELD_INDEX: usize = 0;

#[derive(Clone, Debug)]
pub struct NamedField {
    pub name: String,
    pub field: Field,
}

impl NamedField {
    pub fn label(&self, language: Language) -> &str {
        match (&self.field.label, language) {
            (Some(label), Language::Odia) => label.or.as_ref().unwrap_or(&label.en),
            (Some(label), Language::English) => &label.en,
            (None, _) => &self.name,
        }
    }
}

pub struct RegisteredSource {
    pub id: i16,
    pub name: String,
    pub definition: Source,
    pub mapping: Mapping,
    slots: Vec<Slot>,
}

pub struct Catalogue {
    /// A field's position is its id, for good.
    pub fields: Vec<NamedField>,
    /// Likewise.
    pub sources: Vec<RegisteredSource>,
    pub places: Arc<Places>,
    pub settings: Settings,
    /// The positions of the fields that are flagged when no source gives them.
    pub required: Vec<usize>,
    /// By position: whether notices cover the field.
    pub notified: Vec<bool>,
    /// The positions of the farmer's own fields that linking uses.
    identifying: Vec<usize>,
    places_revision: i64,
}

impl Catalogue {
    /// Takes the places, which are many and seldom change, from `earlier` if it can.
    pub async fn load(connection: &mut PgConnection, earlier: Option<&Self>) -> Result<Self> {
        let (places_revision, Json(settings)): (i64, Json<Settings>) =
            sqlx::query_as("SELECT places_revision, settings FROM state")
                .fetch_one(&mut *connection)
                .await?;
        let places = match earlier.filter(|earlier| earlier.places_revision == places_revision) {
            Some(earlier) => earlier.places.clone(),
            None => Arc::new(load_places(connection).await?),
        };

        let defined: Vec<(String, Json<Field>)> =
            sqlx::query_as("SELECT name, definition FROM fields ORDER BY id")
                .fetch_all(&mut *connection)
                .await?;
        let plot_held = Field {
            per: Per::Plot,
            label: Some(Label {
                en: "Holds this plot".into(),
                or: Some("ଏହି ଜମି ଦଖଲରେ ଅଛି".into()),
            }),
            group: Some("land".into()),
            threshold: Some(settings.plot_threshold),
            ..Field::of_kind(Kind::Boolean)
        };
        let mut fields = vec![NamedField {
            name: PLOT_HELD.into(),
            field: plot_held,
        }];
        fields.extend(defined.into_iter().map(|(name, field)| NamedField {
            name,
            field: field.0,
        }));

        let rows: Vec<StoredSource> =
            sqlx::query_as("SELECT id, name, definition, slots FROM sources ORDER BY id")
                .fetch_all(connection)
                .await?;
        let mut sources = Vec::new();
        for StoredSource {
            id,
            name,
            definition: Json(definition),
            slots: Json(slots),
        } in rows
        {
            let mapping =
                Mapping::new(&definition, &slots, &fields, settings.units()).map_err(|reason| {
                    anyhow::anyhow!("the stored mapping of {name} is unusable: {reason}")
                })?;
            sources.push(RegisteredSource {
                id,
                name,
                definition,
                mapping,
                slots,
            });
        }
        let required = (0..fields.len())
            .filter(|index| fields[*index].field.is_required(&fields[*index].name))
            .collect();
        let identifies = |field: &Field| field.identifies && field.per == Per::Farmer;
        let identifying = (0..fields.len())
            .filter(|index| identifies(&fields[*index].field))
            .collect();
        let is_notified = |named: &NamedField| named.field.is_notified(&named.name);
        Ok(Self {
            notified: fields.iter().map(is_notified).collect(),
            fields,
            sources,
            places,
            settings,
            required,
            identifying,
            places_revision,
        })
    }

    /// Without the built-in one.
    pub fn defined_fields(&self) -> &[NamedField] {
        &self.fields[PLOT_HELD_INDEX + 1..]
    }

    pub fn field_index(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    pub fn notified_among(&self, fields: &[i16]) -> Vec<i16> {
        fields
            .iter()
            .copied()
            .filter(|field| self.notified[*field as usize])
            .collect()
    }

    /// Of the fields at these positions.
    pub fn names_of(&self, fields: &[i16]) -> Vec<String> {
        let known = fields
            .iter()
            .filter_map(|field| self.fields.get(*field as usize));
        known.map(|named| named.name.clone()).collect()
    }

    pub fn label<'a>(&'a self, field: &'a str, language: Language) -> &'a str {
        self.field_index(field)
            .map_or(field, |index| self.fields[index].label(language))
    }

    /// For a field named in a filter or a body, where a typo must not look like an empty answer.
    pub fn known_field(&self, name: &str) -> Result<usize> {
        self.field_index(name)
            .ok_or_else(|| Error::invalid(format!("there is no field `{name}`")))
    }

    /// The path of a place named in a filter or a body.
    pub fn known_place(&self, code: &str) -> Result<&str> {
        self.places
            .path(code)
            .ok_or_else(|| Error::invalid(format!("there is no place with the code `{code}`")))
    }

    /// Reads a value that a person has just typed, rather than a source's cell.
    pub fn read_typed(&self, field: &Field, written: &str) -> Result<Reading, String> {
        let reader = CellReader::new(
            field,
            Dialect {
                units: self.settings.units(),
                ..Dialect::default()
            },
        )?;
        let context = Context::today(&self.places);
        reader
            .read_typed(written, &context)
            .map_err(|fault| fault.to_string())
    }

    pub fn source(&self, name: &str) -> Result<&RegisteredSource> {
        self.sources
            .iter()
            .find(|source| source.name == name)
            .ok_or(Error::NotFound("source"))
    }
}

async fn load_places(connection: &mut PgConnection) -> Result<Places> {
    let current: Vec<(Json<Place>, i32)> =
        sqlx::query_as("SELECT definition, after_load FROM places")
            .fetch_all(&mut *connection)
            .await?;
    let former: Vec<(Json<Place>, i32)> =
        sqlx::query_as("SELECT definition, until_load FROM former_places ORDER BY id")
            .fetch_all(connection)
            .await?;
    let current = current.into_iter().map(|(Json(place), load)| (place, load));
    let former = former
        .into_iter()
        .map(|(Json(place), until_load)| FormerPlace { place, until_load });
    Ok(Places::new(current.collect(), &Vec::from_iter(former)))
}

#[derive(sqlx::FromRow)]
struct StoredSource {
    id: i16,
    name: String,
    definition: Json<Source>,
    slots: Json<Vec<Slot>>,
}
