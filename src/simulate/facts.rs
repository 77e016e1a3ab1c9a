//! One value, true or not, and the ways in which sources write it.

use chrono::{Datelike, NaiveDate};
use compact_str::{CompactString, ToCompactString, format_compact};
use rand::RngExt;
use smallvec::SmallVec;

use super::names::Spellings;
use super::sources::Style;
use crate::values::{Field, Kind, Units};

pub type Dice = rand_pcg::Pcg64Mcg;

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Name(SmallVec<[Spellings; 3]>),
    /// Codes of the field; one, unless it is a set.
    Codes(SmallVec<[CompactString; 1]>),
    Flag(bool),
    Number(f64),
    Date(NaiveDate),
    Text(CompactString),
}

impl Fact {
    pub fn text(text: impl ToCompactString) -> Self {
        Self::Text(text.to_compact_string())
    }

    /// A small mistake, where the fact allows one.
    pub fn slip(&self, field: &Field, dice: &mut Dice) -> Option<Self> {
        Some(match self {
            Self::Name(words) if words.len() == 3 && dice.random() => {
                Self::Name([words[0], words[2]].into_iter().collect())
            }
            Self::Name(_) => Self::Text(mistyped(&self.write(field, &Style::PLAIN), dice)),
            Self::Text(text) if field.kind != Kind::Place => Self::Text(mistyped(text, dice)),
            Self::Date(date) if dice.random_bool(0.7) => Self::Date(date.with_ordinal(1)?),
            Self::Date(date) => {
                Self::Date(date.with_year(date.year() + [-10, -1, 1][dice.random_range(0..3)])?)
            }
            Self::Number(number) if number.fract() != 0.0 => Self::Number(number.round().max(0.5)),
            Self::Number(number) if *number < 100.0 => Self::Number(number + 1.0),
            Self::Number(number) => Self::Number((number / 1e4).ceil() * 1e4),
            Self::Codes(_) | Self::Flag(_) | Self::Text(_) => return None,
        })
    }

    pub fn write(&self, field: &Field, style: &Style) -> CompactString {
        let text = match self {
            Self::Name(words) => joined(words.iter().map(|word| spelling(word, style)), ' '),
            Self::Codes(codes) => joined(
                codes.iter().map(|code| code_spelling(field, code, style)),
                ';',
            ),
            Self::Flag(yes) => style.yes_and_no[usize::from(!yes)].into(),
            Self::Number(number) => write_number(*number, field, style),
            Self::Date(date) => date.format(style.date_format).to_compact_string(),
            Self::Text(digits) if field.kind == Kind::Phone && style.odia => {
                digits.chars().map(odia_digit).collect()
            }
            Self::Text(digits) if field.kind == Kind::Phone => {
                format_compact!("{}{digits}", style.phone_prefix)
            }
            Self::Text(text) => text.clone(),
        };
        if style.capitals {
            text.to_ascii_uppercase()
        } else {
            text
        }
    }

    /// As a truth file has it: every right spelling of a name, separated by `|`.
    pub fn write_truth(&self, field: &Field) -> CompactString {
        let Self::Name(words) = self else {
            return self.write(field, &Style::PLAIN);
        };
        let latin = (0..3).map(|spelling| Style {
            spelling,
            ..Style::PLAIN
        });
        let styles = latin.chain([Style {
            odia: true,
            ..Style::PLAIN
        }]);
        let mut forms: Vec<_> = styles
            .map(|style| joined(words.iter().map(|word| spelling(word, &style)), ' '))
            .collect();
        forms.dedup();
        joined(forms.iter().map(CompactString::as_str), '|')
    }
}

fn joined<'a>(parts: impl Iterator<Item = &'a str>, separator: char) -> CompactString {
    let mut text = CompactString::default();
    for part in parts {
        text.extend((!text.is_empty()).then_some(separator));
        text.push_str(part);
    }
    text
}

fn spelling(word: Spellings, style: &Style) -> &'static str {
    let (latin, odia) = word.rsplit_once('|').unwrap_or((word, word));
    if style.odia {
        odia
    } else {
        latin
            .split('|')
            .take(style.spelling + 1)
            .last()
            .unwrap_or(latin)
    }
}

fn code_spelling<'a>(field: &'a Field, code: &'a str, style: &Style) -> &'a str {
    let others = field.values.get(code).into_iter().flatten();
    let wanted = match style.odia {
        true => others.rev().find(|other| !other.is_ascii()),
        false => others
            .filter(|other| other.is_ascii())
            .take(style.spelling)
            .last(),
    };
    wanted.map_or(code, String::as_str)
}

fn write_number(number: f64, field: &Field, style: &Style) -> CompactString {
    let whole = number as u64;
    match field.unit.as_deref() {
        Some("acre") if style.hectares => {
            format_compact!(
                "{:.4}",
                number * Units::default().factor("acre", "hectare").unwrap_or(1.0)
            )
        }
        Some("rupee") if style.lakh_grouping && whole >= 100_000 => {
            format_compact!(
                "{},{:02},{:03}",
                whole / 100_000,
                whole / 1000 % 100,
                whole % 1000
            )
        }
        _ => format_compact!("{number}"),
    }
}

fn odia_digit(digit: char) -> char {
    digit
        .to_digit(10)
        .and_then(|digit| char::from_u32('୦' as u32 + digit))
        .unwrap_or(digit)
}

/// Changes one letter or digit past the first few, which leaves made-up Aadhaar numbers made up.
fn mistyped(text: &str, dice: &mut Dice) -> CompactString {
    let at = dice.random_range(4.min(text.len() - 1)..text.len());
    let retype = |(position, letter): (usize, char)| match letter {
        _ if position != at => Some(letter),
        '0'..='9' => Some(dice.random_range('0'..='9')),
        _ => dice.random_bool(0.6).then(|| dice.random_range('a'..='z')),
    };
    text.chars().enumerate().filter_map(retype).collect()
}
