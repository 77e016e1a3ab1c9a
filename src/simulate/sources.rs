//! The fourteen databases: whom each covers, how careful it is, and how it writes things.

use crate::catalogue::{Column, NamedField, PlotColumns, Source};
use crate::values::Per;

pub struct Profile {
    pub name: &'static str,
    pub coverage: f64,
    pub error_rate: f64,
    /// How many years its updates are spread over.
    pub years: f64,
    /// What it has one row for.
    pub rows: Per,
    /// The position of the source that it copies from.
    pub copies: Option<usize>,
}

const fn profile(
    name: &'static str,
    coverage: f64,
    error_rate: f64,
    years: f64,
    rows: Per,
) -> Profile {
    Profile {
        name,
        coverage,
        error_rate,
        years,
        rows,
        copies: None,
    }
}

const PROFILES: [Profile; 14] = [
    profile("kalia", 0.62, 0.09, 3.0, Per::Farmer),
    profile("ration_card", 0.52, 0.15, 6.0, Per::Farmer),
    profile("ppas", 0.34, 0.06, 1.0, Per::Season),
    profile("bhulekh", 0.36, 0.05, 6.0, Per::Plot),
    profile("pm_kisan", 0.45, 0.07, 4.0, Per::Farmer),
    profile("pmfby", 0.24, 0.08, 2.0, Per::Season),
    profile("mpas", 0.12, 0.11, 2.0, Per::Season),
    profile("seed_dbt", 0.28, 0.12, 3.0, Per::Farmer),
    profile("ama_krushi", 0.30, 0.18, 5.0, Per::Farmer),
    profile("soil_health", 0.18, 0.14, 5.0, Per::Plot),
    profile("kcc_banks", 0.26, 0.04, 2.0, Per::Farmer),
    Profile {
        copies: Some(1),
        ..profile("secc", 0.36, 0.16, 6.0, Per::Farmer)
    },
    Profile {
        copies: Some(1),
        ..profile("go_sugam", 0.30, 0.10, 2.0, Per::Farmer)
    },
    Profile {
        copies: Some(0),
        ..profile("farm_machinery", 0.22, 0.10, 3.0, Per::Farmer)
    },
];

/// How many sources hold each of the fields that most of them ask for. Other fields have three to five.
const WIDELY_HELD: [(&str, usize); 9] = [
    ("name", 14),
    ("village", 14),
    ("father_name", 11),
    ("mobile", 10),
    ("aadhaar", 9),
    ("date_of_birth", 8),
    ("gender", 8),
    ("bank_account", 7),
    ("ifsc", 7),
];

/// A source's habits of writing.
#[derive(Clone, Copy)]
pub struct Style {
    pub date_format: &'static str,
    pub phone_prefix: &'static str,
    pub blank: &'static str,
    pub yes_and_no: [&'static str; 2],
    /// Which of a name's or a code's spellings it prefers.
    pub spelling: usize,
    pub odia: bool,
    pub capitals: bool,
    pub hectares: bool,
    pub lakh_grouping: bool,
}

impl Style {
    /// How the truth is written.
    pub const PLAIN: Self = Self {
        date_format: "%Y-%m-%d",
        phone_prefix: "",
        blank: "",
        yes_and_no: ["true", "false"],
        spelling: 0,
        odia: false,
        capitals: false,
        hectares: false,
        lakh_grouping: false,
    };

    fn of(source: usize) -> Self {
        Self {
            date_format: ["%d-%m-%Y", "%d/%m/%Y", "%Y-%m-%d", "%d.%m.%Y", "%d-%b-%Y"][source % 5],
            phone_prefix: ["", "+91", "0"][source % 3],
            blank: ["", "NA", "NULL", "-"][source % 4],
            yes_and_no: [["Y", "N"], ["Yes", "No"], ["1", "0"]][source % 3],
            spelling: source % 3,
            odia: source % 5 == 3,
            capitals: source.is_multiple_of(4),
            hectares: source % 4 == 1,
            lakh_grouping: source % 3 == 1,
        }
    }
}

pub struct SimulatedSource {
    pub profile: &'static Profile,
    pub style: Style,
    /// Each column's header, and its field's position in the catalogue.
    pub columns: Vec<(String, usize)>,
}

pub fn all(fields: &[NamedField]) -> Vec<SimulatedSource> {
    let source = |(index, profile)| SimulatedSource {
        profile,
        style: Style::of(index),
        columns: Vec::new(),
    };
    let mut sources: Vec<SimulatedSource> = PROFILES.iter().enumerate().map(source).collect();
    for (field, named) in fields.iter().enumerate() {
        let mut able: Vec<usize> = (0..sources.len())
            .filter(|source| can_hold(PROFILES[*source].rows, named.field.per))
            .collect();
        able.sort_by_key(|source| {
            xxhash_rust::xxh3::xxh3_64_with_seed(named.name.as_bytes(), *source as u64)
        });
        let holders = WIDELY_HELD
            .iter()
            .find(|(name, _)| *name == named.name)
            .map_or(3 + field % 3, |(_, count)| *count);
        for source in able.into_iter().take(holders) {
            let headers = &named.field.headers;
            let header = headers
                .get(source % (headers.len() + 1))
                .cloned()
                .unwrap_or_else(|| named.name.to_uppercase());
            sources[source].columns.push((header, field));
        }
    }
    sources
}

fn can_hold(rows: Per, per: Per) -> bool {
    match per {
        Per::Farmer => true,
        Per::Plot => rows != Per::Farmer,
        Per::Season => rows == Per::Season,
    }
}

impl SimulatedSource {
    pub fn name(&self) -> &'static str {
        self.profile.name
    }

    /// The headers before the mapped columns.
    pub fn key_headers(&self) -> &'static [&'static str] {
        const HEADERS: [&str; 8] = [
            "Reg No",
            "KO ID",
            "Updated On",
            "Mouza",
            "Khata No",
            "Plot No",
            "Season",
            "Crop Year",
        ];
        match self.profile.rows {
            Per::Farmer => &HEADERS[..3],
            Per::Plot => &HEADERS[..6],
            Per::Season => &HEADERS,
        }
    }

    pub fn definition(&self, fields: &[NamedField]) -> Source {
        let key = |position: usize| {
            self.key_headers()
                .get(position)
                .map(|header| header.to_string())
        };
        let plot = || {
            Some(PlotColumns {
                village: key(3)?,
                khata: key(4)?,
                number: key(5)?,
                season: key(6),
                year: key(7),
                within: Vec::new(),
            })
        };
        let column = |(header, field): &(String, usize)| {
            let named = &fields[*field];
            let in_hectares = self.style.hectares && named.field.unit.as_deref() == Some("acre");
            let unit = in_hectares.then(|| "hectare".into());
            (
                header.clone(),
                Column {
                    field: named.name.clone(),
                    unit,
                    ..Column::default()
                },
            )
        };
        Source {
            record_id: key(0).unwrap_or_default(),
            farmer_id: key(1),
            observed_at: key(2),
            plot: plot(),
            columns: self.columns.iter().map(column).collect(),
        }
    }
}
