//! Date order and decimal mark: what one cell cannot tell, but a whole column can.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::date::possible_orders;
use super::field::Kind;
use super::number::possible_marks;
use super::text::tidy;
use super::units::Units;

/// One contrary cell among this many that confirm the notation is a typo, not a habit.
const CONFIRMATIONS_PER_TYPO: u64 = 20;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    #[default]
    DayFirst,
    MonthFirst,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    /// A point, unless the file gives cause for doubt.
    #[default]
    Usual,
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Notation {
    pub dates: DateOrder,
    pub decimals: DecimalMark,
}

impl Notation {
    pub fn month_first(self) -> bool {
        self.dates == DateOrder::MonthFirst
    }

    pub fn decimal_comma(self) -> bool {
        self.decimals == DecimalMark::Comma
    }
}

/// Counts what one column's cells show about its notation.
#[derive(Clone, Copy, Debug, Default)]
pub struct NotationClues {
    /// Cells that can be read only day first or with a decimal point; only the other way; both ways.
    usual: u64,
    unusual: u64,
    ambiguous: u64,
    /// Ambiguous cells such as `109.000`, which look more like thousands than like fractions.
    like_thousands: u64,
}

impl NotationClues {
    pub fn observe(&mut self, kind: Kind, written: &str) {
        let possible = match kind {
            Kind::Date => possible_orders(&tidy(written)),
            Kind::Number => possible_marks(&tidy(written)),
            _ => None,
        };
        match possible {
            Some([true, false]) => self.usual += 1,
            Some([false, true]) => self.unusual += 1,
            Some([true, true]) => {
                self.ambiguous += 1;
                self.like_thousands += u64::from(
                    kind == Kind::Number && written.contains('.') && written.ends_with('0'),
                );
            }
            _ => {}
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.usual += other.usual;
        self.unusual += other.unusual;
        self.ambiguous += other.ambiguous;
        self.like_thousands += other.like_thousands;
    }

    /// Says so if the column contradicts `notation`, and its ambiguous cells would be misread.
    pub fn check(&self, kind: Kind, unit: Option<&str>, notation: Notation) -> Result<(), String> {
        // Land records do give areas to three places, but nobody gives money or counts so.
        let is_counted = unit.is_none_or(|unit| Units::default().factor(unit, "rupee").is_some());
        let only_thousands =
            self.usual == 0 && self.like_thousands > 1 && self.like_thousands == self.ambiguous;
        if is_counted && only_thousands && notation.decimals == DecimalMark::Usual {
            return Err("its points may mark thousands, as in 109.000; say `decimals=comma` if so, and `decimals=point` if not".into());
        }
        let (expects_unusual, [usual, unusual]) = match kind {
            Kind::Date => (
                notation.month_first(),
                [
                    ("day first", "dates=day-first"),
                    ("month first", "dates=month-first"),
                ],
            ),
            _ => (
                notation.decimal_comma(),
                [
                    ("with a decimal point", "decimals=point"),
                    ("with a decimal comma", "decimals=comma"),
                ],
            ),
        };
        let (confirming, contrary, (style, option)) = match expects_unusual {
            true => (self.unusual, self.usual, usual),
            false => (self.usual, self.unusual, unusual),
        };
        if self.ambiguous == 0 || contrary * CONFIRMATIONS_PER_TYPO <= confirming {
            return Ok(());
        }
        Err(format!(
            "{contrary} of its values are written {style}, and {} could be read either way; \
             if the whole file is written so, say `{option}`, or else correct those values",
            self.ambiguous
        ))
    }
}
