//! The bounded sample of farmers that a run fits its model to.

use std::collections::BTreeMap;

use rayon::prelude::*;
use sqlx::PgConnection;

use crate::error::Result;
use crate::farmers::{Address, Dossier};
use crate::records::{self, Record};
use crate::snapshot::Snapshot;
use crate::surveys::{self, Finding};
use crate::truth::{Answer, Claim, Evidence, Point, sampling_share};
use crate::values::{Field, Value};

const FARMERS_PER_TASK: usize = 500;

/// The sample as it is stored.
pub struct Drawn {
    records: Vec<Record>,
    findings: Vec<Finding>,
    surveyed_records: Vec<Record>,
}

/// Whether a farmer is drawn depends only on their id and on the sizes of their sources.
pub async fn draw(connection: &mut PgConnection, snapshot: &Snapshot) -> Result<Drawn> {
    let sizes: Vec<i64> = sqlx::query_scalar("SELECT records FROM sources ORDER BY id")
        .fetch_all(&mut *connection)
        .await?;
    let cutoff = |records: i64| (sampling_share(records as u64) * f64::from(u32::MAX)) as i64;
    let query = sqlx::query_scalar(
        "SELECT DISTINCT farmer FROM records
         WHERE hashtextextended(farmer, 0) & 4294967295 <= ($1::bigint[])[source + 1]",
    );
    let cutoffs: Vec<i64> = sizes.into_iter().map(cutoff).collect();
    let farmers: Vec<String> = query
        .persistent(false)
        .bind(cutoffs)
        .fetch_all(&mut *connection)
        .await?;

    let findings = surveys::findings(connection, &snapshot.catalogue).await?;
    let mut surveyed: Vec<String> = findings
        .iter()
        .map(|finding| finding.farmer.clone())
        .collect();
    surveyed.dedup();
    Ok(Drawn {
        records: records::of_farmers(&mut *connection, &farmers).await?,
        surveyed_records: records::of_farmers(connection, &surveyed).await?,
        findings,
    })
}

/// The claims of many points, end to end.
#[derive(Clone, Default)]
struct Points<'a> {
    claims: Vec<Claim<'a>>,
    sizes: Vec<u32>,
    /// Corrected values, by the position of their point.
    known: BTreeMap<usize, Value>,
}

impl<'a> Points<'a> {
    fn push(&mut self, claims: &[Claim<'a>]) {
        self.claims.extend_from_slice(claims);
        self.sizes.push(claims.len() as u32);
    }

    fn each(&self, field: &Field, mut visit: impl FnMut(&Point)) {
        let (mut start, mut scratch) = (0, Vec::new());
        for (position, size) in self.sizes.iter().enumerate() {
            scratch.clear();
            scratch.extend_from_slice(&self.claims[start..][..*size as usize]);
            let mut point = Point::new(field, &mut scratch);
            point.known = self.known.get(&position);
            visit(&point);
            start += *size as usize;
        }
    }
}

pub struct Sample<'a> {
    snapshot: &'a Snapshot,
    /// In batches, each by field.
    points: Vec<Vec<Points<'a>>>,
    /// By field.
    answered: BTreeMap<usize, (Points<'a>, Vec<&'a Answer>)>,
}

impl<'a> Sample<'a> {
    /// The snapshot must have an untrained model, so that its sources are numbered in order of name.
    pub fn new(snapshot: &'a Snapshot, drawn: &'a Drawn) -> Self {
        let farmers: Vec<&[Record]> = records::by_farmer(&drawn.records).collect();
        let read_batch = |farmers: &[&'a [Record]]| {
            let mut by_field = vec![Points::default(); snapshot.catalogue.fields.len()];
            for records in farmers {
                let mut dossier = Dossier::new(snapshot, records);
                for group in dossier.groups().filter(|group| !group.claims.is_empty()) {
                    let field = usize::from(group.address.field);
                    let points = &mut by_field[field];
                    let known = group
                        .ruled
                        .and_then(|ruled| ruled.lesson(snapshot, group.claims));
                    points
                        .known
                        .extend(known.map(|truth| (points.sizes.len(), truth.clone())));
                    points.push(group.claims);
                }
            }
            by_field
        };
        let points = farmers
            .par_chunks(FARMERS_PER_TASK)
            .map(read_batch)
            .collect();

        let mut answered = BTreeMap::<usize, (Points, Vec<&Answer>)>::new();
        for findings in drawn.findings.chunk_by(|a, b| a.farmer == b.farmer) {
            let Some(records) = records::belonging_to(&drawn.surveyed_records, &findings[0].farmer)
            else {
                continue;
            };
            let dossier = Dossier::new(snapshot, records);
            for finding in findings {
                let claims = dossier.claims_at(Address::of_farmer(finding.field));
                // A claim made after the call may be about a later truth.
                if !claims.is_empty()
                    && claims
                        .iter()
                        .all(|claim| claim.observed <= Some(finding.answered_on))
                {
                    let (points, answers) = answered.entry(finding.field).or_default();
                    points.push(claims);
                    answers.push(&finding.answer);
                }
            }
        }
        Self {
            snapshot,
            points,
            answered,
        }
    }

    fn field(&self, field: usize) -> &Field {
        &self.snapshot.catalogue.fields[field].field
    }
}

impl Evidence for Sample<'_> {
    fn sources(&self) -> Vec<String> {
        self.snapshot.source_names().to_vec()
    }

    fn fields(&self) -> Vec<(&str, &Field)> {
        self.snapshot
            .catalogue
            .fields
            .iter()
            .map(|named| (named.name.as_str(), &named.field))
            .collect()
    }

    fn each_point(&self, field: usize, visit: &mut dyn FnMut(&Point)) {
        self.points
            .iter()
            .for_each(|batch| batch[field].each(self.field(field), &mut *visit));
    }

    fn each_answer(&self, field: usize, visit: &mut dyn FnMut(&Point, &Answer)) {
        if let Some((points, answers)) = self.answered.get(&field) {
            let mut answers = answers.iter();
            points.each(self.field(field), |point| {
                answers
                    .next()
                    .into_iter()
                    .for_each(|answer| visit(point, answer))
            });
        }
    }
}
