//! Loads places, from Pramana's own table or from the Local Government Directory's files.

use std::collections::BTreeMap;
use std::io::Read;

use serde::Serialize;
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::Catalogue;
use super::change::Change;
use crate::audit;
use crate::error::{Error, Result};
use crate::records::stale::Reach;
use crate::tables::{self, Columns, Layout, Row, TableError};
use crate::values::text::{header_key, is_placeholder, tidy, unwrap_code};
use crate::values::{Level, Place};

const MAX_PLACES: usize = 1_000_000;
const LONGEST_NAME: usize = 300;
const OWN_COLUMNS: [&str; 5] = ["code", "level", "name", "parent", "local_name"];

/// What the directory's headers call each level.
const LEVEL_WORDS: [(Level, &[&str]); 4] = [
    (Level::District, &["district"]),
    (Level::Block, &["block", "development block"]),
    (
        Level::GramPanchayat,
        &["gram panchayat", "gp", "local body"],
    ),
    (Level::Village, &["village"]),
];
const CODE_ENDINGS: &[&str] = &["code", "lgd code"];
const NAME_ENDINGS: &[&str] = &["name", "name (in english)", "name english"];
const LOCAL_NAME_ENDINGS: &[&str] = &["name local", "name (in local)"];

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct PlacesReport {
    pub added: usize,
    pub changed: usize,
    pub unchanged: usize,
}

/// A place as one row gives it. A directory file also mentions the places around its own.
#[derive(Debug)]
pub struct Listing {
    place: Place,
    only_mentioned: bool,
}

pub fn read_places(input: impl Read, layout: &Layout) -> Result<Vec<Listing>> {
    let mut headers: Vec<String> = OWN_COLUMNS.map(String::from).into();
    let levels = LEVEL_WORDS.map(|(level, words)| {
        let columns = [CODE_ENDINGS, NAME_ENDINGS, LOCAL_NAME_ENDINGS].map(|endings| {
            let start = headers.len();
            headers.extend(
                words
                    .iter()
                    .flat_map(|word| endings.iter().map(move |ending| format!("{word} {ending}"))),
            );
            start..headers.len()
        });
        (level, columns)
    });
    let mut columns = headers.iter().fold(Columns::default(), |columns, header| {
        columns.with(header, false)
    });

    let mut listings = BTreeMap::<String, Listing>::new();
    let read = tables::read(input, layout, &mut columns, |row| {
        row.require_whole()?;
        let found = if row.cell(0).is_empty() {
            directory_row(&row, &levels)
        } else {
            own_row(&row)
        };
        found?
            .into_iter()
            .try_for_each(|listing| add(&mut listings, listing, &row))
    });
    match read {
        Err(TableError::Malformed(_)) if columns.missing().len() == headers.len() => {
            Err(Error::invalid(
                "expected the columns code, level, name and parent, or a file of the Local Government Directory",
            ))
        }
        _ => Ok(read.map(|()| listings.into_values().collect())?),
    }
}

fn own_row(row: &Row) -> Result<Vec<Listing>, TableError> {
    let is_named = |words: &[&str]| {
        words
            .iter()
            .any(|word| header_key(word) == header_key(row.cell(1)))
    };
    let level = LEVEL_WORDS.iter().find(|(_, words)| is_named(words));
    let (level, _) = level
        .ok_or_else(|| row.error("the level must be district, block, gram_panchayat or village"))?;
    let parent = Some(tidy(row.cell(3)))
        .filter(|parent| !is_placeholder(parent))
        .map(|parent| unwrap_code(&parent).into());
    let place = place(row, *level, [row.cell(0), row.cell(2), row.cell(4)], parent)?;
    Ok(vec![Listing {
        place,
        only_mentioned: false,
    }])
}

fn directory_row(
    row: &Row,
    levels: &[(Level, [std::ops::Range<usize>; 3])],
) -> Result<Vec<Listing>, TableError> {
    let mut listings: Vec<Listing> = Vec::new();
    for (level, columns) in levels {
        let cells = columns.clone().map(|aliases| {
            aliases
                .map(|index| row.cell(index))
                .find(|cell| !cell.is_empty())
                .unwrap_or("")
        });
        if !matches!(cells[0], "" | "0") {
            let parent = listings.last().map(|outer| outer.place.code.clone());
            listings.push(Listing {
                place: place(row, *level, cells, parent)?,
                only_mentioned: true,
            });
        }
    }
    listings
        .last_mut()
        .ok_or_else(|| row.error("the code is blank"))?
        .only_mentioned = false;
    Ok(listings)
}

