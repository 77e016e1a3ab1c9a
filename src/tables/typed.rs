//! Text that callers type into a JSON body.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::columns::RowFault;
use super::json::cell_text;
use crate::values::text::tidy;
use crate::values::without_aadhaar;

const LONGEST_PROSE: usize = 8000;

/// A value, as text, a number, true or false, or a list of those. Null is blank.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Written(pub String);

impl<'de> Deserialize<'de> for Written {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let json = serde_json::Value::deserialize(input)?.to_string();
        Ok(Self(
            cell_text(&json)
                .ok_or_else(|| Error::custom(RowFault::Nested))?
                .into(),
        ))
    }
}

/// Free text of up to 8,000 bytes, not blank. An Aadhaar number in it is hidden before it is stored.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Prose(pub String);

impl<'de> Deserialize<'de> for Prose {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = String::deserialize(input)?;
        if tidy(&text).is_empty() || text.len() > LONGEST_PROSE {
            return Err(Error::custom(format!(
                "must have from 1 to {LONGEST_PROSE} bytes"
            )));
        }
        Ok(Self(without_aadhaar(text)))
    }
}
