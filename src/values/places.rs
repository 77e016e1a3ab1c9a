//! The directory of districts, blocks, gram panchayats and villages.

use std::ops::RangeInclusive;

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

/// A place as it was before it was renamed or moved.
pub struct FormerPlace {
    pub place: Place,
    /// The last load that arrived while it was so.
    pub until_load: i32,
}

/// What a place was called, and where it lay, while some loads arrived.
#[derive(Debug)]
struct Period {
    loads: RangeInclusive<i32>,
    names: Vec<CompactString>,
    parent: Option<usize>,
}

/// The state of the directory in which a name is looked up.
#[derive(Clone, Copy)]
enum When {
    AtLoad(i32),
    Ever,
}

const NOW: When = When::AtLoad(i32::MAX);

#[derive(Debug, Default)]
pub struct Places {
    places: Vec<Place>,
    paths: Vec<String>,
    periods: Vec<Vec<Period>>,
    by_code: HashMap<CompactString, usize>,
    /// Former names too.
    by_name: HashMap<CompactString, Vec<usize>>,
    /// Villages only.
    by_sound: HashMap<CompactString, Vec<usize>>,
}

impl Places {
    /// Takes each place with the last load before it was added, and the former places, oldest first.
    /// Every parent must be of a higher level than its child.
    pub fn new(mut places: Vec<(Place, i32)>, former: &[FormerPlace]) -> Self {
        places.sort_by(|(a, _), (b, _)| (a.level, &a.code).cmp(&(b.level, &b.code)));
        let mut history = HashMap::<&str, Vec<&FormerPlace>>::default();
        for earlier in former {
            history
                .entry(&earlier.place.code)
                .or_default()
                .push(earlier);
        }
        let mut directory = Self::default();
        for (index, (place, mut after_load)) in places.into_iter().enumerate() {
            let parent_path = place
                .parent
                .as_ref()
                .and_then(|parent| directory.path(parent));
            let path = format!("{}{}/", parent_path.unwrap_or_default(), place.code);
            directory.paths.push(path);
            directory.periods.push(Vec::new());
            directory.by_code.insert(place.code.as_str().into(), index);
            for earlier in history.get(place.code.as_str()).into_iter().flatten() {
                directory.add_period(index, &earlier.place, after_load + 1..=earlier.until_load);
                after_load = earlier.until_load;
            }
            directory.add_period(index, &place, after_load + 1..=i32::MAX);
            directory.places.push(place);
        }
        directory
    }

    fn add_period(&mut self, index: usize, place: &Place, loads: RangeInclusive<i32>) {
        let names = || std::iter::once(&place.name).chain(&place.local_name);
        let file = |namesakes: &mut Vec<usize>| {
            if namesakes.last() != Some(&index) {
                namesakes.push(index);
            }
        };
        for name in names() {
            file(self.by_name.entry(header_key(name)).or_default());
            if place.level == Level::Village {
                file(self.by_sound.entry(sound_of(name)).or_default());
            }
        }
        let parent = place.parent.as_deref();
        self.periods[index].push(Period {
            loads,
            names: names().map(|name| header_key(name)).collect(),
            parent: parent.and_then(|code| self.by_code.get(code).copied()),
        });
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
    ///
    /// A stored cell keeps the meaning that it had when its `load` arrived, whatever has been renamed, moved
    /// or added since. Failing that, a name is looked up in today's directory, and then among former names.
    pub fn resolve(
        &self,
        tidied: &str,
        level: Option<Level>,
        within: &[&str],
        load: Option<i32>,
    ) -> Result<&Place, Unreadable> {
        let fits = |index: &usize| level.is_none_or(|level| self.places[*index].level == level);
        if let Some(index) = self.by_code.get(unwrap_code(tidied)).copied().filter(fits) {
            return Ok(&self.places[index]);
        }
        let name = header_key(tidied);
        let namesakes = self.by_name.get(&name).ok_or(Unreadable::UnknownPlace)?;
        let mut fault = Unreadable::UnknownPlace;
        for when in load.map(When::AtLoad).into_iter().chain([NOW, When::Ever]) {
            let is_meant = |index: &usize| {
                let is_around = |outer: &&str| self.lies_in(*index, &tidy(outer), when);
                self.is_called(*index, &name, when) && within.iter().all(is_around)
            };
            let mut found = namesakes.iter().copied().filter(fits).filter(is_meant);
            match (found.next(), found.next()) {
                (Some(index), None) => return Ok(&self.places[index]),
                (Some(_), Some(_)) => fault = Unreadable::AmbiguousPlace,
                (None, _) => {}
            }
        }
        Err(fault)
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

    fn periods_of(&self, index: usize, when: When) -> impl Iterator<Item = &Period> {
        self.periods[index].iter().filter(move |period| match when {
            When::AtLoad(load) => period.loads.contains(&load),
            When::Ever => true,
        })
    }

    fn is_called(&self, index: usize, name: &CompactString, when: When) -> bool {
        self.periods_of(index, when)
            .any(|period| period.names.contains(name))
    }

    fn lies_in(&self, index: usize, outer: &str, when: When) -> bool {
        is_placeholder(outer) || self.is_under(index, unwrap_code(outer), &header_key(outer), when)
    }

    fn is_under(&self, index: usize, code: &str, name: &CompactString, when: When) -> bool {
        let mut parents = self
            .periods_of(index, when)
            .filter_map(|period| period.parent);
        parents.any(|parent| {
            self.places[parent].code == code
                || self.is_called(parent, name, when)
                || self.is_under(parent, code, name, when)
        })
    }
}

/// Place names gain and lose their inherent vowels and spaces between the scripts.
fn sound_of(name: &str) -> CompactString {
    let mut sound = fold_name(&tidy(name));
    sound.retain(|letter| !matches!(letter, ' ' | 'a'));
    sound
}