fn place(
    row: &Row,
    level: Level,
    cells: [&str; 3],
    parent: Option<String>,
) -> Result<Place, TableError> {
    let [code, name, local_name] = cells.map(tidy);
    let code = unwrap_code(&code);
    if code.len() > 32
        || !code
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    {
        return Err(row.error("a code is up to 32 letters, digits, `_` and `-`"));
    }
    if name.is_empty() || name.len().max(local_name.len()) > LONGEST_NAME {
        return Err(row.error(format_args!(
            "a place needs a name, of up to {LONGEST_NAME} bytes"
        )));
    }
    let local_name = (!is_placeholder(&local_name)).then(|| local_name.into());
    Ok(Place {
        code: code.into(),
        level,
        name: name.into(),
        local_name,
        parent,
    })
}

fn add(
    listings: &mut BTreeMap<String, Listing>,
    listing: Listing,
    row: &Row,
) -> Result<(), TableError> {
    if listings.len() >= MAX_PLACES {
        return Err(TableError::TooLarge(format!(
            "the file is over the limit of {MAX_PLACES} places"
        )));
    }
    match listings.get(&listing.place.code) {
        Some(earlier) if earlier.place.level == listing.place.level && listing.only_mentioned => {}
        Some(earlier) if !earlier.only_mentioned && earlier.place != listing.place => {
            return Err(row.error(format_args!(
                "an earlier row gives the code {} to another place",
                listing.place.code
            )));
        }
        _ => _ = listings.insert(listing.place.code.clone(), listing),
    }
    Ok(())
}

/// Adds and updates places, all or none. It never removes one.
pub async fn put_places(
    pool: &PgPool,
    known: &Catalogue,
    listings: Vec<Listing>,
) -> Result<PlacesReport> {
    let mut change = Change::begin(pool, known, &[]).await?;
    let stored = change.catalogue.places.clone();
    let mut all: BTreeMap<&str, &Place> = stored
        .all()
        .iter()
        .map(|place| (place.code.as_str(), place))
        .collect();
    let (mut report, mut written) = (PlacesReport::default(), Vec::new());
    for Listing {
        place,
        only_mentioned,
    } in &listings
    {
        match all.get(place.code.as_str()) {
            Some(earlier) if earlier.level != place.level => {
                return Err(Error::conflict(format!(
                    "the code {} already belongs to a place of another level",
                    place.code
                )));
            }
            Some(earlier) if *only_mentioned || *earlier == place => {
                report.unchanged += 1;
                continue;
            }
            Some(_) => report.changed += 1,
            None => report.added += 1,
        }
        all.insert(&place.code, place);
        written.push(place);
    }
    for place in &written {
        let parent_level = place
            .parent
            .as_deref()
            .map(|parent| all.get(parent).map(|parent| parent.level));
        if parent_level.is_some_and(|level| level.is_none_or(|level| level >= place.level)) {
            return Err(Error::invalid(format!(
                "the parent of {} must be a known place of a higher level",
                place.code
            )));
        }
    }
    if !written.is_empty() {
        sqlx::query(
            "WITH revised AS (UPDATE state SET places_revision = places_revision + 1),
             new AS (
                 SELECT place ->> 'code' AS code, place, coalesce(pg_sequence_last_value('loads_id_seq'), 0) AS last_load
                 FROM jsonb_array_elements($1) AS place),
             kept AS (
                 INSERT INTO former_places (definition, until_load) SELECT definition, last_load FROM places JOIN new USING (code))
             INSERT INTO places TABLE new
             ON CONFLICT (code) DO UPDATE SET definition = excluded.definition",
        )
        .bind(Json(&written))
        .execute(change.connection())
        .await?;
        change.commit(Reach::Everything).await?;
    }
    audit::note(format!(
        "added {} places, and changed {}",
        report.added, report.changed
    ));
    Ok(report)
}
