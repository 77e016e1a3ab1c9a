//! Finds the farmers of records that name none, as they are loaded.

use sqlx::PgConnection;

use super::neighbourhood::{Member, Neighbourhood};
use super::splits::{new_farmer_id, set_anchor};
use super::{model, reviews};
use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::linkage::{LinkModel, Scorer};
use crate::records::{self, Record};

/// A smaller load has nothing to add to the stored model.
const FEWEST_TO_LEARN_FROM: u64 = 200;

/// Links one load, batch by batch. Its transaction must hold the lock on links.
pub struct ArrivalLinker<'a> {
    catalogue: &'a Catalogue,
    arriving: u64,
    model: Option<LinkModel>,
}

impl<'a> ArrivalLinker<'a> {
    pub fn new(catalogue: &'a Catalogue, arriving: u64) -> Self {
        Self {
            catalogue,
            arriving,
            model: None,
        }
    }

    /// Sets each record's `farmer` and `anchor`. Store the batch before linking the next, which may match it.
    ///
    /// Farmers who already exist are never joined here; that would change an id behind a load's back.
    pub async fn link(
        &mut self,
        connection: &mut PgConnection,
        records: &mut [Record],
    ) -> Result<()> {
        let arrival =
            |record: &Record| Member::alone(new_farmer_id(), self.catalogue.identity(record));
        let keys = records
            .iter()
            .flat_map(|record| record.keys.iter().flatten().copied())
            .collect();
        let mut neighbourhood = Neighbourhood::around(
            connection,
            self.catalogue,
            records.iter().map(arrival).collect(),
            keys,
        )
        .await?;
        neighbourhood.establish_neighbours();
        let model = match self.model.take() {
            Some(model) => model,
            None => self.choose_model(connection, &neighbourhood).await?,
        };
        let model = self.model.insert(model);
        let linked = neighbourhood.link(model);
        let scorer = Scorer::new(model, &neighbourhood.people);

        // Existing farmers come first, so a person's lowest member has the id to keep.
        let farmer_of = |member: usize| neighbourhood.members[member].farmer.as_str();
        let first_arrival = neighbourhood.members.len() - records.len();
        for person in &linked.people {
            for member in person.iter().filter(|member| **member >= first_arrival) {
                let record = &mut records[member - first_arrival];
                record.farmer = farmer_of(person[0]).into();
                record.anchor = neighbourhood.closest_anchor(&scorer, person[0], *member);
            }
        }
        reviews::raise(connection, &linked.suspicions(farmer_of)).await
    }

    /// For stored records that were linked to `farmer` without choosing among the ids merged into them.
    pub async fn choose_anchors(
        &mut self,
        connection: &mut PgConnection,
        farmer: String,
        linked: &[(i16, String)],
    ) -> Result<()> {
        let records = records::with_keys(&mut *connection, &[farmer]).await?;
        let (linked, others): (Vec<Record>, Vec<Record>) = records
            .into_iter()
            .partition(|record| linked.contains(&(record.source, record.record_id.clone())));
        if others.is_empty() {
            return Ok(());
        }
        let mut members = Member::all_of(self.catalogue, &others, false);
        let alone = |record| Member::alone(String::new(), self.catalogue.identity(record));
        members.extend(linked.iter().map(alone));
        let neighbourhood = Neighbourhood::of(self.catalogue, members);
        let model = match self.model.take() {
            Some(model) => model,
            None => self.choose_model(connection, &neighbourhood).await?,
        };
        let scorer = Scorer::new(self.model.insert(model), &neighbourhood.people);
        for (member, record) in (1..).zip(&linked) {
            let anchor = neighbourhood.closest_anchor(&scorer, 0, member);
            set_anchor(
                connection,
                &[record],
                anchor.as_ref().unwrap_or(&record.farmer),
            )
            .await?;
        }
        Ok(())
    }

    /// Whichever of the stored model and a new one has seen more matches.
    async fn choose_model(
        &self,
        connection: &mut PgConnection,
        neighbourhood: &Neighbourhood,
    ) -> Result<LinkModel> {
        if self.arriving < FEWEST_TO_LEARN_FROM {
            return model::stored_or_learned(connection, self.catalogue, &neighbourhood.people)
                .await;
        }
        let learned = model::learn(connection, &neighbourhood.people, self.arriving).await?;
        match model::stored(connection, self.catalogue).await? {
            Some(stored) if stored.matches > learned.matches => Ok(stored),
            _ => model::store(connection, &learned).await.map(|()| learned),
        }
    }
}
