//! Records what people say about values. Every way of making a correction comes through here.

use chrono::{TimeDelta, Utc};
use sqlx::{PgConnection, PgPool, PgTransaction};

use super::effect::{Effect, claims_against};
use super::store::{self, Action, Correction, Entry, Status};
use crate::auth::Caller;
use crate::catalogue::NamedField;
use crate::db::Lock;
use crate::error::{Error, Result};
use crate::farmers::Dossier;
use crate::records::rulings::{Ruling, Word};
use crate::records::{self, Record, keys, stale};
use crate::snapshot::Snapshot;
use crate::values::text::without_long_numbers;
use crate::values::{Kind, PlotKey, Term, today};
use crate::{identity, outreach};

/// Every read of a farmer fetches their corrections.
const MOST_FOR_A_FARMER: usize = 2000;
/// A caller who names no version cannot be assumed to have seen someone else's change this recent.
const AT_ONCE: TimeDelta = TimeDelta::hours(1);

pub struct Proposal {
    /// The position in the catalogue.
    pub field: u16,
    pub plot: Option<PlotKey>,
    pub term: Option<Term>,
    pub word: Word,
    pub evidence: String,
    /// The id of the correction that the person saw in force, or 0 for none.
    pub replaces: Option<i64>,
    pub survey: Option<i64>,
}

/// Some farmers, as they stand while nobody else can correct them.
pub struct Desk<'a> {
    pub(super) snapshot: &'a Snapshot,
    caller: &'a Caller,
    records: Vec<Record>,
    live: Vec<Correction>,
    entries: Vec<Entry>,
    visits: Vec<outreach::Visit>,
}

/// Begins a transaction in which nobody else can correct anything, and no record can move.
pub async fn begin(pool: &PgPool, farmers: &[String]) -> Result<PgTransaction<'static>> {
    identity::begin_about(pool, farmers, Some(Lock::Corrections)).await
}

impl<'a> Desk<'a> {
    /// The transaction must come from `begin`.
    pub async fn open(
        transaction: &mut PgConnection,
        snapshot: &'a Snapshot,
        caller: &'a Caller,
        farmers: &[String],
    ) -> Result<Self> {
        caller.person()?;
        Ok(Self {
            snapshot,
            caller,
            records: records::of_farmers(&mut *transaction, farmers).await?,
            live: store::live(transaction, farmers).await?,
            entries: Vec::new(),
            visits: Vec::new(),
        })
    }

