//! What tells one plot, and one harvest on it, from another.

use std::fmt;

use chrono::{Datelike, NaiveDate};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64;

use super::text::{is_digits, is_exponent_form, keyword, unwrap_code};
use super::unreadable::Unreadable;

/// Khata and plot numbers are unique only within a village.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
pub struct PlotKey {
    #[schema(value_type = String)]
    pub village: CompactString,
    #[schema(value_type = String)]
    pub khata: CompactString,
    #[schema(value_type = String)]
    pub number: CompactString,
}

impl PlotKey {
    /// Names the plot in URLs without giving away its place in the land records.
    pub fn id(&self) -> String {
        format!("{:016x}", xxh3_64(self.to_string().as_bytes()))
    }
}

impl fmt::Display for PlotKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "village {}, khata {}, plot {}",
            self.village, self.khata, self.number
        )
    }
}

/// Reads a khata or plot number, so that `012 / 4` and `12/4` are one.
pub fn read_plot_number(tidied: &str) -> Result<CompactString, Unreadable> {
    const MONTHS: [&str; 12] = [
        "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC",
    ];
    if is_exponent_form(tidied) {
        return Err(Unreadable::Exponent);
    }
    let mut number = CompactString::default();
    for part in unwrap_code(tidied).split('/') {
        if !number.is_empty() {
            number.push('/');
        }
        match part.trim().trim_start_matches('0') {
            "" => number.push('0'),
            significant => number.push_str(significant),
        }
    }
    number.make_ascii_uppercase();
    let is_iso_date = number.len() == 10 && number.split('-').map(str::len).eq([4, 2, 2]);
    if is_iso_date || number.split('-').any(|part| MONTHS.contains(&part)) {
        return Err(Unreadable::PlotNumberAsDate);
    }
    Ok(number)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Season {
    Kharif,
    Rabi,
    Summer,
}

impl Season {
    pub fn read(tidied: &str) -> Result<Self, Unreadable> {
        match keyword(tidied).as_str() {
            "kharif" | "khariff" | "k" | "ଖରିଫ" | "ଖରିଫ୍" => Ok(Self::Kharif),
            "rabi" | "r" | "ରବି" => Ok(Self::Rabi),
            "summer" | "zaid" | "s" | "ଖରାଟିଆ" | "ଗ୍ରୀଷ୍ମ" => {
                Ok(Self::Summer)
            }
            _ => Err(Unreadable::NotSeason),
        }
    }
}

impl fmt::Display for Season {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// An agricultural year, which starts with Kharif and is written `2026-27`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String", into = "String")]
#[schema(value_type = String, example = "2026-27")]
pub struct CropYear(pub u16);

impl CropYear {
    /// The year that is under way on this day. Kharif sowing starts in June.
    pub fn of_day(day: NaiveDate) -> Self {
        Self(day.year() as u16 - u16::from(day.month() < 6))
    }

    /// A single year is clear only for Kharif: Rabi 2026 may belong to 2025-26 or to 2026-27.
    pub fn read(tidied: &str, season: Season) -> Result<Self, Unreadable> {
        let year_of = |digits: &str| digits.parse::<u16>().ok().filter(|_| is_digits(digits));
        let text = unwrap_code(tidied);
        let start = match text.split_once(['-', '/']) {
            None => year_of(text).filter(|_| season == Season::Kharif),
            Some((start, end)) => year_of(start.trim())
                .map(|start| if start < 100 { 2000 + start } else { start })
                .filter(|start| {
                    year_of(end.trim()).is_some_and(|end| end % 100 == (start % 100 + 1) % 100)
                }),
        };
        start
            .filter(|start| (1950..2200).contains(start))
            .map(Self)
            .ok_or(Unreadable::NotCropYear)
    }
}

impl TryFrom<String> for CropYear {
    type Error = Unreadable;

    fn try_from(text: String) -> Result<Self, Unreadable> {
        Self::read(&text, Season::Rabi)
    }
}

impl From<CropYear> for String {
    fn from(year: CropYear) -> Self {
        year.to_string()
    }
}

impl fmt::Display for CropYear {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}-{:02}", self.0, (self.0 + 1) % 100)
    }
}

/// One season of one year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Term {
    pub year: CropYear,
    pub season: Season,
}
