use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::places::Level;

const DEFAULT_THRESHOLD: f64 = 0.8;
const REQUIRED_BY_DEFAULT: [&str; 3] = ["name", "mobile", "village"];
const NOTIFIED_SUBJECTS: [&str; 5] = ["bank", "ifsc", "land", "crop", "crops"];
const GUARDED_NAMES: [&str; 4] = ["aadhaar", "bank_account", "ifsc", "mobile"];

/// How a field's cells are read, compared and served.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Text,
    Name,
    Category,
    Boolean,
    Number,
    Date,
    Phone,
    Identifier,
    Place,
    Set,
}

/// The rule that an identifier follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Aadhaar,
    BankAccount,
    Ifsc,
    Pin,
}

impl Format {
    pub fn is_secret(self) -> bool {
        matches!(self, Self::Aadhaar | Self::BankAccount)
    }
}

/// What a field has one value for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Per {
    #[default]
    Farmer,
    Plot,
    /// A plot in one season of one year.
    Season,
}

/// A field's name for people, in English and Odia.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Label {
    pub en: String,
    pub or: Option<String>,
}

/// A typed field of the golden record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub kind: Kind,
    #[serde(default)]
    pub per: Per,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
    /// The heading under which the field is shown, such as `bank`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Headers that exports use for this field; they guide suggested mappings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<String>,
    /// For a category or set: each code, with its other spellings.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub values: BTreeMap<String, Vec<String>>,
    /// For a number: the unit in which it is served.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// For a number: the relative difference within which two values are the same. 0 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    /// For a number: the least that it can be. A lower one is set aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
    /// For a place: the level that its values must have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// A value is flagged when its confidence is under this. 0.8 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// The field's weight in a profile's confidence. 1 by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<f64>,
    /// Whether a missing value is flagged. By default, true for `name`, `mobile` and `village`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
    /// Whether the farmer is told when the field is flagged. By default, true for required fields,
    /// and for those about the bank, land and crops.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notify: Option<bool>,
    /// Whether the field helps to tell one farmer from another.
    #[serde(default)]
    pub identifies: bool,
    /// Whether the value could harm the farmer if it spread. Feedback to sources withholds it.
    #[serde(default)]
    pub sensitive: bool,
}

impl Field {
    pub fn of_kind(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    pub fn threshold(&self) -> f64 {
        self.threshold.unwrap_or(DEFAULT_THRESHOLD)
    }

    pub fn weight(&self) -> f64 {
        self.weight.unwrap_or(1.0)
    }

    pub fn tolerance(&self) -> f64 {
        self.tolerance.unwrap_or(0.0)
    }

    pub fn is_required(&self, name: &str) -> bool {
        self.per == Per::Farmer
            && self
                .required
                .unwrap_or_else(|| REQUIRED_BY_DEFAULT.contains(&name))
    }

    pub fn is_notified(&self, name: &str) -> bool {
        let subject = self.group.as_deref().unwrap_or(name);
        let matters = || {
            self.is_required(name)
                || self.per != Per::Farmer
                || matches!(self.format, Some(Format::BankAccount | Format::Ifsc))
                || subject
                    .split(['_', '-'])
                    .any(|word| NOTIFIED_SUBJECTS.contains(&word))
        };
        self.notify.unwrap_or_else(matters)
    }

    /// Whether a change to the served value could send a payment, or its passcode, to someone else.
    pub fn needs_approval(&self, name: &str) -> bool {
        self.is_secret()
            || self.format == Some(Format::Ifsc)
            || self.kind == Kind::Phone
            || GUARDED_NAMES.contains(&name)
    }

    /// Whether values are encrypted, compared by keyed hash and served masked.
    pub fn is_secret(&self) -> bool {
        self.format.is_some_and(Format::is_secret)
    }

    /// Says what is wrong with the definition, if anything is.
    pub fn check(&self) -> Result<(), String> {
        let options = [
            (
                "values",
                !self.values.is_empty(),
                matches!(self.kind, Kind::Category | Kind::Set),
            ),
            ("min", self.min.is_some(), self.kind == Kind::Number),
            ("unit", self.unit.is_some(), self.kind == Kind::Number),
            (
                "tolerance",
                self.tolerance.is_some(),
                self.kind == Kind::Number,
            ),
            (
                "format",
                self.format.is_some(),
                self.kind == Kind::Identifier,
            ),
            (
                "required",
                self.required == Some(true),
                self.per == Per::Farmer,
            ),
            ("level", self.level.is_some(), self.kind == Kind::Place),
        ];
        for (option, given, applies) in options {
            if given && !applies {
                return Err(format!("`{option}` does not apply to a field of this kind"));
            }
        }
        for (option, share) in [
            ("threshold", self.threshold()),
            ("tolerance", self.tolerance()),
        ] {
            if !(0.0..=1.0).contains(&share) {
                return Err(format!("`{option}` must be from 0 to 1"));
            }
        }
        if !(0.0..=1000.0).contains(&self.weight()) {
            return Err("`weight` must be from 0 to 1000".into());
        }
        if self.values.keys().any(|code| code.trim().is_empty()) {
            return Err("a code in `values` is blank".into());
        }
        if self.kind == Kind::Set && self.values.keys().any(|code| code.contains(';')) {
            return Err("a set's codes cannot hold `;`, which separates its members".into());
        }
        Ok(())
    }
}
