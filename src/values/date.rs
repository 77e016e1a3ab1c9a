//! Dates as Indian offices and their spreadsheets write them.

use chrono::{DateTime, Datelike, Days, FixedOffset, NaiveDate, Utc};
use smallvec::SmallVec;

use super::text::{is_digits, unwrap_code};
use super::unreadable::Unreadable;

/// India has one time zone and no daylight saving.
pub const INDIA: FixedOffset = FixedOffset::east_opt(5 * 3600 + 1800).unwrap();

const SPREADSHEET_DAY_ZERO: NaiveDate = NaiveDate::from_ymd_opt(1899, 12, 30).unwrap();

const MONTHS: [(&str, &str); 12] = [
    ("january", "ଜାନୁ"),
    ("february", "ଫେବ"),
    ("march", "ମାର୍"),
    ("april", "ଅପ୍ରେ"),
    ("may", "ମ"),
    ("june", "ଜୁନ"),
    ("july", "ଜୁଲା"),
    ("august", "ଅଗଷ"),
    ("september", "ସେପ"),
    ("october", "ଅକ୍ଟ"),
    ("november", "ନଭେ"),
    ("december", "ଡିସେ"),
];

const WEEKDAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

pub fn today() -> NaiveDate {
    Utc::now().with_timezone(&INDIA).date_naive()
}

/// Reads a date, or `None` for one that software writes in place of a blank.
///
/// A year alone is its 1 January. A two-digit year is the latest that is not after `today`.
pub fn read_date(
    tidied: &str,
    month_first: bool,
    today: NaiveDate,
) -> Result<Option<NaiveDate>, Unreadable> {
    let text = unwrap_code(tidied);
    if text.bytes().all(|byte| b"0-/.: ".contains(&byte)) {
        return Ok(None);
    }
    let date = match instant(text) {
        Some(date) => date,
        None => match parts(text).as_slice() {
            [number] => from_one_number(number)?,
            [serial, fraction]
                if serial.len() == 5 && text.contains('.') && is_digits(fraction) =>
            {
                from_one_number(serial)?
            }
            &[first, second, third] => {
                from_three_parts([first, second, third], month_first, today)?
            }
            _ => return Err(Unreadable::NotDate),
        },
    };
    match (date.year(), date.ordinal()) {
        (1 | 1753 | 1900, 1) | (1899, 364..) | (9999, _) => Ok(None),
        (1000..=2200, _) => Ok(Some(date)),
        _ => Err(Unreadable::NotDate),
    }
}

/// Whether a date in digits could be day first, and whether it could be month first.
pub fn possible_orders(tidied: &str) -> Option<[bool; 2]> {
    let [first, second, _] = parts(tidied)[..] else {
        return None;
    };
    let (first, second) = (first.parse::<u8>().ok()?, second.parse::<u8>().ok()?);
    (first != second && first.max(second) <= 31).then_some([second <= 12, first <= 12])
}

/// A timestamp with an offset names an instant, whose date is India's.
fn instant(text: &str) -> Option<NaiveDate> {
    let timestamp = (text.len() >= 20).then(|| DateTime::parse_from_rfc3339(text).ok())??;
    Some(timestamp.with_timezone(&INDIA).date_naive())
}

fn parts(text: &str) -> SmallVec<[&str; 4]> {
    let without_time = match text.find(':') {
        Some(colon) => text[..colon]
            .rsplit_once([' ', 'T'])
            .map_or("", |(date, _)| date),
        None => text,
    };
    without_time
        .split(['-', '/', '.', ' ', ','])
        .filter(|part| !part.is_empty() && !WEEKDAYS.iter().any(|day| abbreviates(part, day)))
        .collect()
}

fn abbreviates(part: &str, word: &str) -> bool {
    part.len() >= 3
        && word
            .get(..part.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(part))
}

fn from_one_number(digits: &str) -> Result<NaiveDate, Unreadable> {
    let number: u32 = digits.parse().map_err(|_| Unreadable::NotDate)?;
    let date = match digits.len() {
        4 if (1800..=2100).contains(&number) => NaiveDate::from_yo_opt(number as i32, 1),
        5 => SPREADSHEET_DAY_ZERO.checked_add_days(Days::new(number.into())),
        8 => {
            let plausible = |year: u32, month, day| {
                NaiveDate::from_ymd_opt(year as i32, month, day)
                    .filter(|_| (1900..=2100).contains(&year))
            };
            let year_first = plausible(number / 10_000, number / 100 % 100, number % 100);
            let day_first = plausible(number % 10_000, number / 10_000 % 100, number / 1_000_000);
            if year_first.is_some() && day_first.is_some() {
                return Err(Unreadable::AmbiguousDate);
            }
            year_first.or(day_first)
        }
        _ => None,
    };
    date.ok_or(Unreadable::NotDate)
}

fn from_three_parts(
    parts: [&str; 3],
    month_first: bool,
    today: NaiveDate,
) -> Result<NaiveDate, Unreadable> {
    let [first, second, third] = parts;
    if first.len() == 4 && is_digits(first) {
        return assemble(first, second, third, today).ok_or(Unreadable::NotDate);
    }
    let month_leads =
        month_named(first).is_some() || (month_first && month_named(second).is_none());
    let (month, day) = if month_leads {
        (first, second)
    } else {
        (second, first)
    };
    assemble(third, month, day, today).ok_or_else(|| match assemble(third, day, month, today) {
        Some(_) => Unreadable::OtherDateOrder,
        None => Unreadable::NotDate,
    })
}

fn assemble(year: &str, month: &str, day: &str, today: NaiveDate) -> Option<NaiveDate> {
    let month = month.parse().ok().or_else(|| month_named(month))?;
    let ordinal = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|suffix| day.strip_suffix(suffix));
    let day = ordinal.unwrap_or(day).parse().ok()?;
    let number: i32 = year.parse().ok()?;
    match year.len() {
        4 => NaiveDate::from_ymd_opt(number, month, day),
        2 => {
            let in_this_century = today.year() / 100 * 100 + number;
            NaiveDate::from_ymd_opt(in_this_century, month, day)
                .filter(|date| *date <= today)
                .or_else(|| NaiveDate::from_ymd_opt(in_this_century - 100, month, day))
        }
        _ => None,
    }
}

fn month_named(part: &str) -> Option<u32> {
    if part.starts_with(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let position = MONTHS
        .iter()
        .position(|(english, odia)| abbreviates(part, english) || part.starts_with(odia))?;
    Some(position as u32 + 1)
}
