//! Some people to be matched, with every farmer who could be one of them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use sqlx::PgConnection;

use super::reviews::Suspicion;
use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::linkage::{self, Group, LinkModel, People, Scorer};
use crate::records::{self, Record, keys};
use crate::values::Value;

/// A key that more records have than this finds no neighbours. A large village has a few thousand.
const MOST_PER_PLACE: i32 = 30_000;
const MOST_PER_NUMBER: i32 = 100;
/// A farmer with more records than this is a placeholder id, and comparing them all would take very long.
pub const MOST_COMPARED: usize = 64;

/// One record's identifying values, by the catalogue's identifying fields.
pub type Identity = Vec<Option<Value>>;

/// A farmer, or a record that has none yet.
pub struct Member {
    pub farmer: String,
    pub identities: Vec<Identity>,
    /// For each record, the id that it stands under, if a merge has brought it from another.
    anchors: Vec<Option<String>>,
    pub is_open: bool,
    pub is_established: bool,
}

impl Member {
    /// One record, free to join anyone.
    pub fn alone(farmer: String, identity: Identity) -> Self {
        Self {
            farmer,
            identities: vec![identity],
            anchors: vec![None],
            is_open: true,
            is_established: false,
        }
    }

    /// `records` are in order of farmer.
    pub fn all_of(catalogue: &Catalogue, records: &[Record], is_open: bool) -> Vec<Self> {
        let member = |records: &&[Record]| Self {
            farmer: records[0].farmer.clone(),
            identities: records
                .iter()
                .take(MOST_COMPARED)
                .map(|record| catalogue.identity(record))
                .collect(),
            anchors: records.iter().map(|record| record.anchor.clone()).collect(),
            is_open,
            // Two ids that sources gave are never joined without a reviewer.
            is_established: records.iter().any(|record| record.names_farmer),
        };
        tokio::task::block_in_place(|| {
            records::by_farmer(records)
                .collect::<Vec<_>>()
                .par_iter()
                .map(member)
                .collect()
        })
    }
}

pub struct Neighbourhood {
    /// The neighbours come first. The members' identities have moved into `people`.
    pub members: Vec<Member>,
    pub people: People,
    groups: Vec<Group>,
    apart: Vec<(usize, usize)>,
}

/// Which members are one person, and which people may be.
pub struct Linked {
    /// Each person's members, lowest first.
    pub people: Vec<Vec<usize>>,
    /// Between people, each named by their lowest member.
    pub doubts: Vec<(usize, usize, linkage::Verdict)>,
}

impl Linked {
    /// The doubts, with each person under the id that `farmer_of` gives their lowest member.
    pub fn suspicions<'a>(&self, farmer_of: impl Fn(usize) -> &'a str) -> Vec<Suspicion> {
        self.doubts
            .iter()
            .map(|(a, b, verdict)| Suspicion::new(farmer_of(*a), farmer_of(*b), verdict.clone()))
            .collect()
    }
}

impl Neighbourhood {
    /// `keys` are those of the `open` members' records.
    pub async fn around(
        connection: &mut PgConnection,
        catalogue: &Catalogue,
        open: Vec<Member>,
        mut keys: Vec<i32>,
    ) -> Result<Self> {
        keys.sort_unstable();
        keys.dedup();
        let (mut neighbours, overused) = holders(connection, &keys).await?;
        let known: HashSet<&str> = open.iter().map(|member| member.farmer.as_str()).collect();
        neighbours.retain(|farmer| !known.contains(farmer.as_str()));
        let mut members = Member::all_of(
            catalogue,
            &records::with_keys(&mut *connection, &neighbours).await?,
            false,
        );
        members.extend(open);

        let mut neighbourhood = tokio::task::block_in_place(|| Self::of(catalogue, members));
        neighbourhood
            .people
            .clean(|value| !overused.is_empty() && overused.contains(&keys::of_value(value)));
        neighbourhood.apart = separations(connection, &neighbourhood.members).await?;
        Ok(neighbourhood)
    }

    pub fn of(catalogue: &Catalogue, mut members: Vec<Member>) -> Self {
        let (mut people, mut groups) = (People::new(catalogue.identifying_fields()), Vec::new());
        for member in &mut members {
            let start = people.len() as u32;
            member
                .identities
                .drain(..)
                .for_each(|identity| people.push(identity));
            groups.push(Group {
                records: start..people.len() as u32,
                is_open: member.is_open,
                is_established: member.is_established,
            });
        }
        Self {
            members,
            people,
            groups,
            apart: Vec::new(),
        }
    }

