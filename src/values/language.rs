use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A language in which people are addressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    #[serde(rename = "or")]
    Odia,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Odia];

    /// As in ISO 639-1.
    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Odia => "or",
        }
    }

    pub fn of_code(code: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|language| language.code() == code)
    }
}
