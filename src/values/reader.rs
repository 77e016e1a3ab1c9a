//! Reads one column's cells as one field's values.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use compact_str::CompactString;
use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::date::{read_date, today};
use super::field::{Field, Format, Kind};
use super::identifier::{self, SecretNumber, Token};
use super::name::fold_name;
use super::notation::Notation;
use super::number::read_amount;
use super::places::{Level, Places};
use super::stray::holds_aadhaar;
use super::text::{self, is_placeholder, keyword, lowercase, tidy, unwrap_code};
use super::units::Units;
use super::unreadable::Unreadable;
use super::value::Value;

const LONGEST_CELL: usize = 2000;
const YES: &[&str] = &[
    "yes",
    "y",
    "true",
    "t",
    "1",
    "haan",
    "ହଁ",
    "ହଂ",
    "ଅଛି",
    "हाँ",
    "हां",
    "✓",
];
const NO: &[&str] = &[
    "no",
    "n",
    "false",
    "f",
    "0",
    "nahin",
    "ନା",
    "ନାହିଁ",
    "ନାହିଂ",
    "ନୁହେଁ",
    "नहीं",
    "✗",
];

/// What a cell's meaning depends on, beyond its column.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub places: &'a Places,
    /// The day on which the cell arrived, which fixes the century of a two-digit year.
    pub arrived: NaiveDate,
    /// The load that brought a stored cell, which fixes what a place's name means.
    pub load: Option<i32>,
    pub notation: Notation,
    /// Cells of the same row that name places around this one.
    pub within: &'a [&'a str],
}

impl<'a> Context<'a> {
    /// For a cell that is arriving now, in the usual notation.
    pub fn today(places: &'a Places) -> Self {
        Self {
            places,
            arrived: today(),
            load: None,
            notation: Notation::default(),
            within: &[],
        }
    }
}

/// How one source writes a field.
#[derive(Clone, Copy, Default)]
pub struct Dialect<'a> {
    pub unit: Option<&'a str>,
    /// The source's own codes, each with the text to read in its place.
    pub codes: Option<&'a BTreeMap<String, String>>,
    pub units: Units,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    /// A blank or a placeholder: the source abstains.
    Blank,
    Value(Value),
    Secret(SecretNumber),
}

impl Reading {
    pub fn into_value(self, token: impl FnOnce(&SecretNumber) -> Token) -> Option<Value> {
        match self {
            Self::Blank => None,
            Self::Value(value) => Some(value),
            Self::Secret(number) => Some(Value::Secret(token(&number))),
        }
    }
}

#[derive(Clone, Debug)]
pub struct CellReader {
    kind: Kind,
    format: Option<Format>,
    level: Option<Level>,
    /// Each known spelling's keyword, with its value.
    spellings: HashMap<CompactString, Value>,
    codes: HashMap<CompactString, String>,
    unit: Option<String>,
    /// Converts a number written without a unit.
    factor: f64,
    units: Units,
    min: f64,
    /// A date that identifies someone, such as their birth, has already come.
    is_past: bool,
}

