//! Made-up boundaries: a grid, bent so that it looks like a map.

use serde_json::{Value, json};

use super::world::World;
use crate::values::Level;

const POINTS_PER_SIDE: usize = 24;

/// The outlines of every place of a level, which must be district or block.
pub fn boundaries_geojson(world: &World, level: Level) -> String {
    let places: Vec<_> = world.geography.places().collect();
    let districts: Vec<_> = places
        .iter()
        .filter(|place| place.level == Level::District)
        .collect();
    let mut features = Vec::new();
    for (district, cell) in districts
        .iter()
        .zip(cells([0.0, 0.0, 4.0, 3.0], districts.len()))
    {
        let blocks: Vec<_> = places
            .iter()
            .filter(|place| place.parent.as_ref() == Some(&district.code))
            .collect();
        match level {
            Level::District => features.push(feature(&district.code, cell)),
            _ => features.extend(
                blocks
                    .iter()
                    .zip(cells(cell, blocks.len()))
                    .map(|(block, cell)| feature(&block.code, cell)),
            ),
        }
    }
    json!({"type": "FeatureCollection", "features": features}).to_string()
}

/// Divides a rectangle, given as west, south, width and height, into rows of cells.
fn cells([west, south, width, height]: [f64; 4], count: usize) -> impl Iterator<Item = [f64; 4]> {
    let columns = (count as f64).sqrt().ceil() as usize;
    let height = height / count.div_ceil(columns) as f64;
    (0..count).map(move |index| {
        let (row, column) = (index / columns, index % columns);
        let width = width / columns.min(count - row * columns) as f64;
        [
            west + column as f64 * width,
            south + row as f64 * height,
            width,
            height,
        ]
    })
}

fn feature(code: &str, [west, south, width, height]: [f64; 4]) -> Value {
    let point = |step: usize| {
        let along = (step % POINTS_PER_SIDE) as f64 / POINTS_PER_SIDE as f64;
        let [across, up] = [
            [along, 0.0],
            [1.0, along],
            [1.0 - along, 1.0],
            [0.0, 1.0 - along],
        ][step / POINTS_PER_SIDE % 4];
        bent(west + across * width, south + up * height)
    };
    let ring: Vec<[f64; 2]> = (0..=4 * POINTS_PER_SIDE).map(point).collect();
    json!({"type": "Feature", "properties": {"code": code}, "geometry": {"type": "Polygon", "coordinates": [ring]}})
}

/// Neighbours bend alike, so they still meet. The map lies at sea, clear of any real place.
fn bent(x: f64, y: f64) -> [f64; 2] {
    let wave = |along: f64, across: f64| {
        0.22 * (1.9 * along + 0.8 * across).sin() + 0.05 * (7.0 * along - 2.0 * across).sin()
    };
    [86.0 + x + 0.3 * y + wave(y, x), 13.0 + y + wave(x + 1.0, y)]
}
