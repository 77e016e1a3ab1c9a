//! Numbers, dates and values as people in Odisha write them.

use chrono::{DateTime, NaiveDate, Utc};

use super::ui::Ui;
use crate::catalogue::Catalogue;
use crate::values::{Field, INDIA, Kind, Language, PlotKey, Served, Term, is_odia};

/// In lakhs and crores: 1,20,000.
pub fn grouped(number: impl ToString) -> String {
    let text = number.to_string();
    let end = text.find('.').unwrap_or(text.len());
    let mut grouped = String::new();
    for (position, letter) in text.char_indices() {
        grouped.push(letter);
        let digits_after = end.saturating_sub(position + 1);
        if letter.is_ascii_digit() && digits_after >= 3 && digits_after % 2 == 1 {
            grouped.push(',');
        }
    }
    grouped
}

pub fn rupees(amount: f64) -> String {
    format!("₹{}", grouped(format!("{amount:.2}")))
}

/// Never rounded up to a certainty that no model has.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", (100.0 * share).min(99.0))
}

pub fn precise_percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn day(date: NaiveDate) -> String {
    date.format("%d-%m-%Y").to_string()
}

pub fn day_of(moment: DateTime<Utc>) -> String {
    day(moment.with_timezone(&INDIA).date_naive())
}

pub fn moment(moment: DateTime<Utc>) -> String {
    moment
        .with_timezone(&INDIA)
        .format("%d-%m-%Y %H:%M")
        .to_string()
}

impl Ui {
    pub fn place<'a>(&self, catalogue: &'a Catalogue, code: &'a str) -> &'a str {
        match (catalogue.places.get(code), self.language) {
            (Some(place), Language::Odia) => place.local_name.as_ref().unwrap_or(&place.name),
            (Some(place), Language::English) => &place.name,
            (None, _) => code,
        }
    }

    /// From the village outwards.
    pub fn address(&self, catalogue: &Catalogue, code: Option<&str>) -> String {
        match code.and_then(|code| catalogue.places.path(code)) {
            Some(path) => path
                .rsplit_terminator('/')
                .map(|code| self.place(catalogue, code))
                .collect::<Vec<_>>()
                .join(", "),
            None => self.t("unknown-place"),
        }
    }

    /// The places that a key or an account is limited to.
    pub fn scope(&self, catalogue: &Catalogue, places: &Option<Vec<String>>) -> String {
        places
            .iter()
            .flatten()
            .map(|code| self.place(catalogue, code))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn plot(&self, catalogue: &Catalogue, key: &PlotKey) -> String {
        self.t_with(
            "plot-name",
            &[
                ("village", self.place(catalogue, &key.village)),
                ("khata", &key.khata),
                ("number", &key.number),
            ],
        )
    }

    pub fn term(&self, term: Term) -> String {
        format!("{} {}", self.t_of("season", &term.season), term.year)
    }

    pub fn fields(&self, catalogue: &Catalogue, names: &[String]) -> String {
        names
            .iter()
            .map(|name| catalogue.label(name, self.language))
            .collect::<Vec<_>>()
            .join(", ")
    }

    pub fn value(&self, catalogue: &Catalogue, field: &Field, served: Option<&Served>) -> String {
        match (served, field.kind) {
            (None, _) => self.t("no-value"),
            (Some(Served::Boolean(yes)), _) => self.t(if *yes { "yes" } else { "no" }),
            (Some(Served::Set(codes)), _) => codes
                .iter()
                .map(|code| self.code(field, code))
                .collect::<Vec<_>>()
                .join(", "),
            (Some(Served::Text(code)), Kind::Category) => self.code(field, code),
            (Some(Served::Text(code)), Kind::Place) => self.place(catalogue, code).into(),
            (Some(Served::Text(text)), Kind::Date) => {
                text.parse().map_or_else(|_| text.to_string(), day)
            }
            (Some(Served::Text(text)), _) => text.to_string(),
            (Some(number), _) => match field.unit.as_deref() {
                Some("rupee") => format!("₹{}", grouped(number)),
                Some(unit) => format!("{} {}", grouped(number), self.or_as_it_is("unit", unit)),
                None => grouped(number),
            },
        }
    }

    /// A category's Odia spelling if it has one, and otherwise its code made readable.
    pub fn code(&self, field: &Field, code: &str) -> String {
        let spellings = field.values.get(code).into_iter().flatten();
        let odia = spellings
            .filter(|_| self.language == Language::Odia)
            .find(|spelling| spelling.starts_with(is_odia));
        odia.cloned().unwrap_or_else(|| readable(code))
    }

    /// For a name that an admin may have made up, and so may have no message.
    pub fn or_as_it_is(&self, prefix: &str, name: &str) -> String {
        super::messages::message(self.language, &format!("{prefix}-{name}"), &[])
            .unwrap_or_else(|| name.into())
    }
}

fn readable(code: &str) -> String {
    let is_initials = code.len() <= 3 && !code.contains(['a', 'e', 'i', 'u']);
    let (start, rest) = code.split_at(if is_initials {
        code.len()
    } else {
        code.ceil_char_boundary(1)
    });
    start.to_uppercase() + &rest.replace('_', " ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_grouped_in_lakhs_and_crores() {
        let grouped = [999.0, 1000.0, 120_000.0, 74_000_000.5, -123_456.0].map(super::grouped);
        assert_eq!(
            grouped,
            ["999", "1,000", "1,20,000", "7,40,00,000.5", "-1,23,456"]
        );
    }
}