impl CellReader {
    /// Fails, with the reason, when the field and the dialect do not fit together.
    pub fn new(field: &Field, dialect: Dialect) -> Result<Self, String> {
        field.check()?;
        let factor = match (dialect.unit, &field.unit) {
            (None, _) => 1.0,
            (Some(from), None) => {
                return Err(format!("the field has no unit to convert `{from}` to"));
            }
            (Some(from), Some(to)) => dialect
                .units
                .factor(from, to)
                .ok_or(format!("`{from}` does not convert to `{to}`"))?,
        };
        let codes = dialect.codes.into_iter().flatten();
        let reader = Self {
            kind: field.kind,
            format: field.format,
            level: field.level,
            spellings: spellings_of(field)?,
            codes: codes
                .map(|(code, text)| (keyword(&tidy(code)), tidy(text).into()))
                .collect(),
            unit: field.unit.clone(),
            factor,
            units: dialect.units,
            min: field.min.unwrap_or(f64::NEG_INFINITY),
            is_past: field.identifies,
        };
        let is_unknown = |text: &&String| !is_placeholder(text) && reader.spelled(text).is_none();
        let is_closed =
            matches!(field.kind, Kind::Category | Kind::Boolean) && !reader.spellings.is_empty();
        match reader.codes.values().find(is_unknown) {
            Some(text) if is_closed => Err(format!(
                "`codes` leads to `{text}`, which is not a value of the field"
            )),
            _ => Ok(reader),
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn unit(&self) -> Option<&str> {
        self.unit.as_deref()
    }

    pub fn is_secret(&self) -> bool {
        self.format.is_some_and(Format::is_secret)
    }

    pub fn read(&self, written: &str, context: &Context) -> Result<Reading, Unreadable> {
        if written.len() > LONGEST_CELL {
            return Err(Unreadable::TooLong);
        }
        let tidied = tidy(written);
        let text = self.decoded(&tidied);
        // A field's own spellings come first: `none` is a real level of education.
        if let Some(value) = self.spelled(text) {
            return Ok(Reading::Value(value.clone()));
        }
        if is_placeholder(text) {
            return Ok(Reading::Blank);
        }
        if text::is_spreadsheet_error(text) {
            return Err(Unreadable::SpreadsheetError);
        }
        let secret = match self.format {
            Some(Format::Aadhaar) => identifier::read_aadhaar(text)?,
            Some(Format::BankAccount) => identifier::read_account(text)?,
            _ => {
                return Ok(self
                    .read_open(text, context)?
                    .map_or(Reading::Blank, Reading::Value));
            }
        };
        Ok(secret.map_or(Reading::Blank, Reading::Secret))
    }

    /// For what a person types, and can put right at once. In an export, even a birth in the future helps to link.
    pub fn read_typed(&self, written: &str, context: &Context) -> Result<Reading, Unreadable> {
        match self.protect(written, self.read(written, context))? {
            Reading::Value(Value::Date(date)) if self.is_past && date > context.arrived => {
                Err(Unreadable::FutureDate)
            }
            reading => Ok(reading),
        }
    }

    /// For values that never leave memory, so that a secret's hash needs no key.
    pub fn read_in_memory(
        &self,
        written: &str,
        context: &Context,
    ) -> Result<Option<Value>, Unreadable> {
        let token = |number: &SecretNumber| {
            Token::new(number.last_four(), &Sha256::digest(number.expose()).into())
        };
        Ok(self.read(written, context)?.into_value(token))
    }

    /// For cells that will be stored, where an Aadhaar number that has strayed must not stay in the clear.
    /// Another id can pass for one by chance, so an identifier becomes a secret, which still compares.
    pub fn protect(
        &self,
        written: &str,
        reading: Result<Reading, Unreadable>,
    ) -> Result<Reading, Unreadable> {
        match (self.kind, reading) {
            (Kind::Identifier, Ok(Reading::Value(Value::Text(code))))
                if holds_aadhaar(written) || holds_aadhaar(&code) =>
            {
                Ok(Reading::Secret(SecretNumber(code)))
            }
            (Kind::Text | Kind::Number | Kind::Category | Kind::Set | Kind::Place, _)
                if holds_aadhaar(written) =>
            {
                Err(Unreadable::StrayAadhaar)
            }
            (_, reading) => reading,
        }
    }

    fn decoded<'a>(&'a self, tidied: &'a str) -> &'a str {
        if self.codes.is_empty() {
            return tidied;
        }
        self.codes
            .get(&keyword(unwrap_code(tidied)))
            .map_or(tidied, String::as_str)
    }

    fn spelled(&self, text: &str) -> Option<&Value> {
        if self.spellings.is_empty() {
            return None;
        }
        // Most cells are spelled exactly as the field lists them, and need no folding.
        let exact = self.spellings.get(text);
        exact.or_else(|| self.spellings.get(&keyword(unwrap_code(text))))
    }

    fn read_open(&self, text: &str, context: &Context) -> Result<Option<Value>, Unreadable> {
        let key = match self.kind {
            Kind::Boolean => return Err(Unreadable::NotBoolean),
            Kind::Number => return self.read_number(text, context).map(Some),
            Kind::Date => {
                return Ok(
                    read_date(text, context.notation.month_first(), context.arrived)?
                        .map(Value::Date),
                );
            }
            Kind::Text => Some(lowercase(text)),
            Kind::Name if text::may_hold_secret(text) || !text.contains(char::is_alphabetic) => {
                return Err(Unreadable::NotName);
            }
            Kind::Name => Some(fold_name(text)),
            Kind::Category if self.spellings.is_empty() => Some(lowercase(text)),
            Kind::Category => return Err(Unreadable::UnknownSpelling),
            Kind::Phone => identifier::read_phone(text)?,
            Kind::Identifier => match self.format {
                Some(Format::Ifsc) => identifier::read_ifsc(text)?,
                Some(Format::Pin) => identifier::read_pin(text)?,
                _ => identifier::read_code(text)?,
            },
            Kind::Place if context.places.all().is_empty() => identifier::read_code(text)?,
            Kind::Place => Some(
                context
                    .places
                    .resolve(text, self.level, context.within, context.load)?
                    .code
                    .as_str()
                    .into(),
            ),
            Kind::Set => self.read_set(text)?,
        };
        Ok(key.map(Value::Text))
    }

    fn read_number(&self, text: &str, context: &Context) -> Result<Value, Unreadable> {
        let amount = read_amount(text, context.notation.decimal_comma())?;
        let factor = match amount.unit {
            None => self.factor,
            // A field with no unit still takes amounts of money, such as `₹500` or `2 lakh`.
            Some(unit) => {
                let wanted = self.unit.as_deref().unwrap_or("rupee");
                self.units
                    .factor(unit, wanted)
                    .ok_or(Unreadable::OtherUnit)?
            }
        };
        if amount.number * factor < self.min {
            return Err(Unreadable::TooSmall);
        }
        if factor == 1.0 {
            return Ok(Value::number(amount.number));
        }
        // Rounding removes the noise of conversion, so that equal amounts stay equal.
        Ok(Value::number((amount.number * factor * 1e4).round() / 1e4))
    }

    fn read_set(&self, text: &str) -> Result<Option<CompactString>, Unreadable> {
        // A free member may hold a comma, as `Smith, J.` does.
        let separators: &[char] = if self.spellings.is_empty() {
            &[';']
        } else {
            &[';', ',', '|']
        };
        let mut members = Vec::new();
        for member in text
            .split(separators)
            .map(|member| self.decoded(member.trim()))
        {
            match self.spelled(member) {
                Some(Value::Text(code)) => members.push(code.clone()),
                _ if is_placeholder(member) => {}
                _ if self.spellings.is_empty() => members.push(lowercase(member)),
                _ => return Err(Unreadable::UnknownSpelling),
            }
        }
        members.sort();
        members.dedup();
        Ok((!members.is_empty()).then(|| members.join(";").into()))
    }
}

fn spellings_of(field: &Field) -> Result<HashMap<CompactString, Value>, String> {
    let mut listed: Vec<(&str, Value)> = Vec::new();
    if field.kind == Kind::Boolean {
        listed.extend(YES.iter().map(|word| (*word, Value::Boolean(true))));
        listed.extend(NO.iter().map(|word| (*word, Value::Boolean(false))));
    }
    for (code, others) in &field.values {
        let all = std::iter::once(code).chain(others);
        listed.extend(all.map(|spelling| (spelling.as_str(), Value::Text(code.into()))));
    }
    let mut spellings = HashMap::default();
    for (spelling, value) in listed {
        let tidied = tidy(spelling);
        if tidied.is_empty() {
            return Err("a spelling in `values` is blank".into());
        }
        for key in [keyword(&tidied), tidied.as_ref().into()] {
            if spellings
                .insert(key, value.clone())
                .is_some_and(|earlier| earlier != value)
            {
                return Err(format!("the spelling `{spelling}` belongs to two codes"));
            }
        }
    }
    Ok(spellings)
}
