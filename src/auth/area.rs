use super::roles::Role;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::values::{Level, Places};

const MAX_PLACES: usize = 1000;

/// A part of the state, as the paths of its places. No path starts with another.
#[derive(Clone, Debug, PartialEq)]
pub struct Area(Vec<String>);

impl Area {
    /// Only this holds the farmers whose village is unknown.
    pub fn everywhere() -> Self {
        Self(vec![String::new()])
    }

    pub fn of_codes(places: &Places, codes: &[String]) -> Self {
        Self::of_paths(codes.iter().filter_map(|code| places.path(code)))
    }

    pub fn of_districts(places: &Places, codes: &[String]) -> Result<Self> {
        let is_district = |code: &String| {
            places
                .get(code)
                .is_some_and(|place| place.level == Level::District)
        };
        match !codes.is_empty() && codes.iter().all(is_district) {
            true => Ok(Self::of_codes(places, codes)),
            false => Err(Error::invalid(
                "`districts` must hold the codes of districts; leave it out for all",
            )),
        }
    }

    pub fn of_paths<'a>(paths: impl Iterator<Item = &'a str>) -> Self {
        let mut paths: Vec<String> = paths.map(String::from).collect();
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer.as_str()));
        Self(paths)
    }

    pub fn is_everywhere(&self) -> bool {
        self.0.first().is_some_and(String::is_empty)
    }

    pub fn contains(&self, home: &str) -> bool {
        self.0.iter().any(|path| home.starts_with(path))
    }

    /// What this area shares with the place at `path`.
    pub fn within(&self, path: &str) -> Self {
        let inside = self
            .0
            .iter()
            .map(String::as_str)
            .filter(|own| own.starts_with(path));
        Self::of_paths(inside.chain(self.contains(path).then_some(path)))
    }

    /// In order.
    pub fn paths(&self) -> &[String] {
        &self.0
    }
}

impl std::fmt::Display for Area {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let codes: Vec<&str> = self
            .0
            .iter()
            .map(|path| path.rsplit('/').nth(1).unwrap_or("all places"))
            .collect();
        out.write_str(&codes.join(", "))
    }
}

/// A key's or an account's role and places, for the audit log.
pub(super) fn describe_scope(role: Role, places: Option<&[String]>) -> String {
    match places {
        Some(codes) => format!("{role} in {}", codes.join(", ")),
        None => role.to_string(),
    }
}

/// Checks the places that a key or an account is to be limited to.
pub(super) fn check_scope(
    catalogue: &Catalogue,
    role: Role,
    places: Option<&[String]>,
) -> Result<()> {
    let Some(places) = places else {
        return Ok(());
    };
    if !matches!(
        role,
        Role::Portal | Role::Operator | Role::ExtensionWorker | Role::Officer
    ) {
        return Err(Error::invalid(
            "only a portal, operator, extension worker or officer can be limited to `places`",
        ));
    }
    if !(1..=MAX_PLACES).contains(&places.len()) {
        return Err(Error::invalid(format!(
            "`places` must hold from 1 to {MAX_PLACES} codes; leave it out for all"
        )));
    }
    places
        .iter()
        .try_for_each(|code| catalogue.known_place(code).map(drop))
}
