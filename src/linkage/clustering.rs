//! Joins groups of records into people, the surest first.
//!
//! Two groups join only if they match as wholes, so one weak link cannot chain people together.

use std::ops::Range;

use foldhash::HashSet;
use rayon::prelude::*;

use super::blocking::candidate_pairs;
use super::weights::{Scorer, Sketch};

/// The probability from which groups join by themselves, and from which a person should look.
const SURE: f64 = 0.92;
const WORTH_A_LOOK: f64 = 0.3;
/// Two records less likely than this bring their groups to no one's attention.
const LEAST_PAIR_ODDS: f64 = 0.01;
/// A join can make another one possible.
const PASSES: usize = 4;
const MOST_RIVALS: usize = 8;

/// Records that are already known to be one person.
pub struct Group {
    pub records: Range<u32>,
    /// Whether it is to be matched. Groups that are not are only there to be matched against.
    pub is_open: bool,
    /// Two established groups never join by themselves; they become a doubt.
    pub is_established: bool,
}

/// Two people who may be one, each named by the lowest of its groups.
#[derive(Debug)]
pub struct Doubt(pub usize, pub usize);

pub struct Outcome {
    /// For each group, the lowest group of its person.
    pub people: Vec<usize>,
    pub doubts: Vec<Doubt>,
}

/// `groups` cover the records in order. Each pair of groups in `apart` is known to be two people.
pub fn cluster(scorer: &Scorer, groups: &[Group], apart: &[(usize, usize)]) -> Outcome {
    let edges = edges(scorer, groups);
    let mut people = Clusters::new(scorer, groups, apart, &edges);
    let mut unsettled = edges;
    for _ in 0..PASSES {
        let joins = people.joins;
        let mut tried = HashSet::default();
        unsettled.retain(|(a, b)| {
            let pair = people.roots(*a, *b);
            pair.0 != pair.1 && tried.insert(pair) && !people.join_if_sure(pair.0, pair.1)
        });
        if people.joins == joins {
            break;
        }
    }

    let mut doubtful: Vec<_> = unsettled
        .iter()
        .map(|(a, b)| people.roots(*a, *b))
        .filter(|(a, b)| a != b)
        .collect();
    doubtful.sort_unstable();
    doubtful.dedup();
    doubtful.retain(|(a, b)| {
        !people.are_apart(*a, *b) && people.odds(*a, *b) >= WORTH_A_LOOK / (1.0 - WORTH_A_LOOK)
    });
    Outcome {
        people: (0..groups.len()).map(|group| people.root(group)).collect(),
        doubts: doubtful.into_iter().map(|(a, b)| Doubt(a, b)).collect(),
    }
}

/// The pairs of groups that have similar records, the most similar first.
fn edges(scorer: &Scorer, groups: &[Group]) -> Vec<(usize, usize)> {
    let group_of: Vec<usize> = groups
        .iter()
        .enumerate()
        .flat_map(|(index, group)| group.records.clone().map(move |_| index))
        .collect();
    let is_open: Vec<bool> = group_of
        .iter()
        .map(|group| groups[*group].is_open)
        .collect();
    let weigh = |(a, b): (u32, u32)| {
        let pair = (group_of[a as usize], group_of[b as usize]);
        (pair.0 != pair.1)
            .then(|| (scorer.pair_odds(a, b), pair))
            .filter(|(odds, _)| *odds >= LEAST_PAIR_ODDS)
    };
    let mut weighed: Vec<_> = candidate_pairs(scorer.people, &is_open)
        .into_par_iter()
        .filter_map(weigh)
        .collect();
    weighed.par_sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut seen = HashSet::default();
    weighed
        .into_iter()
        .map(|(_, pair)| pair)
        .filter(|pair| seen.insert(*pair))
        .collect()
}

#[derive(Default)]
struct Person {
    sketch: Sketch,
    is_established: bool,
    /// Both by group.
    apart: Vec<usize>,
    neighbours: Vec<usize>,
}

struct Clusters<'a> {
    scorer: &'a Scorer<'a>,
    parents: Vec<usize>,
    /// Only those at roots are in use.
    people: Vec<Person>,
    joins: usize,
}

