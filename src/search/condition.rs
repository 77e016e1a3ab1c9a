//! One rule, made ready to apply to values.

use super::criteria::Rule;
use crate::catalogue::{Catalogue, NamedField};
use crate::error::{Error, Result};
use crate::farmers::GoldenValue;
use crate::tables::Written;
use crate::values::{Field, Kind, Places, Value};
use crate::vault::Vault;

pub struct Condition<'a> {
    pub named: &'a NamedField,
    places: &'a Places,
    any_of: Vec<Value>,
    min: Option<Value>,
    max: Option<Value>,
}

impl<'a> Condition<'a> {
    pub fn new(catalogue: &'a Catalogue, vault: &Vault, rule: &Rule) -> Result<Self> {
        let named = &catalogue.fields[catalogue.known_field(&rule.field)?];
        let NamedField { name, field } = named;
        let has_bounds = rule.min.is_some() || rule.max.is_some();
        if field.is_secret()
            || has_bounds != rule.any_of.is_empty()
            || (has_bounds && !matches!(field.kind, Kind::Number | Kind::Date))
        {
            return Err(Error::invalid(format!(
                "the rule on `{name}` needs either `in` or, for a number or date, `min` or `max`; secret numbers have no rules"
            )));
        }
        // A bound may lie beyond any value that a farmer could have.
        let unbounded = Field {
            min: None,
            identifies: false,
            ..field.clone()
        };
        let refuse =
            |fault: &str| Error::invalid(format!("a value in the rule on `{name}` is {fault}"));
        let read = |written: &Written| {
            if field.kind == Kind::Place {
                return Ok(Value::Text(catalogue.known_place(&written.0)?.into()));
            }
            if field.kind == Kind::Identifier && written.0.starts_with("XXXX") {
                return Err(refuse("masked, and would match nobody"));
            }
            let reading = catalogue.read_typed(&unbounded, &written.0);
            let reading = reading.map_err(|fault| refuse(&fault))?;
            let value = reading.into_value(|number| vault.token(number));
            value.ok_or_else(|| refuse("blank"))
        };
        Ok(Self {
            named,
            places: &catalogue.places,
            any_of: rule.any_of.iter().map(read).collect::<Result<_>>()?,
            min: rule.min.as_ref().map(read).transpose()?,
            max: rule.max.as_ref().map(read).transpose()?,
        })
    }

    pub fn has_secret_number(&self) -> bool {
        let is_secret = |value: &Value| matches!(value, Value::Secret(_));
        self.any_of.iter().any(is_secret)
    }

    /// `None` if there is no value.
    pub fn is_met_by(&self, golden: &GoldenValue) -> Option<bool> {
        let field = &self.named.field;
        let value = match golden.token {
            Some(token) => Value::Secret(token),
            None => golden.value.as_ref()?.value(field),
        };
        let matches = |wanted: &Value| match (field.kind, wanted, &value) {
            (Kind::Place, Value::Text(path), Value::Text(code)) => self
                .places
                .path(code)
                .is_some_and(|own| own.starts_with(path.as_str())),
            (Kind::Set, Value::Text(member), Value::Text(members)) => {
                members.split(';').any(|own| own == member.as_str())
            }
            _ => wanted.matches(&value, field),
        };
        Some(
            (self.any_of.is_empty() || self.any_of.iter().any(matches))
                && self.min.as_ref().is_none_or(|min| *min <= value)
                && self.max.as_ref().is_none_or(|max| value <= *max),
        )
    }
}
