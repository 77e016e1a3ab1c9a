//! Amounts, with lakh or thousand grouping, currency marks and units.

use compact_str::CompactString;

use super::text::{is_digits, is_exponent_form};
use super::unreadable::Unreadable;

/// Beyond this, a 64-bit float no longer holds every whole number.
const LARGEST: f64 = 9e15;
const CURRENCY_MARKS: [&str; 5] = ["₹", "rs.", "rs", "inr", "ଟ."];

/// A number, and the unit written with it.
#[derive(Debug, PartialEq)]
pub struct Amount<'a> {
    pub number: f64,
    pub unit: Option<&'a str>,
}

pub fn read_amount(tidied: &str, decimal_comma: bool) -> Result<Amount<'_>, Unreadable> {
    if is_digits(tidied) {
        return Ok(Amount {
            number: parse(tidied)?,
            unit: None,
        });
    }
    if is_exponent_form(tidied) {
        return Err(Unreadable::Exponent);
    }
    let (sign, figures, unit) = split(tidied);
    let number = read_figures(figures, decimal_comma).map_err(|fault| {
        match read_figures(figures, !decimal_comma) {
            Ok(_) => Unreadable::OtherDecimalMark,
            Err(_) => fault,
        }
    })?;
    if unit.is_some_and(|unit| {
        !unit.starts_with(|letter: char| letter.is_alphabetic() || "₹%".contains(letter))
    }) {
        return Err(Unreadable::NotNumber);
    }
    Ok(Amount {
        number: sign * number,
        unit,
    })
}

/// Whether an amount could have a decimal point, and whether it could have a decimal comma.
pub fn possible_marks(tidied: &str) -> Option<[bool; 2]> {
    if !tidied.contains(['.', ',']) {
        return None;
    }
    let (_, figures, _) = split(tidied);
    figures
        .contains(['.', ','])
        .then(|| [false, true].map(|comma| read_figures(figures, comma).is_ok()))
}

/// Splits `-Rs. 1.5 lakh` into its sign, figures and unit.
fn split(tidied: &str) -> (f64, &str, Option<&str>) {
    let text = tidied.trim_start_matches('\'');
    let text = text.strip_suffix("/-").unwrap_or(text);
    let (outer_sign, text) = strip_sign(text);
    let after_mark = CURRENCY_MARKS.iter().find_map(|mark| {
        let (start, rest) = text.split_at_checked(mark.len())?;
        start.eq_ignore_ascii_case(mark).then(|| rest.trim_start())
    });
    let (inner_sign, text) = after_mark.map_or((1.0, text), strip_sign);
    let end = text
        .find(|letter: char| !letter.is_ascii_digit() && !".,' ".contains(letter))
        .unwrap_or(text.len());
    let (figures, unit) = text.split_at(end);
    let unit = if unit.is_empty() {
        after_mark.map(|_| "rupee")
    } else {
        Some(unit)
    };
    (outer_sign * inner_sign, figures.trim_end(), unit)
}

fn strip_sign(text: &str) -> (f64, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn read_figures(figures: &str, decimal_comma: bool) -> Result<f64, Unreadable> {
    let (decimal_mark, group_mark) = if decimal_comma {
        (',', '.')
    } else {
        ('.', ',')
    };
    let (whole, fraction) = figures.split_once(decimal_mark).unwrap_or((figures, ""));
    let group_marks = [group_mark, ' ', '\''];
    if whole.contains(group_marks) && !is_grouped(whole, group_marks) {
        return Err(Unreadable::NotNumber);
    }
    let mut plain: CompactString = whole.split(group_marks).collect();
    plain.push('.');
    plain.push_str(fraction);
    parse(&plain)
}

/// Whether digits are grouped by thousands (`120,000`) or by lakhs (`1,20,000`).
fn is_grouped(whole: &str, marks: [char; 3]) -> bool {
    let mut groups = whole.split(marks);
    let first_fits = groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    let last_fits = groups.next_back().is_some_and(|last| last.len() == 3);
    first_fits && last_fits && groups.all(|group| matches!(group.len(), 2 | 3))
}

fn parse(plain: &str) -> Result<f64, Unreadable> {
    plain
        .parse()
        .ok()
        .filter(|number| *number < LARGEST)
        .ok_or(Unreadable::NotNumber)
}
