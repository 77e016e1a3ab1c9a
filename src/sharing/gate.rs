//! The one way in which a farmer's data reaches a partner.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use sqlx::types::Json;
use sqlx::{PgConnection, PgPool};

use super::agreements::{self, Agreement};
use super::partners::Standing;
use super::shared::SharedRecord;
use crate::audit::Audit;
use crate::auth::{self, Area, Caller};
use crate::catalogue::PLOT_HELD;
use crate::error::{Error, Result};
use crate::farmers::{Dossier, GoldenRecord, GoldenValue};
use crate::identity;
use crate::records::{self, Record};
use crate::snapshot::Snapshot;
use crate::values::{Format, Served, Token, Value};
use crate::vault::Vault;

/// Proof that the caller's partner is approved, and its agreement in force.
#[derive(Clone)]
pub struct Clearance {
    pub(super) agreement: Agreement,
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) vault: Arc<Vault>,
    audit: Audit,
    caller: Caller,
    area: Area,
}

/// Some farmers' records, with the consents that stood while they held those records.
pub(super) struct Consented {
    records: Vec<Record>,
    /// By farmer: each live consent's id and fields.
    consents: BTreeMap<String, Vec<(i64, Vec<String>)>>,
}

/// A golden record with nothing in it that the partner may not have.
pub(super) struct Cut<'a> {
    pub record: GoldenRecord<'a>,
    consents: Vec<i64>,
    fields: Vec<&'a str>,
    accounts: Vec<(&'a str, Token)>,
}

impl Clearance {
    /// For a download, which must stop when its key or its agreement does.
    pub(super) async fn renewed(self, pool: &PgPool) -> Result<Self> {
        auth::require_in_force(pool, &self.caller).await?;
        Self::obtain(pool, &self.caller, self.snapshot, self.vault, self.audit).await
    }

    pub async fn obtain(
        pool: &PgPool,
        caller: &Caller,
        snapshot: Arc<Snapshot>,
        vault: Arc<Vault>,
        audit: Audit,
    ) -> Result<Self> {
        let agreement =
            agreements::agreement(pool, caller.agreement.ok_or(Error::Unauthenticated)?).await?;
        if agreement.partner_status != Standing::Approved {
            return Err(Error::Forbidden(
                "the department has not approved this partner, or has suspended it".into(),
            ));
        }
        if !agreement.is_in_force() {
            return Err(Error::Forbidden(
                "the agreement is no longer in force".into(),
            ));
        }
        let places = agreement.terms.places.as_ref();
        let area = places.map_or_else(Area::everywhere, |codes| {
            Area::of_codes(&snapshot.catalogue.places, codes)
        });
        Ok(Self {
            agreement,
            snapshot,
            vault,
            audit,
            caller: caller.clone(),
            area,
        })
    }

    pub fn agreement(&self) -> &Agreement {
        &self.agreement
    }

    pub(super) async fn fetch(
        &self,
        connection: &mut PgConnection,
        farmers: &[String],
    ) -> Result<Consented> {
        // An undo between the two reads would pair a merged farmer's records with a consent that it gave back.
        let mut seen = identity::last_change(&mut *connection, farmers).await?;
        loop {
            let consented = self.read(connection, farmers).await?;
            let latest = identity::last_change(&mut *connection, farmers).await?;
            if latest == seen {
                return Ok(consented);
            }
            seen = latest;
        }
    }

    async fn read(&self, connection: &mut PgConnection, farmers: &[String]) -> Result<Consented> {
        let records = records::of_farmers(&mut *connection, farmers).await?;
        // OFFSET keeps it one probe a farmer. For a new agreement, the planner would rather read all its consents.
        let query = sqlx::query_as(
            "SELECT farmer, id, fields FROM (SELECT DISTINCT unnest($2)) AS wanted (farmer),
                 LATERAL (SELECT id, fields FROM live_consents WHERE agreement = $1 AND farmer = wanted.farmer OFFSET 0) AS live
             ORDER BY id",
        );
        let live: Vec<(String, i64, Vec<String>)> = query
            .bind(self.agreement.id)
            .bind(farmers)
            .fetch_all(connection)
            .await?;
        let mut consents = BTreeMap::<_, Vec<_>>::new();
        live.into_iter().for_each(|(farmer, id, fields)| {
            consents.entry(farmer).or_default().push((id, fields))
        });
        Ok(Consented { records, consents })
    }

