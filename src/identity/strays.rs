//! Takes back automatic links that have turned out wrong, now that more is known.

use std::collections::{BTreeMap, HashSet};

use sqlx::PgConnection;

use super::model;
use super::moves::Move;
use super::neighbourhood::{Member, Neighbourhood};
use super::splits::{new_farmer_id, set_anchor};
use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::linkage::Scorer;
use crate::records::{self, Record};

/// Well under what a link needs, so that records do not come and go from month to month.
const LEAST_TO_STAY: f64 = 0.5;

/// Links the records afresh, and anchors each part that no longer fits its farmer under a new id.
/// `records` stay in order of the farmers who will hold them, once the moves are made.
pub async fn detach_strays(
    connection: &mut PgConnection,
    catalogue: &Catalogue,
    records: &mut [Record],
) -> Result<Vec<Move>> {
    let loose = automatically_linked(connection, records).await?;
    let doubted: Vec<usize> = (0..records.len())
        .filter(|index| loose.contains(&records[*index].farmer))
        .collect();
    if doubted.is_empty() {
        return Ok(Vec::new());
    }
    let alone = |index: &usize| {
        Member::alone(
            records[*index].farmer.clone(),
            catalogue.identity(&records[*index]),
        )
    };
    let mut all = Neighbourhood::of(catalogue, doubted.iter().map(alone).collect());
    all.people.clean(|_| false);
    let model = model::stored_or_learned(connection, catalogue, &all.people).await?;

    let is_named = |member: &usize| records[doubted[*member]].names_farmer;
    let mut parts = BTreeMap::<&str, BTreeMap<usize, Vec<usize>>>::new();
    for (person, members) in all.link(&model).people.into_iter().enumerate() {
        for member in members {
            parts
                .entry(&all.members[member].farmer)
                .or_default()
                .entry(person)
                .or_default()
                .push(member);
        }
    }
    let (scorer, mut strays) = (Scorer::new(&model, &all.people), Vec::new());
    for parts in parts.values() {
        let core = parts
            .values()
            .max_by_key(|part| (part.iter().any(is_named), part.len()))
            .map_or(&[][..], Vec::as_slice);
        let is_stray = |part: &&Vec<usize>| {
            *part != core
                && !part.iter().any(is_named)
                && all.verdict(&scorer, part, core).probability < LEAST_TO_STAY
        };
        strays.extend(parts.values().filter(is_stray));
    }

    let mut moves = Vec::new();
    for part in strays {
        let farmer = new_farmer_id();
        let moving: Vec<&Record> = part
            .iter()
            .map(|member| &records[doubted[*member]])
            .collect();
        set_anchor(connection, &moving, &farmer).await?;
        moves.push(Move::new(&moving[0].farmer, &farmer));
        part.iter()
            .for_each(|member| records[doubted[*member]].farmer.clone_from(&farmer));
    }
    records.sort_by(|a, b| a.farmer.cmp(&b.farmer));
    Ok(moves)
}

/// The farmers who have automatic links, and whose links no reviewer has had a say in.
async fn automatically_linked(
    connection: &mut PgConnection,
    records: &[Record],
) -> Result<HashSet<String>> {
    let linked = records::by_farmer(records)
        .filter(|records| records.iter().any(|record| !record.names_farmer));
    let query = sqlx::query_scalar(
        "SELECT candidate FROM unnest($1::text[]) AS candidate
         WHERE NOT EXISTS (SELECT FROM vouched_for WHERE farmer = candidate AND by_reviewer)",
    );
    let farmers: Vec<&str> = linked.map(|records| records[0].farmer.as_str()).collect();
    Ok(query
        .bind(farmers)
        .fetch_all(connection)
        .await?
        .into_iter()
        .collect())
}