    /// Lets the open members join the neighbours, but no two neighbours join each other.
    pub fn establish_neighbours(&mut self) {
        self.groups
            .iter_mut()
            .for_each(|group| group.is_established |= !group.is_open);
    }

    pub fn size_of(&self, member: usize) -> usize {
        self.groups[member].records.len()
    }

    /// Of the ids that have been merged into `member`, the one whose records are most like `arrival`'s.
    /// If a merge is undone, the arrival then goes with that side.
    pub fn closest_anchor(&self, scorer: &Scorer, member: usize, arrival: usize) -> Option<String> {
        let anchors = &self.members[member].anchors;
        if anchors.iter().all(Option::is_none) {
            return None;
        }
        let arriving = self.groups[arrival].records.start;
        let likeness = |record: u32| scorer.pair_odds(record, arriving);
        let records = self.groups[member].records.clone().zip(anchors);
        let closest = records.max_by(|a, b| likeness(a.0).total_cmp(&likeness(b.0)));
        closest.and_then(|(_, anchor)| anchor.clone())
    }

    pub fn link(&self, model: &LinkModel) -> Linked {
        tokio::task::block_in_place(|| {
            let scorer = Scorer::new(model, &self.people);
            let outcome = linkage::cluster(&scorer, &self.groups, &self.apart);
            let mut people = BTreeMap::<usize, Vec<usize>>::new();
            (0..self.members.len()).for_each(|member| {
                people
                    .entry(outcome.people[member])
                    .or_default()
                    .push(member)
            });
            let doubts = outcome.doubts.iter().map(|doubt| {
                (
                    doubt.0,
                    doubt.1,
                    self.verdict(&scorer, &people[&doubt.0], &people[&doubt.1]),
                )
            });
            Linked {
                doubts: doubts.collect(),
                people: people.into_values().collect(),
            }
        })
    }

    pub fn verdict(&self, scorer: &Scorer, a: &[usize], b: &[usize]) -> linkage::Verdict {
        let records_of = |member: &usize| self.groups[*member].records.clone();
        scorer.verdict(a.iter().flat_map(records_of), b.iter().flat_map(records_of))
    }
}

/// The farmers who have any of these keys, and the keys that too many have.
async fn holders(
    connection: &mut PgConnection,
    keys: &[i32],
) -> Result<(Vec<String>, HashSet<i32>)> {
    if keys.len() > 100 {
        // Every look-up would otherwise read through all that the index has not yet filed.
        sqlx::query("SELECT gin_clean_pending_list('records_by_key')")
            .execute(&mut *connection)
            .await?;
    }
    let limits: Vec<i32> = keys
        .iter()
        .map(|key| {
            if keys::is_place(*key) {
                MOST_PER_PLACE
            } else {
                MOST_PER_NUMBER
            }
        })
        .collect();
    let found = records::farmers_by_key(connection, keys, &limits).await?;
    let overused = found
        .iter()
        .filter(|(_, farmers)| farmers.is_none())
        .map(|(key, _)| *key)
        .collect();
    let mut farmers: Vec<String> = found
        .into_iter()
        .filter_map(|(_, farmers)| farmers)
        .flatten()
        .collect();
    farmers.sort_unstable();
    farmers.dedup();
    Ok((farmers, overused))
}

async fn separations(
    connection: &mut PgConnection,
    members: &[Member],
) -> Result<Vec<(usize, usize)>> {
    let positions: HashMap<&str, usize> = members
        .iter()
        .map(|member| member.farmer.as_str())
        .zip(0..)
        .collect();
    let query = sqlx::query_as(
        "SELECT current_farmer(farmer), current_farmer(other) FROM separations
         WHERE farmer = ANY (ARRAY (SELECT farmer FROM redirects WHERE survivor = ANY($1)) || $1)",
    )
    .persistent(false);
    let pairs: Vec<(String, String)> = query
        .bind(positions.keys().copied().collect::<Vec<_>>())
        .fetch_all(connection)
        .await?;
    Ok(pairs
        .iter()
        .filter_map(|(a, b)| Some((*positions.get(a.as_str())?, *positions.get(b.as_str())?)))
        .filter(|(a, b)| a != b)
        .collect())
}
