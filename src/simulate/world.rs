//! What is true of each simulated farmer.

use chrono::{Days, NaiveDate};
use compact_str::{CompactString, format_compact};
use rand::RngExt;
use smallvec::{SmallVec, smallvec};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::facts::{Dice, Fact};
use super::geography::Geography;
use super::names::{MEN, MIDDLE, PLACE_STARTS, SURNAMES, Spellings, WOMEN};
use super::sources::{self, SimulatedSource, Style};
use crate::catalogue::{NamedField, standard};
use crate::values::{Kind, Level, Per, verhoeff_check_digit};

/// The simulated world stands still on this day, so that a seed always gives the same files.
pub const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 3, 31).unwrap();
const FIRST_ID: usize = 10_000_000;
const SIBLING_SHARE: f64 = 0.15;

/// A count's or an amount's typical size, and the share of farmers for whom it is zero.
const AMOUNTS: [(&str, f64, f64); 12] = [
    ("family_size", 4.5, 0.0),
    ("annual_income", 7e4, 0.0),
    ("kcc_limit", 6e4, 0.6),
    ("land_area", 1.8, 0.0),
    ("irrigated_area", 1.0, 0.55),
    ("plot_area", 0.9, 0.0),
    ("cultivated_area", 0.8, 0.0),
    ("sown_area", 0.7, 0.0),
    ("harvest", 11.0, 0.0),
    ("cattle", 2.0, 0.45),
    ("goats", 4.0, 0.6),
    ("poultry", 6.0, 0.6),
];
const COMMON_FLAGS: [&str; 6] = [
    "has_electricity",
    "account_aadhaar_linked",
    "gets_kalia",
    "gets_pm_kisan",
    "has_job_card",
    "cooperative_member",
];

/// Whose value is meant: a farmer's own, or that of one of their plots in one season.
#[derive(Clone, Copy, Default)]
pub struct Subject {
    pub farmer: usize,
    pub plot: usize,
    pub season: usize,
}

impl Subject {
    pub fn farmer(farmer: usize) -> Self {
        Self {
            farmer,
            ..Self::default()
        }
    }

    pub fn key(self) -> usize {
        (self.farmer * 8 + self.plot) * 2 + self.season
    }
}

pub struct World {
    pub farmers: usize,
    pub geography: Geography,
    pub fields: Vec<NamedField>,
    pub sources: Vec<SimulatedSource>,
    seed: u64,
    /// By field, the commonest first.
    codes: Vec<Vec<CompactString>>,
}

impl World {
    pub fn new(farmers: usize, seed: u64) -> Self {
        let fields = standard::fields();
        let listed: serde_json::Value = serde_json::from_str(standard::JSON).unwrap_or_default();
        let codes_of = |named: &NamedField| {
            let values = listed[&named.name]["values"].as_object();
            values
                .into_iter()
                .flat_map(|values| values.keys().map(CompactString::from))
                .collect()
        };
        Self {
            codes: fields.iter().map(codes_of).collect(),
            geography: Geography::for_farmers(farmers),
            sources: sources::all(&fields),
            farmers,
            fields,
            seed,
        }
    }

    /// The same purpose and keys always roll the same.
    pub fn dice(&self, purpose: &str, keys: [usize; 3]) -> Dice {
        let bytes = keys.map(|key| (key as u64).to_le_bytes());
        Dice::new(xxh3_128_with_seed(
            bytes.as_flattened(),
            self.seed ^ xxh3_64(purpose.as_bytes()),
        ))
    }

    pub fn farmer_id(&self, farmer: usize) -> CompactString {
        format_compact!("KO{}", FIRST_ID + farmer)
    }

    /// Siblings share a household, and with it their father, surname, village and phone.
    fn household(&self, farmer: usize) -> usize {
        let has_elder = farmer % 2 == 1
            && self
                .dice("sibling", [farmer, 0, 0])
                .random_bool(SIBLING_SHARE);
        farmer - usize::from(has_elder)
    }

