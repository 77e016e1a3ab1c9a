//! The demo's calls, notices and visits. The simulated farmers tell the truth.

use std::io::Cursor;

use serde_json::json;

use super::ACTOR;
use crate::auth::{Area, Caller, Role};
use crate::corrections::{self, Request, Status};
use crate::db::Paging;
use crate::farmers::{Dossier, GoldenRecord};
use crate::outreach::{self, Limits};
use crate::registry::Registry;
use crate::simulate::World;
use crate::surveys::{self, NewSurvey, ReturnedSheet};
use crate::tables::{CsvWriter, Layout};
use crate::{planning, records, runs};

const SURVEYED_FIELDS: [&str; 6] = [
    "name",
    "father_name",
    "date_of_birth",
    "village",
    "land_area",
    "social_category",
];
const VISITS_A_MONTH: usize = 40;

/// A tenth of the calls are left to make.
pub async fn survey(registry: &Registry, world: &World) -> anyhow::Result<()> {
    let (pool, snapshot) = (&registry.pool, registry.snapshot().await?);
    let new = NewSurvey {
        farmers: world.farmers / 8,
        fields: Some(SURVEYED_FIELDS.map(String::from).into()),
    };
    let survey = surveys::draw(
        pool,
        &snapshot,
        &runs::baseline(pool, &snapshot).await?,
        &new,
        ACTOR,
    )
    .await?
    .id;
    let sheet = surveys::sheet(pool, survey, &Area::everywhere()).await?;
    let mut answers = CsvWriter::with_header(&["farmer", "field", "correct", "true_value"]);
    for row in csv::Reader::from_reader(sheet.bytes.as_slice()).records() {
        let row = row?;
        if let Some(truth) = world
            .true_text(&row[0], &row[3])
            .filter(|_| !row[0].ends_with('7'))
        {
            answers.row(&[&&row[0], &&row[3], &"", &truth]);
        }
    }
    let caller = Caller::signed_in("officer", Role::Officer, None);
    let returned = ReturnedSheet {
        survey,
        caller,
        farmer: None,
        snapshot,
        vault: registry.vault.clone(),
    };
    returned
        .record(pool, Cursor::new(answers.into_bytes()), Layout::default())
        .await?;
    Ok(())
}

/// With no gateway, only those on the worklists hear of it. The last campaign stays a draft.
pub async fn campaign(registry: &Registry, world: &World, is_last: bool) -> anyhow::Result<()> {
    let (pool, snapshot) = (&registry.pool, registry.snapshot().await?);
    let limits = Limits {
        most_notices: Some(world.farmers as u32 / 10),
        budget: None,
    };
    let id = outreach::draft(&mut *pool.acquire().await?, &snapshot, Some(limits)).await?;
    if !is_last {
        outreach::release(&mut *pool.acquire().await?, id, &Area::everywhere()).await?;
    }
    let errands = outreach::worklist(
        pool,
        &snapshot,
        &Area::everywhere(),
        false,
        &Paging::longest(),
    )
    .await?
    .items;
    let (operator, officer) = (
        Caller::signed_in("operator", Role::Operator, None),
        Caller::signed_in("officer", Role::Officer, None),
    );
    for errand in errands
        .iter()
        .rev()
        .step_by(3)
        .take(if is_last { 5 } else { VISITS_A_MONTH })
    {
        let request = Request {
            pool,
            snapshot: &snapshot,
            vault: &registry.vault,
            caller: &operator,
            farmer: &errand.farmer,
        };
        let records = records::of_farmers(pool, std::slice::from_ref(&errand.farmer)).await?;
        let record = GoldenRecord::of(Dossier::visible(&snapshot, &records, &Area::everywhere())?);
        for (field, _) in record.fields.0.iter().filter(|(field, value)| {
            value.flagged && errand.fields.iter().any(|listed| listed == field)
        }) {
            let Some(truth) = world.true_text(&errand.farmer, field) else {
                continue;
            };
            let new = serde_json::from_value(
                json!({"field": field, "value": truth, "evidence": "papers seen"}),
            )?;
            let correction = corrections::correct(&request, new).await?;
            if correction.status == Status::Pending && !is_last {
                corrections::approve(pool, &snapshot, &officer, correction.id).await?;
            }
        }
    }
    Ok(())
}

/// The worker takes it up before the linking pass goes on.
pub async fn rank_villages(registry: &Registry) -> anyhow::Result<()> {
    let (pool, snapshot) = (&registry.pool, registry.snapshot().await?);
    let new = serde_json::from_value(json!({"visits": 12}))?;
    planning::request_ranking(pool, &snapshot.catalogue, &Caller::founding_admin(), &new).await?;
    registry.announce_work();
    Ok(())
}
