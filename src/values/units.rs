//! Units of area, mass and money, and conversion between them.

use super::text::{header_key, is_digits};

const HECTARES_PER_ACRE: f64 = 0.404_685_64;

#[derive(Clone, Copy, PartialEq)]
enum Dimension {
    Area,
    Mass,
    Money,
}

/// The conversions in force, which depend on one regional measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    pub guntha_per_acre: f64,
}

impl Default for Units {
    fn default() -> Self {
        Self {
            guntha_per_acre: 25.0,
        }
    }
}

impl Units {
    /// What to multiply an amount in `from` by to have it in `to`.
    pub fn factor(&self, from: &str, to: &str) -> Option<f64> {
        let (from, to) = (singular(from), singular(to));
        if from == to {
            return Some(1.0);
        }
        let (from_dimension, from_size) = self.size(&from)?;
        let (to_dimension, to_size) = self.size(&to)?;
        (from_dimension == to_dimension).then_some(from_size / to_size)
    }

    /// The known unit that a header names, as `Area (ha)` does.
    pub fn named_in<'a>(&self, header: &'a str) -> Option<&'a str> {
        header
            .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
            .filter(|word| !is_digits(word))
            .find(|word| self.size(&singular(word)).is_some())
    }

    /// A unit's size in acres, kilograms or rupees.
    fn size(&self, unit: &str) -> Option<(Dimension, f64)> {
        Some(match unit {
            "acre" | "ac" | "ଏକର" => (Dimension::Area, 1.0),
            "hectare" | "ha" | "hect" | "hec" | "ହେକ୍ଟର" => {
                (Dimension::Area, 1.0 / HECTARES_PER_ACRE)
            }
            "decimal" | "dec" | "dismil" | "ଡିସିମିଲ" => (Dimension::Area, 0.01),
            "guntha" | "gunta" | "ଗୁଣ୍ଠ" => (Dimension::Area, 1.0 / self.guntha_per_acre),
            "sqm" | "m2" => (Dimension::Area, 1e-4 / HECTARES_PER_ACRE),
            "sqft" | "ft2" => (Dimension::Area, 1.0 / 43_560.0),
            "kg" | "kilogram" | "କିଲୋ" => (Dimension::Mass, 1.0),
            "quintal" | "qtl" | "q" | "କୁଇଣ୍ଟାଲ" => (Dimension::Mass, 100.0),
            "tonne" | "ton" | "mt" => (Dimension::Mass, 1000.0),
            "rupee" | "rs" | "inr" | "₹" | "ଟଙ୍କା" => (Dimension::Money, 1.0),
            "thousand" | "ହଜାର" => (Dimension::Money, 1e3),
            "lakh" | "lac" | "ଲକ୍ଷ" => (Dimension::Money, 1e5),
            "crore" | "cr" | "କୋଟି" => (Dimension::Money, 1e7),
            _ => return None,
        })
    }
}

fn singular(unit: &str) -> compact_str::CompactString {
    let mut key = header_key(unit);
    if key.len() > 2 && key.ends_with('s') {
        key.pop();
    }
    key
}