    pub fn village(&self, farmer: usize) -> usize {
        self.dice("village", [self.household(farmer), 0, 0])
            .random_range(0..self.geography.villages)
    }

    /// Numbered from 1; 0 stands for the farmer.
    pub fn plots(&self, farmer: usize) -> std::ops::RangeInclusive<usize> {
        1..=1 + popular(3, &mut self.dice("plots", [farmer, 0, 0]))
    }

    /// Every plot has a Kharif crop, and some a Rabi one.
    pub fn seasons(&self, farmer: usize, plot: usize) -> std::ops::Range<usize> {
        0..1 + usize::from(self.dice("seasons", [farmer, plot, 0]).random_bool(0.3))
    }

    /// A plot's village, khata and number.
    pub fn plot_key(&self, farmer: usize, plot: usize) -> [CompactString; 3] {
        let khata = self.dice("khata", [farmer, 0, 0]).random_range(1..900);
        let number = 8 * self.dice("plot", [farmer, plot, 0]).random_range(1..500) + plot;
        let village = self.geography.code(self.village(farmer), Level::Village);
        [
            format_compact!("{village}"),
            format_compact!("{khata}/{}", khata % 7 + 1),
            format_compact!("{number}"),
        ]
    }

    /// The truth about one of a farmer's own fields, as they would say it.
    pub fn true_text(&self, farmer_id: &str, field: &str) -> Option<String> {
        let farmer = farmer_id
            .strip_prefix("KO")?
            .parse::<usize>()
            .ok()?
            .checked_sub(FIRST_ID)
            .filter(|farmer| *farmer < self.farmers)?;
        let index = self
            .fields
            .iter()
            .position(|named| named.name == field && named.field.per == Per::Farmer)?;
        Some(
            self.truth(Subject::farmer(farmer), index)
                .write(&self.fields[index].field, &Style::PLAIN)
                .into(),
        )
    }

    pub fn truth(&self, subject: Subject, field: usize) -> Fact {
        self.value(subject, field, 0)
    }

    /// Version 0 is the truth. Others are what the value once was, or could plausibly be.
    pub fn value(&self, subject: Subject, field: usize, version: usize) -> Fact {
        let (
            NamedField {
                name,
                field: definition,
            },
            farmer,
        ) = (&self.fields[field], subject.farmer);
        let owner = match name.as_str() {
            "father_name" | "mother_name" | "mobile" | "address" | "ration_card" => {
                Subject::farmer(self.household(farmer))
            }
            _ => subject,
        };
        let dice = &mut self.dice(name, [owner.key(), version, 0]);
        let village = || (self.village(farmer) + version) % self.geography.villages;
        let block = || self.geography.around(village(), Level::Block);
        match (definition.kind, name.as_str()) {
            (_, "name" | "account_holder") => self.own_name(farmer, version),
            (_, "plot_owner") if dice.random_bool(0.7) => self.own_name(farmer, version),
            (_, "mother_name") => Fact::Name(smallvec![pick(WOMEN, dice), self.surname(farmer)]),
            (Kind::Name, _) => self.mans_name(farmer, dice),
            (_, "gender") => Fact::Codes(smallvec![
                self.codes[field][usize::from(self.is_woman(farmer)) ^ (version % 2)].clone()
            ]),
            (_, "aadhaar") => made_up_aadhaar((farmer + version * 7_654_321) % 10_000_000),
            (_, "bank_account") => Fact::Text(format_compact!(
                "{:013}",
                dice.random_range(1..4_000_000_000_000_u64)
            )),
            (_, "ifsc") => Fact::Text(format_compact!(
                "{}0{:06}",
                pick(&["SBIN", "IOBA", "UCBA", "UBIN"], dice),
                1000 + block()
            )),
            (_, "pin") => Fact::text(751_001 + 37 * block()),
            (_, "voter_id") => Fact::Text(format_compact!(
                "ODX{:07}",
                dice.random_range(0..10_000_000)
            )),
            (Kind::Identifier, _) => Fact::Text(format_compact!(
                "RC{:09}",
                dice.random_range(0..1_000_000_000)
            )),
            (Kind::Phone, _) => Fact::text(dice.random_range(6_000_000_000_u64..6_999_999_999)),
            (Kind::Place, _) => Fact::text(
                self.geography
                    .code(village(), definition.level.unwrap_or(Level::Village)),
            ),
            (_, "bank_branch") => Fact::text(self.geography.name(village(), Level::Block)),
            (Kind::Text, _) => Fact::Text(format_compact!("{} Sahi", pick(PLACE_STARTS, dice))),
            (Kind::Date, _) => Fact::Date(TODAY - Days::new(dice.random_range(20 * 365..80 * 365))),
            (_, "latitude") => Fact::Number(f64::from(dice.random_range(180_000..225_000)) / 1e4),
            (_, "longitude") => Fact::Number(f64::from(dice.random_range(815_000..874_000)) / 1e4),
            (Kind::Number, _) => Fact::Number(amount(name, definition.unit.as_deref(), dice)),
            (Kind::Boolean, _) => {
                Fact::Flag(dice.random_bool(if COMMON_FLAGS.contains(&name.as_str()) {
                    0.65
                } else {
                    0.15
                }))
            }
            (Kind::Category | Kind::Set, _) => {
                let picks = if definition.kind == Kind::Set { 2 } else { 1 };
                let mut codes: SmallVec<_> = (0..picks)
                    .map(|_| self.codes[field][popular(self.codes[field].len(), dice)].clone())
                    .collect();
                codes.sort();
                codes.dedup();
                Fact::Codes(codes)
            }
        }
    }