    /// Fails for a farmer outside the caller's area.
    pub fn dossier(&self, farmer: &str) -> Result<Dossier<'_>> {
        Dossier::visible(
            self.snapshot,
            self.records_of(farmer),
            &self.caller.area(&self.snapshot.catalogue),
        )
    }

    pub(super) fn records_of(&self, farmer: &str) -> &[Record] {
        records::belonging_to(&self.records, farmer).unwrap_or_default()
    }

    /// The farmer must be one whose dossier the caller can see.
    pub fn propose(&mut self, farmer: &str, proposal: Proposal) -> Result<()> {
        let Proposal {
            field,
            plot,
            term,
            word,
            evidence,
            replaces,
            survey,
        } = proposal;
        let mut ruling = Ruling {
            field,
            plot,
            term,
            word,
            on: today(),
            overruled: Vec::new(),
            by_survey: survey.is_some(),
        };
        self.refuse_if_pending(farmer, &ruling)?;
        self.refuse_lost_update(farmer, &ruling, replaces)?;
        ruling.overruled = claims_against(self.snapshot, self.records_of(farmer), &ruling);
        self.enter(farmer, ruling, None, evidence, survey);
        Ok(())
    }

    pub(super) fn propose_reversion(
        &mut self,
        target: &Correction,
        evidence: String,
    ) -> Result<()> {
        self.refuse_if_pending(&target.farmer, &target.ruling)?;
        self.enter(
            &target.farmer,
            target.ruling.0.clone(),
            Some(target.id),
            evidence,
            None,
        );
        Ok(())
    }

    /// Proposes to revert the oldest correction that a survey's answers made to a field, and says whether it did.
    /// Only one can go at a time, since each is judged on the records as they are.
    pub fn take_back_answer(&mut self, farmer: &str, field: u16, survey: i64) -> bool {
        let is_answer = |correction: &&Correction| {
            correction.stands()
                && correction.survey == Some(survey)
                && correction.ruling.field == field
        };
        let Some(oldest) = self.live_for(farmer).iter().find(is_answer) else {
            return false;
        };
        let (id, ruling) = (oldest.id, oldest.ruling.0.clone());
        if self.dossier(farmer).is_err() || self.refuse_if_pending(farmer, &ruling).is_err() {
            return false;
        }
        let evidence = format!("phone survey {survey}: the answer was withdrawn");
        self.enter(farmer, ruling, Some(id), evidence, Some(survey));
        true
    }

    /// What reverting one of the farmer's corrections means for their notice. Surveys earn notices no credit.
    pub(super) fn retraction(&self, farmer: &str, reverts: i64) -> Option<outreach::Retraction> {
        let standing = || {
            self.live_for(farmer)
                .iter()
                .filter(|correction| correction.stands() && correction.survey.is_none())
        };
        let target = standing().find(|correction| correction.id == reverts)?;
        Some(outreach::Retraction {
            farmer: farmer.into(),
            gain: Effect::of(
                self.snapshot,
                self.records_of(farmer),
                &target.ruling,
                Some(reverts),
            )
            .gain,
            corrected_on: target.ruling.on,
            last_standing: standing()
                .filter(|other| other.id != reverts)
                .map(|other| other.ruling.on)
                .max(),
        })
    }

    fn enter(
        &mut self,
        farmer: &str,
        ruling: Ruling,
        reverts: Option<i64>,
        evidence: String,
        survey: Option<i64>,
    ) {
        let effect = Effect::of(self.snapshot, self.records_of(farmer), &ruling, reverts);
        let action = match &ruling.word {
            _ if reverts.is_some() => Action::Revert,
            Word::Is { .. }
                if effect.before.served == effect.after.served
                    && effect.before.value == effect.after.value =>
            {
                Action::Confirm
            }
            Word::Is { .. } => Action::Correct,
            Word::Absent => Action::Remove,
            Word::IsNot(_) => Action::Deny,
        };
        if survey.is_none() && reverts.is_none() {
            self.visits.push(outreach::Visit {
                farmer: farmer.into(),
                gain: (!effect.needs_approval).then_some(effect.gain),
                is_settled: effect.settles && !effect.needs_approval,
            });
        }
        let NamedField { name, field } = &self.snapshot.catalogue.fields[usize::from(ruling.field)];
        let number = ruling
            .word
            .value()
            .filter(|_| matches!(field.kind, Kind::Phone | Kind::Identifier));
        self.entries.push(Entry {
            farmer: farmer.into(),
            field: ruling.field,
            action,
            status: if effect.needs_approval {
                Status::Pending
            } else {
                Status::Applied
            },
            guarded: field.needs_approval(name),
            key: number.map(keys::of_value),
            ruling,
            reverts,
            before: effect.before.served,
            after: effect.after.served,
            evidence: without_long_numbers(&evidence),
            survey,
        });
    }

    pub(super) fn live_for(&self, farmer: &str) -> &[Correction] {
        let start = self
            .live
            .partition_point(|correction| correction.farmer.as_str() < farmer);
        let end = self
            .live
            .partition_point(|correction| correction.farmer.as_str() <= farmer);
        &self.live[start..end]
    }

    fn refuse_if_pending(&self, farmer: &str, ruling: &Ruling) -> Result<()> {
        let is_in_the_way = |other: &&Correction| {
            other.status == Status::Pending && other.ruling.is_about_same_value(ruling)
        };
        match self.live_for(farmer).iter().find(is_in_the_way) {
            Some(pending) => Err(Error::conflict(format!(
                "correction {} to this value is waiting for approval; it must be approved or rejected first",
                pending.id
            ))),
            None => Ok(()),
        }
    }

    fn refuse_lost_update(
        &self,
        farmer: &str,
        ruling: &Ruling,
        replaces: Option<i64>,
    ) -> Result<()> {
        let live = self.live_for(farmer);
        if live.len() >= MOST_FOR_A_FARMER {
            return Err(Error::conflict(format!(
                "this farmer is at the limit of {MOST_FOR_A_FARMER} corrections"
            )));
        }
        let in_force = live
            .iter()
            .rfind(|other| other.reverts.is_none() && other.ruling.is_about_same_value(ruling));
        let is_unseen = |other: &Correction| {
            !other.is_made_by(self.caller)
                && other.ruling.word != ruling.word
                && Utc::now() - other.decided_at.unwrap_or(other.made_at) < AT_ONCE
        };
        let current = in_force.map_or(0, |other| other.id);
        if replaces.map_or(in_force.is_some_and(is_unseen), |seen| seen != current) {
            return Err(Error::conflict(format!(
                "someone else has just changed this value; look at it again, and to overrule them send `replaces`: {current}"
            )));
        }
        Ok(())
    }

    /// Returns the ids of the new corrections.
    pub async fn save(self, transaction: &mut PgConnection) -> Result<Vec<i64>> {
        let ids = store::insert(
            transaction,
            &self.entries,
            &self.caller.actor,
            self.caller.person()?,
        )
        .await?;
        let applied = || {
            self.entries
                .iter()
                .filter(|entry| entry.status == Status::Applied)
        };
        store::mark_reverted(
            transaction,
            &applied()
                .filter_map(|entry| entry.reverts)
                .collect::<Vec<_>>(),
        )
        .await?;
        let mut farmers: Vec<&str> = applied().map(|entry| entry.farmer.as_str()).collect();
        farmers.dedup();
        stale::mark(transaction, &farmers).await?;
        // A wrong merge would give one farmer another's corrected account.
        let guarded = self.entries.iter().filter(|entry| entry.guarded);
        identity::spare_from_merges(
            transaction,
            &guarded
                .map(|entry| entry.farmer.clone())
                .collect::<Vec<_>>(),
        )
        .await?;
        for visit in &self.visits {
            outreach::note_visit(transaction, visit).await?;
        }
        for retraction in
            applied().filter_map(|entry| self.retraction(&entry.farmer, entry.reverts?))
        {
            outreach::note_retraction(transaction, &retraction).await?;
        }
        Ok(ids)
    }
}