    /// In order of farmer. Those who have not consented, or live elsewhere, are simply absent.
    pub(super) fn cut<'a>(&'a self, consented: &'a Consented) -> Vec<Cut<'a>> {
        let cut_one = |(farmer, consents): (&String, &Vec<(i64, Vec<String>)>)| {
            let dossier = Dossier::visible(
                &self.snapshot,
                records::belonging_to(&consented.records, farmer)?,
                &self.area,
            )
            .ok()?;
            self.cut_one(dossier, consents)
        };
        tokio::task::block_in_place(|| consented.consents.par_iter().filter_map(cut_one).collect())
    }

    fn cut_one<'a>(
        &'a self,
        mut dossier: Dossier<'a>,
        consents: &[(i64, Vec<String>)],
    ) -> Option<Cut<'a>> {
        let (terms, catalogue) = (&self.agreement.terms, &self.snapshot.catalogue);
        let (mut allowed, mut accounts) = (BTreeSet::new(), Vec::new());
        for name in terms
            .fields
            .iter()
            .filter(|name| consents.iter().any(|(_, fields)| fields.contains(name)))
        {
            let index = catalogue.field_index(name)?;
            if catalogue.fields[index].field.format == Some(Format::Aadhaar) {
                continue;
            }
            allowed.insert(name.as_str());
            if catalogue.fields[index].field.is_secret()
                && let Some(Value::Secret(token)) = dossier.best_of(name)
            {
                accounts.push((name.as_str(), token));
            }
        }
        if allowed.is_empty() {
            return None;
        }

        let is_sure = |value: &GoldenValue| {
            value.value.is_some()
                && terms
                    .min_confidence
                    .map_or(!value.flagged, |least| value.confidence.get() >= least)
        };
        let mut record = GoldenRecord::of(dossier);
        record.retain(|name, value| allowed.contains(name) && is_sure(value));
        let shares_keys = allowed.contains(PLOT_HELD);
        record.plots.retain(|plot| {
            is_sure(&plot.held)
                && (shares_keys || !plot.fields.0.is_empty() || !plot.seasons.is_empty())
        });

        let is_sent = |name: &&str| {
            record.values().any(|(sent, ..)| sent == *name)
                || (*name == PLOT_HELD && !record.plots.is_empty())
        };
        let fields = allowed.into_iter().filter(is_sent).collect();
        Some(Cut {
            record,
            consents: consents.iter().map(|(id, _)| *id).collect(),
            fields,
            accounts,
        })
    }

    /// Logs the disclosures, durably, and only then gives the records.
    pub(super) async fn release(
        &self,
        pool: &PgPool,
        cuts: Vec<Cut<'_>>,
    ) -> Result<Vec<SharedRecord>> {
        let tokens: Vec<Token> = cuts
            .iter()
            .flat_map(|cut| &cut.accounts)
            .map(|(_, token)| *token)
            .collect();
        let numbers = self.vault.reveal(pool, &tokens).await?;
        let entries = cuts.iter().map(|cut| {
            serde_json::json!({
                "farmer": cut.record.id, "consents": cut.consents, "fields": cut.fields,
            })
        });
        let statement = sqlx::query(
            "INSERT INTO disclosures (farmer, agreement, actor, consents, fields)
             SELECT farmer, $2, $3, consents, fields FROM jsonb_populate_recordset(NULL::disclosures, $1)",
        );
        statement
            .bind(Json(entries.collect::<Vec<_>>()))
            .bind(self.agreement.id)
            .bind(&self.caller.actor)
            .execute(pool)
            .await?;
        let farmers: Vec<&str> = cuts.iter().map(|cut| cut.record.id).collect();
        self.audit
            .farmers(&self.caller.actor, "share", farmers)
            .await?;

        let with_accounts = |cut: &Cut| {
            let mut shared = cut.masked();
            for (name, token) in &cut.accounts {
                if let Some((sent, number)) = shared.fields.get_mut(*name).zip(numbers.get(token)) {
                    sent.value = Served::Text(number.into());
                }
            }
            shared
        };
        Ok(cuts.iter().map(with_accounts).collect())
    }
}

impl Cut<'_> {
    /// Changes only when what the partner would be sent does.
    pub fn digest(&self) -> Vec<u8> {
        let sent_accounts: Vec<_> = self
            .accounts
            .iter()
            .filter(|(name, _)| self.fields.contains(name))
            .collect();
        Sha256::digest(serde_json::json!([self.masked(), sent_accounts]).to_string()).to_vec()
    }

    fn masked(&self) -> SharedRecord {
        SharedRecord::of(&self.record, self.fields.contains(&PLOT_HELD))
    }
}