    fn is_woman(&self, farmer: usize) -> bool {
        self.dice("woman", [farmer, 0, 0]).random_bool(0.25)
    }

    fn surname(&self, farmer: usize) -> Spellings {
        pick(
            SURNAMES,
            &mut self.dice("surname", [self.household(farmer), 0, 0]),
        )
    }

    fn own_name(&self, farmer: usize, version: usize) -> Fact {
        let dice = &mut self.dice("own name", [farmer, version, 0]);
        match self.is_woman(farmer) {
            true => Fact::Name(smallvec![pick(WOMEN, dice), self.surname(farmer)]),
            false => self.mans_name(farmer, dice),
        }
    }

    fn mans_name(&self, farmer: usize, dice: &mut Dice) -> Fact {
        let first = pick(MEN, dice);
        let middle = dice.random_bool(0.3).then(|| pick(MIDDLE, dice));
        Fact::Name(
            [first]
                .into_iter()
                .chain(middle)
                .chain([self.surname(farmer)])
                .collect(),
        )
    }
}

/// Earlier positions are far likelier than later ones.
fn popular(choices: usize, dice: &mut Dice) -> usize {
    (0..choices).find(|_| dice.random_bool(0.5)).unwrap_or(0)
}

/// Earlier items are somewhat likelier.
fn pick(items: &[&'static str], dice: &mut Dice) -> &'static str {
    items[(dice.random::<f64>().powf(1.5) * items.len() as f64) as usize]
}

fn amount(name: &str, unit: Option<&str>, dice: &mut Dice) -> f64 {
    let (_, typical, zero_share) = AMOUNTS
        .into_iter()
        .find(|(known, ..)| *known == name)
        .unwrap_or((name, 3.0, 0.85));
    if dice.random_bool(zero_share) {
        return 0.0;
    }
    let size = typical * (1.2 * (dice.random::<f64>() - dice.random::<f64>())).exp();
    match unit {
        Some("acre") => (size * 100.0).round() / 100.0,
        Some("rupee") => (size / 1000.0).round() * 1000.0,
        _ => size.round().max(1.0),
    }
}

/// Numbers that start with 9999 are never issued. The multiplier scatters them without repeats.
fn made_up_aadhaar(number: usize) -> Fact {
    let mut digits = format_compact!("9999{:07}", (number * 3_141_593 + 2_718_281) % 10_000_000);
    digits.push(verhoeff_check_digit(&digits));
    Fact::Text(digits)
}