impl<'a> Clusters<'a> {
    fn new(
        scorer: &'a Scorer,
        groups: &[Group],
        apart: &[(usize, usize)],
        edges: &[(usize, usize)],
    ) -> Self {
        let mut people: Vec<Person> = groups.iter().map(|_| Person::default()).collect();
        for (a, b) in edges.iter().flat_map(|(a, b)| [(*a, *b), (*b, *a)]) {
            people[a].neighbours.push(b);
        }
        for (a, b) in apart.iter().flat_map(|(a, b)| [(*a, *b), (*b, *a)]) {
            people[a].apart.push(b);
        }
        for (person, group) in people
            .iter_mut()
            .zip(groups)
            .filter(|(person, _)| !person.neighbours.is_empty())
        {
            person.sketch = Sketch::of(scorer.people, group.records.clone());
            person.is_established = group.is_established;
        }
        Self {
            scorer,
            parents: (0..groups.len()).collect(),
            people,
            joins: 0,
        }
    }

    fn root(&self, mut group: usize) -> usize {
        while self.parents[group] != group {
            group = self.parents[group];
        }
        group
    }

    fn roots(&self, a: usize, b: usize) -> (usize, usize) {
        let (a, b) = (self.root(a), self.root(b));
        (a.min(b), a.max(b))
    }

    fn odds(&self, a: usize, b: usize) -> f64 {
        self.scorer
            .odds(&self.people[a].sketch, &self.people[b].sketch)
    }

    fn are_apart(&self, a: usize, b: usize) -> bool {
        self.people[a]
            .apart
            .iter()
            .any(|other| self.root(*other) == b)
    }

    fn cannot_join(&self, a: usize, b: usize) -> bool {
        self.are_apart(a, b)
            || self
                .scorer
                .aadhaar_differs(&self.people[a].sketch, &self.people[b].sketch)
    }

    /// `kept` is the lower of the two.
    fn join_if_sure(&mut self, kept: usize, joined: usize) -> bool {
        let is_sure = |rival_odds: f64, odds: f64| odds / (1.0 + rival_odds + odds) >= SURE;
        let odds = self.odds(kept, joined);
        if !is_sure(0.0, odds)
            || (self.people[kept].is_established && self.people[joined].is_established)
            || self.cannot_join(kept, joined)
        {
            return false;
        }
        if !is_sure(
            self.rival_odds(kept, joined, odds / 100.0)
                + self.rival_odds(joined, kept, odds / 100.0),
            odds,
        ) {
            return false;
        }
        let joined_person = std::mem::take(&mut self.people[joined]);
        let person = &mut self.people[kept];
        person.sketch.absorb(&joined_person.sketch);
        person.is_established |= joined_person.is_established;
        person.apart.extend(joined_person.apart);
        person.neighbours.extend(joined_person.neighbours);
        self.parents[joined] = kept;
        self.joins += 1;
        true
    }

    /// The odds that `person` is instead someone who is clearly not `suitor`, such as a namesake.
    fn rival_odds(&self, person: usize, suitor: usize, matters_from: f64) -> f64 {
        let mut rivals = Vec::new();
        let others = self.people[person]
            .neighbours
            .iter()
            .map(|other| self.root(*other));
        for other in others.filter(|other| ![person, suitor].contains(other)) {
            if !rivals.contains(&other) {
                rivals.push(other);
            }
            if rivals.len() == MOST_RIVALS {
                break;
            }
        }
        let is_rival = |other: &usize| {
            self.cannot_join(*other, suitor)
                || self
                    .scorer
                    .are_at_odds(&self.people[*other].sketch, &self.people[suitor].sketch)
        };
        // Only a rival with odds of its own can matter, and that is the cheaper thing to check.
        let serious = rivals
            .into_iter()
            .map(|rival| (rival, self.odds(person, rival)))
            .filter(|(_, odds)| *odds > matters_from);
        serious
            .filter(|(rival, _)| is_rival(rival) && !self.cannot_join(person, *rival))
            .map(|(_, odds)| odds)
            .fold(0.0, f64::max)
    }
}
