//! A source's definition, as callers write it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::values::{CropYear, Season};

/// How one database's exports are read. Headers match whatever their case and spacing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// The column with the source's own id. Rows that share an id are one record.
    pub record_id: String,
    /// The column with the registry's farmer id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub farmer_id: Option<String>,
    /// The column with the date on which the source last updated the row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_at: Option<String>,
    /// For an export with a row for each plot, or for each plot and season.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plot: Option<PlotColumns>,
    /// By header. Other columns are never stored.
    pub columns: BTreeMap<String, Column>,
}

/// The headers of the columns that say which plot, and which season, a row is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PlotColumns {
    pub village: String,
    pub khata: String,
    pub number: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub season: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<String>,
    /// Columns that name the village's gram panchayat, block or district.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub field: String,
    /// The unit of numbers written without one; by default, the field's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The source's own codes, each with the value that it stands for.
    #[serde(
        default,
        skip_serializing_if = "BTreeMap::is_empty",
        deserialize_with = "codes"
    )]
    pub codes: BTreeMap<String, String>,
    /// For a place given by name: columns that name the places around it. By default, those mapped
    /// to place fields of a higher `level`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<String>,
    /// For a column that is about one season only, such as `Kharif crop`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub season: Option<Season>,
    /// For a column that is about one year only, such as `Crop 2026-27`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub year: Option<CropYear>,
}

/// Lets a code stand for `true`, `3` or `null` as well as for text.
fn codes<'de, D: serde::Deserializer<'de>>(input: D) -> Result<BTreeMap<String, String>, D::Error> {
    let as_text = |(code, value)| match value {
        serde_json::Value::String(text) => Ok((code, text)),
        serde_json::Value::Null => Ok((code, String::new())),
        serde_json::Value::Bool(_) | serde_json::Value::Number(_) => Ok((code, value.to_string())),
        _ => Err(serde::de::Error::custom(
            "a code must stand for a single value",
        )),
    };
    BTreeMap::<String, serde_json::Value>::deserialize(input)?
        .into_iter()
        .map(as_text)
        .collect()
}

impl PlotColumns {
    /// Each header, with what it is for.
    pub fn roles(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let key = [
            ("village", &self.village),
            ("khata", &self.khata),
            ("number", &self.number),
        ];
        let season = self.season.iter().map(|header| ("season", header));
        let year = self.year.iter().map(|header| ("year", header));
        key.into_iter()
            .chain(season)
            .chain(year)
            .chain(self.within.iter().map(|header| ("within", header)))
    }
}
