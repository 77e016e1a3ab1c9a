//! The directory of districts, blocks, gram panchayats and villages.

use compact_str::CompactString;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::name::fold_name;
use super::text::{header_key, is_placeholder, tidy, unwrap_code};
use super::unreadable::Unreadable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    District,
    Block,
    GramPanchayat,
    Village,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Place {
    pub code: String,
    pub level: Level,
    pub name: String,
    /// The name in Odia, or another spelling.
    pub local_name: Option<String>,
    /// The code of the place that holds this one.
    pub parent: Option<String>,
}

#[derive(Debug, Default)]
pub struct Places {
    places: Vec<Place>,
    paths: Vec<String>,
    by_code: HashMap<CompactString, usize>,
    by_name: HashMap<CompactString, Vec<usize>>,
    /// Villages only.
    by_sound: HashMap<CompactString, Vec<usize>>,
}

impl Places {
    /// Every parent must be of a higher level than its child.
    pub fn new(mut places: Vec<Place>) -> Self {
        places.sort_by(|a, b| (a.level, &a.code).cmp(&(b.level, &b.code)));
        let mut directory = Self::default();
        for (index, place) in places.iter().enumerate() {
            let parent_path = place
                .parent
                .as_ref()
                .and_then(|parent| directory.path(parent));
            let path = format!("{}{}/", parent_path.unwrap_or_default(), place.code);
            directory.paths.push(path);
            directory.by_code.insert(place.code.as_str().into(), index);
            for name in std::iter::once(&place.name).chain(&place.local_name) {
                if place.level == Level::Village {
                    directory
                        .by_sound
                        .entry(sound_of(name))
                        .or_default()
                        .push(index);
                }
                let namesakes = directory.by_name.entry(header_key(name)).or_default();
                if namesakes.last() != Some(&index) {
                    namesakes.push(index);
                }
            }
        }
        Self {
            places,
            ..directory
        }
    }

    /// From the highest level down, and by code within a level.
    pub fn all(&self) -> &[Place] {
        &self.places
    }

    pub fn get(&self, code: &str) -> Option<&Place> {
        self.by_code.get(code).map(|index| &self.places[*index])
    }

    pub fn is_village(&self, code: &str) -> bool {
        self.get(code)
            .is_some_and(|place| place.level == Level::Village)
    }

    /// The codes from the district down, as `344/3276/`. A place's path starts with its parent's.
    pub fn path(&self, code: &str) -> Option<&str> {
        self.by_code
            .get(code)
            .map(|index| self.paths[*index].as_str())
    }

    /// The place of this level that holds the one with this code.
    pub fn around(&self, code: &str, level: Level) -> Option<&Place> {
        let above = self
            .path(code)?
            .split('/')
            .filter_map(|code| self.by_code.get(code));
        above
            .map(|index| &self.places[*index])
            .find(|place| place.level == level)
    }

    /// Finds a place by code, or by name inside the places that the cells `within` name.
    pub fn resolve(
        &self,
        tidied: &str,
        level: Option<Level>,
        within: &[&str],
    ) -> Result<&Place, Unreadable> {
        let fits = |index: &usize| level.is_none_or(|level| self.places[*index].level == level);
        if let Some(index) = self.by_code.get(unwrap_code(tidied)).copied().filter(fits) {
            return Ok(&self.places[index]);
        }
        let namesakes = self
            .by_name
            .get(&header_key(tidied))
            .into_iter()
            .flatten()
            .copied();
        let mut found = namesakes.filter(fits).filter(|index| {
            within
                .iter()
                .all(|parent| self.lies_in(*index, &tidy(parent)))
        });
        match (found.next(), found.next()) {
            (Some(index), None) => Ok(&self.places[index]),
            (Some(_), Some(_)) => Err(Unreadable::AmbiguousPlace),
            (None, _) => Err(Unreadable::UnknownPlace),
        }
    }

    /// The paths of the village with this code, or of those whose names sound like this in either script.
    pub fn villages_like(&self, written: &str) -> Vec<&str> {
        let coded = self
            .by_code
            .get(unwrap_code(&tidy(written)))
            .filter(|index| self.places[**index].level == Level::Village);
        let named = self.by_sound.get(&sound_of(written)).into_iter().flatten();
        coded
            .into_iter()
            .chain(named)
            .map(|index| self.paths[*index].as_str())
            .collect()
    }

    fn lies_in(&self, index: usize, parent: &str) -> bool {
        if is_placeholder(parent) {
            return true;
        }
        let namesakes = self.by_name.get(&header_key(parent)).into_iter().flatten();
        namesakes
            .chain(self.by_code.get(unwrap_code(parent)))
            .any(|outer| *outer != index && self.paths[index].starts_with(&self.paths[*outer]))
    }
}

/// Place names gain and lose their inherent vowels and spaces between the scripts.
fn sound_of(name: &str) -> CompactString {
    let mut sound = fold_name(&tidy(name));
    sound.retain(|letter| !matches!(letter, ' ' | 'a'));
    sound
}
