//! The outlines of places, from GeoJSON.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use geojson::{Feature, FeatureCollection, GeometryValue, Position};
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use crate::error::{Error, Result};
use crate::tables::read_text;
use crate::values::text::tidy;
use crate::values::{Level, Places};

const MAX_BYTES: u64 = 64 << 20;
const MAX_PROPERTIES: usize = 200;
/// About ten metres.
const UNITS_PER_DEGREE: f64 = 10_000.0;
/// The cosine of Odisha's latitude, which keeps shapes in proportion.
const NARROWING: f64 = 0.94;
/// Points closer than this share of an outline's size would not show on a map.
const DETAIL: i32 = 80;

/// Closed rings of points, east and south.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline(pub Vec<Vec<[i32; 2]>>);

#[derive(Serialize, ToSchema)]
pub struct BoundariesReport {
    /// The property that named the places.
    pub property: String,
    pub loaded: usize,
    /// Features that name no known place, or are not polygons.
    pub unmatched: usize,
}

pub struct Drawn {
    outlines: BTreeMap<String, Outline>,
    report: BoundariesReport,
}

impl Outline {
    /// West, north, east and south.
    pub fn bounds<'a>(outlines: impl IntoIterator<Item = &'a Self>) -> [i32; 4] {
        let points = outlines
            .into_iter()
            .flat_map(|outline| outline.0.iter().flatten());
        let widen = |[west, north, east, south]: [i32; 4], [x, y]: &[i32; 2]| {
            [west.min(*x), north.min(*y), east.max(*x), south.max(*y)]
        };
        points.fold([i32::MAX, i32::MAX, i32::MIN, i32::MIN], widen)
    }

    fn thin(&mut self) {
        let [west, north, east, south] = Self::bounds([&*self]);
        let least = (east - west).max(south - north) / DETAIL;
        for ring in &mut self.0 {
            ring.dedup_by(|point, kept| {
                (point[0] - kept[0]).abs().max((point[1] - kept[1]).abs()) <= least
            });
        }
        self.0.retain(|ring| ring.len() > 2);
    }
}

pub fn read(places: &Places, input: impl Read, property: Option<&str>) -> Result<Drawn> {
    let collection: FeatureCollection = serde_json::from_str(&read_text(input, MAX_BYTES)?)
        .map_err(|error| {
            Error::invalid(format!("this is not a GeoJSON feature collection: {error}"))
        })?;
    let (property, codes) = naming(places, &collection.features, property)?;
    let (mut outlines, mut unmatched) = (BTreeMap::new(), 0);
    for (feature, code) in collection.features.iter().zip(codes) {
        match (code, rings(feature)?) {
            (Some(code), rings) if !rings.is_empty() => outlines
                .entry(code.to_owned())
                .or_insert(Outline(Vec::new()))
                .0
                .extend(rings),
            _ => unmatched += 1,
        }
    }
    outlines.values_mut().for_each(Outline::thin);
    outlines.retain(|_, outline| !outline.0.is_empty());
    Ok(Drawn {
        report: BoundariesReport {
            property,
            loaded: outlines.len(),
            unmatched,
        },
        outlines,
    })
}

/// The property that names the most places of one level, and each feature's place by it.
///
/// Files carry Census codes beside the directory's, and the two overlap, so a few matches prove nothing.
fn naming<'a>(
    places: &'a Places,
    features: &[Feature],
    wanted: Option<&str>,
) -> Result<(String, Vec<Option<&'a str>>)> {
    let properties: BTreeSet<&String> = features
        .iter()
        .flat_map(|feature| feature.properties_iter().map(|(name, _)| name))
        .collect();
    let mut readings = Vec::new();
    for property in properties
        .into_iter()
        .filter(|name| wanted.is_none_or(|wanted| wanted == *name))
        .take(MAX_PROPERTIES)
    {
        for level in [
            Level::District,
            Level::Block,
            Level::GramPanchayat,
            Level::Village,
        ] {
            let codes: Vec<Option<&str>> = features
                .iter()
                .map(|feature| place_of(places, feature, property, level))
                .collect();
            readings.push((
                codes.iter().flatten().collect::<BTreeSet<_>>().len(),
                property.clone(),
                codes,
            ));
        }
    }
    readings.sort_by_key(|(found, ..)| std::cmp::Reverse(*found));
    match readings.as_slice() {
        [(found, first, codes), (as_many, second, others), ..]
            if found == as_many && *found > 0 && codes != others =>
        {
            Err(Error::invalid(format!(
                "`{first}` and `{second}` both fit, and name different places; choose one as the `property`"
            )))
        }
        [(found, property, codes), ..]
            if *found > 0 && (wanted.is_some() || 2 * found > features.len()) =>
        {
            Ok((property.clone(), codes.clone()))
        }
        _ => Err(Error::invalid(
            "no property holds the codes or names of known places for most features; load the places first, or give the `property`",
        )),
    }
}

fn place_of<'a>(
    places: &'a Places,
    feature: &Feature,
    property: &str,
    level: Level,
) -> Option<&'a str> {
    let value = feature.property(property)?;
    let written = value
        .as_str()
        .map_or_else(|| value.to_string(), |text| tidy(text).into());
    let found = [&written, written.trim_start_matches('0')]
        .into_iter()
        .find_map(|text| places.resolve(text, Some(level), &[], None).ok());
    found.map(|place| place.code.as_str())
}

fn rings(feature: &Feature) -> Result<Vec<Vec<[i32; 2]>>> {
    let rings: Vec<&Vec<Position>> = match feature.geometry.as_ref().map(|geometry| &geometry.value)
    {
        Some(GeometryValue::Polygon { coordinates }) => coordinates.iter().collect(),
        Some(GeometryValue::MultiPolygon { coordinates }) => coordinates.iter().flatten().collect(),
        _ => Vec::new(),
    };
    let project = |position: &Position| match position.as_slice() {
        [longitude, latitude, ..] if longitude.abs() <= 180.0 && latitude.abs() <= 90.0 => {
            Ok([longitude * NARROWING, -latitude]
                .map(|degrees| (degrees * UNITS_PER_DEGREE) as i32))
        }
        _ => Err(Error::invalid(
            "the coordinates are not longitude and latitude; export the file in WGS 84",
        )),
    };
    rings
        .into_iter()
        .filter(|ring| !ring.is_empty())
        .map(|ring| ring.iter().map(project).collect())
        .collect()
}

pub async fn put(pool: &PgPool, drawn: Drawn) -> Result<BoundariesReport> {
    let statement = "INSERT INTO boundaries SELECT * FROM jsonb_each($1)
                     ON CONFLICT (place) DO UPDATE SET outline = excluded.outline";
    sqlx::query(statement)
        .bind(Json(drawn.outlines))
        .execute(pool)
        .await?;
    Ok(drawn.report)
}

pub async fn outlines_of(pool: &PgPool, codes: &[&str]) -> Result<BTreeMap<String, Outline>> {
    let found: Vec<(String, Json<Outline>)> =
        sqlx::query_as("SELECT * FROM boundaries WHERE place = ANY($1)")
            .bind(codes)
            .fetch_all(pool)
            .await?;
    Ok(found
        .into_iter()
        .map(|(code, outline)| (code, outline.0))
        .collect())
}
