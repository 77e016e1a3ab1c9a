//! The reference model. It stores no holders: it replays the loads that stand, and follows the merges that stand.

use std::collections::{BTreeMap, BTreeSet};

use super::acts::{Act, Export, Key, Outcome, Row};

/// What callers can see.
#[derive(Debug, Default, PartialEq)]
pub struct Served {
    pub holders: BTreeMap<Key, String>,
    pub shared: BTreeSet<String>,
    /// The correction in force for each farmer, and the farmer of each that waits.
    pub corrected: BTreeMap<String, i64>,
    pub pending: BTreeMap<i64, String>,
}

#[derive(Clone)]
struct Version {
    row: Row,
    /// The day of the export that brought it, or that retired it.
    exported: Option<u32>,
    is_retired: bool,
}

#[derive(Clone, PartialEq)]
struct Merge {
    survivor: String,
    absorbed: String,
    /// Both farmers' records, just before.
    had: BTreeMap<String, BTreeSet<Key>>,
    stands: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum ConsentState {
    Live,
    SuspendedBy(i64),
    Ended,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Applied,
    Pending,
    Lapsed,
}

#[derive(Clone, PartialEq)]
struct Correction {
    made_for: String,
    status: Status,
    basis: BTreeSet<Key>,
    /// By the load that unsettled it: its id and status before, and its status after.
    unsettled: BTreeMap<i64, (String, Status, Status)>,
}

/// A record that has passed from one farmer to another.
struct Move {
    giver: String,
    taker: String,
    is_other_person: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Model {
    loads: Vec<(i64, Export)>,
    merges: BTreeMap<i64, Merge>,
    /// By record, and the farmer id that its source gave.
    splits: BTreeMap<(Key, Option<&'static str>), String>,
    links: BTreeMap<Key, String>,
    /// Those whom only a person may merge.
    vouched_for: BTreeSet<String>,
    consents: BTreeMap<i64, (String, ConsentState)>,
    corrections: BTreeMap<i64, Correction>,
}

impl Model {
    pub fn load_ids(&self) -> impl DoubleEndedIterator<Item = i64> {
        self.loads.iter().map(|(id, _)| *id)
    }

    pub fn merge_ids(&self) -> impl Iterator<Item = i64> {
        let standing = self.merges.iter().filter(|(_, merge)| merge.stands);
        standing.map(|(id, _)| *id)
    }

    pub fn consent_ids(&self) -> impl Iterator<Item = i64> {
        self.consents.keys().copied()
    }

    fn versions(&self) -> BTreeMap<Key, Version> {
        let mut versions = BTreeMap::<Key, Version>::new();
        let is_before = |a: Option<u32>, b: Option<u32>| a.zip(b).is_some_and(|(a, b)| a < b);
        for (_, export) in &self.loads {
            let exported = export.day();
            for row in &export.rows {
                let is_passed_over = |known: &Version| match (row.day, known.row.day) {
                    _ if known.is_retired => is_before(exported, known.exported),
                    _ if known.row == *row => true,
                    (Some(own), Some(theirs)) => own < theirs,
                    (_, theirs) => is_before(exported, theirs.or(known.exported)),
                };
                let key = (export.source, row.record);
                if !versions.get(&key).is_some_and(is_passed_over) {
                    let version = Version {
                        row: row.clone(),
                        exported,
                        is_retired: false,
                    };
                    versions.insert(key, version);
                }
            }
            for ((source, record), known) in &mut versions {
                let is_left_out = export.is_snapshot
                    && *source == export.source
                    && export.rows.iter().all(|row| row.record != *record);
                let is_newer = is_before(exported, known.row.day.or(known.exported));
                if is_left_out && !is_newer && !known.is_retired {
                    known.is_retired = true;
                    known.exported = exported;
                }
            }
        }
        versions
    }

    fn current_farmer(&self, id: &str) -> String {
        let mut merges = self.merges.values();
        match merges.find(|merge| merge.stands && merge.absorbed == id) {
            Some(merge) => self.current_farmer(&merge.survivor),
            None => id.into(),
        }
    }

    fn holder(&self, key: Key, version: &Version) -> String {
        let given = version.row.farmer;
        let anchor = match (self.splits.get(&(key, given)), given) {
            (Some(split), _) => split,
            (None, Some(given)) => given,
            (None, None) => &self.links[&key],
        };
        self.current_farmer(anchor)
    }

    pub fn holders(&self) -> BTreeMap<Key, String> {
        let versions = self.versions().into_iter();
        versions
            .filter(|(_, version)| !version.is_retired)
            .map(|(key, version)| (key, self.holder(key, &version)))
            .collect()
    }

    fn records_of(&self, farmer: &str) -> BTreeSet<Key> {
        let held = self.holders().into_iter();
        held.filter(|(_, holder)| holder == farmer)
            .map(|(key, _)| key)
            .collect()
    }

    /// Retired records count.
    fn holders_of(&self, basis: &BTreeSet<Key>) -> BTreeSet<String> {
        let versions = self.versions();
        let holder = |key: &Key| Some(self.holder(*key, versions.get(key)?));
        basis.iter().filter_map(holder).collect()
    }

    pub fn served(&self) -> Served {
        let mut served = Served {
            holders: self.holders(),
            ..Served::default()
        };
        let farmers: BTreeSet<String> = served.holders.values().cloned().collect();
        for (farmer, state) in self.consents.values() {
            if *state == ConsentState::Live && farmers.contains(farmer) {
                served.shared.insert(farmer.clone());
            }
        }
        for (id, correction) in &self.corrections {
            let farmer = self.current_farmer(&correction.made_for);
            match correction.status {
                Status::Applied if farmers.contains(&farmer) => {
                    served.corrected.insert(farmer, *id);
                }
                Status::Pending => _ = served.pending.insert(*id, farmer),
                _ => {}
            }
        }
        served
    }

    /// `None` if the act cannot have had this outcome now.
    pub fn after(&self, act: &Act, outcome: &Outcome, is_contended: bool) -> Option<Self> {
        if !outcome.is_done {
            let is_fair = !self.must_allow(act) || is_contended && outcome.was_overtaken;
            return is_fair.then(|| self.clone());
        }
        let mut next = self.clone();
        match act {
            Act::Load(export) => next.load(self, export, outcome),
            // Even one that could have been refused must leave things as if the load had never been.
            Act::RollBack(load) => next.roll_back(self, *load),
            _ if !self.must_allow(act) => return None,
            Act::Merge { survivor, absorbed } => {
                next.merge(outcome.id, survivor, absorbed);
                next.vouched_for.insert(survivor.clone());
            }
            Act::Undo(merge) => next.undo(self, *merge),
            Act::Split { farmer, record } => {
                let given = self.versions()[record].row.farmer;
                let new_farmer = &outcome.new_farmer;
                next.splits.insert((*record, given), new_farmer.clone());
                next.vouched_for
                    .extend([farmer.clone(), new_farmer.clone()]);
                next.settle(self, &self.moves_to(&next), None);
            }
            Act::Consent(farmer) => next.consent(outcome.id, farmer),
            Act::Withdraw(consent) => next.consents.get_mut(consent)?.1 = ConsentState::Ended,
            Act::Correct(farmer) => {
                let correction = Correction {
                    made_for: farmer.clone(),
                    status: Status::Applied,
                    basis: self.records_of(farmer),
                    unsettled: BTreeMap::new(),
                };
                next.corrections.insert(outcome.id, correction);
            }
            Act::Pass => next.pass(self, outcome)?,
        }
        Some(next)
    }

    fn must_allow(&self, act: &Act) -> bool {
        let exists = |farmer: &str| !self.records_of(farmer).is_empty();
        match act {
            Act::RollBack(load) => !self.is_overlapped(*load),
            Act::Merge { survivor, absorbed } => exists(survivor) && exists(absorbed),
            Act::Split { farmer, record } => {
                let held = self.records_of(farmer);
                held.contains(record) && held.len() > 1
            }
            Act::Consent(farmer) => exists(farmer),
            Act::Correct(farmer) => {
                exists(farmer) && !self.served().pending.values().any(|other| other == farmer)
            }
            Act::Load(_) | Act::Undo(_) | Act::Withdraw(_) | Act::Pass => true,
        }
    }

    /// Whether a later load of the same source speaks of any of the same records.
    fn is_overlapped(&self, load: i64) -> bool {
        let mut since = self.loads.iter().skip_while(|(id, _)| *id != load);
        let Some((_, own)) = since.next() else {
            return false;
        };
        let is_own = |row: &Row| own.rows.iter().any(|other| other.record == row.record);
        since.any(|(_, later)| {
            later.source == own.source
                && (own.is_snapshot || later.is_snapshot || later.rows.iter().any(is_own))
        })
    }

    fn moves_to(&self, next: &Self) -> Vec<Move> {
        let before = self.versions();
        let moved = |(key, version): (Key, Version)| {
            let earlier = before.get(&key).filter(|_| !version.is_retired)?;
            Some(Move {
                giver: self.holder(key, earlier),
                taker: next.holder(key, &version),
                is_other_person: earlier.row.person != version.row.person,
            })
        };
        let moves = next.versions().into_iter().filter_map(moved);
        moves.filter(|moved| moved.giver != moved.taker).collect()
    }

    fn load(&mut self, before: &Self, export: &Export, outcome: &Outcome) {
        let known = self.versions();
        let new_links = outcome.links.clone().into_iter();
        self.links
            .extend(new_links.filter(|(key, _)| !known.contains_key(key)));
        self.loads.push((outcome.id, export.clone()));
        self.settle(before, &before.moves_to(self), Some(outcome.id));
    }

    fn roll_back(&mut self, before: &Self, load: i64) {
        self.loads.retain(|(id, _)| *id != load);
        let now = self.clone();
        for correction in self.corrections.values_mut() {
            if let Some((made_for, status, left_as)) = correction.unsettled.remove(&load)
                && correction.status == left_as
                && now.holders_of(&correction.basis) == [now.current_farmer(&made_for)].into()
            {
                correction.made_for = made_for;
                correction.status = status;
            }
        }
        self.settle(before, &before.moves_to(self), None);
        self.settle_erasures(before);
    }

    fn settle_erasures(&mut self, before: &Self) {
        let now = self.clone();
        let mut erased = before.holders();
        erased.retain(|key, _| !now.versions().contains_key(key));
        let has_lost_one = |farmer: &str| erased.values().any(|holder| holder == farmer);
        for (farmer, state) in self.consents.values_mut() {
            let is_gone = has_lost_one(farmer) && now.records_of(farmer).is_empty();
            if *state == ConsentState::Live && is_gone {
                *state = ConsentState::Ended;
            }
        }
        for correction in self.corrections.values_mut() {
            if correction.status == Status::Applied
                && has_lost_one(&now.current_farmer(&correction.made_for))
                && now.holders_of(&correction.basis).is_empty()
            {
                correction.status = Status::Pending;
            }
        }
    }

    fn merge(&mut self, id: i64, survivor: &str, absorbed: &str) {
        let had = [survivor, absorbed].map(|farmer| (farmer.into(), self.records_of(farmer)));
        let merge = Merge {
            survivor: survivor.into(),
            absorbed: absorbed.into(),
            had: had.into(),
            stands: true,
        };
        for (farmer, state) in self.consents.values_mut() {
            if *state == ConsentState::Live && merge.had.contains_key(farmer) {
                *state = ConsentState::SuspendedBy(id);
            }
        }
        self.merges.insert(id, merge);
    }

    fn undo(&mut self, before: &Self, id: i64) {
        let merge = &before.merges[&id];
        if !merge.stands {
            return;
        }
        self.merges.get_mut(&id).unwrap().stands = false;
        let parting = Move {
            giver: before.current_farmer(&merge.absorbed),
            taker: merge.absorbed.clone(),
            is_other_person: false,
        };
        let parted = [&parting.giver, &merge.survivor, &merge.absorbed];
        self.vouched_for.extend(parted.map(String::clone));
        self.settle(before, &[parting], None);
        let now = self.clone();
        for (farmer, state) in self.consents.values_mut() {
            if *state == ConsentState::SuspendedBy(id) {
                *state = match now.records_of(farmer) == merge.had[farmer] {
                    true => ConsentState::Live,
                    false => ConsentState::Ended,
                };
            }
        }
    }

    fn consent(&mut self, id: i64, farmer: &str) {
        let now = self.clone();
        for (other, state) in self.consents.values_mut() {
            if *state != ConsentState::Live && now.current_farmer(other) == farmer {
                *state = ConsentState::Ended;
            }
        }
        self.consents
            .insert(id, (farmer.into(), ConsentState::Live));
        self.vouched_for.insert(farmer.into());
    }

    /// `None` if the pass overruled a person.
    fn pass(&mut self, before: &Self, outcome: &Outcome) -> Option<()> {
        self.links.extend(outcome.links.clone());
        self.settle(before, &before.moves_to(self), None);
        for (id, survivor, absorbed) in &outcome.merges {
            if self.vouched_for.contains(survivor) || self.vouched_for.contains(absorbed) {
                return None;
            }
            self.merge(*id, survivor, absorbed);
        }
        Some(())
    }

    fn settle(&mut self, before: &Self, moves: &[Move], load: Option<i64>) {
        for (farmer, state) in self.consents.values_mut() {
            let is_involved = |moved: &Move| [&moved.giver, &moved.taker].contains(&&*farmer);
            if *state == ConsentState::Live && moves.iter().any(is_involved) {
                *state = ConsentState::Ended;
            }
        }
        let now = self.clone();
        for correction in self.corrections.values_mut() {
            let giver = before.current_farmer(&correction.made_for);
            let leaving = Vec::from_iter(moves.iter().filter(|moved| moved.giver == giver));
            let mut heirs = now.holders_of(&correction.basis);
            heirs.retain(|heir| *heir == giver || leaving.iter().any(|moved| moved.taker == *heir));
            let home = now.current_farmer(&correction.made_for);
            let is_at_home = heirs.iter().all(|heir| *heir == home);
            if leaving.is_empty() || is_at_home || correction.status == Status::Lapsed {
                continue;
            }
            let earlier = (correction.made_for.clone(), correction.status);
            if heirs.len() == 1 && leaving.iter().all(|moved| !moved.is_other_person) {
                correction.made_for = heirs.pop_first().unwrap();
                correction.status = Status::Pending;
            } else {
                correction.status = Status::Lapsed;
            }
            let entry = (earlier.0, earlier.1, correction.status);
            correction.unsettled.extend(load.map(|load| (load, entry)));
        }
    }
}
