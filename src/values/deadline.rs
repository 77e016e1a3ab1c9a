use chrono::{DateTime, Datelike, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::date::INDIA;

/// An RFC 3339 time, or a date, which lasts to its end in India.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, example = "2030-03-31")]
pub struct Deadline(pub DateTime<Utc>);

impl Deadline {
    pub fn has_passed(self) -> bool {
        self.0 <= Utc::now()
    }

    pub fn last_day(self) -> NaiveDate {
        self.0.with_timezone(&INDIA).date_naive()
    }
}

impl TryFrom<String> for Deadline {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let end_of_day = || {
            text.parse::<NaiveDate>()
                .ok()?
                .and_hms_opt(23, 59, 59)?
                .and_local_timezone(INDIA)
                .single()
        };
        let moment = DateTime::parse_from_rfc3339(&text).ok().or_else(end_of_day);
        let moment = moment
            .map(|moment| moment.to_utc())
            .filter(|moment| (1..=9999).contains(&moment.year()));
        moment
            .map(Self)
            .ok_or("write a date such as 2030-03-31, or an RFC 3339 time")
    }
}
