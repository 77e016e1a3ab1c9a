//! Writes each message at the moment of sending, from the farmer's record as it then is.

use sqlx::PgConnection;

use super::gateway::Sms;
use super::outbox::{Fate, Message, signature};
use super::settings::Settings;
use super::templates::Template;
use crate::auth::Area;
use crate::error::Result;
use crate::farmers::Dossier;
use crate::farmers::profiles::Profile;
use crate::records;
use crate::snapshot::Snapshot;
use crate::values::Value;
use crate::vault::Vault;

pub struct Scribe<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    pub vault: &'a Vault,
}

/// The SMS to send, or else what becomes of the message.
type Letter = Result<Sms, Fate>;

impl Scribe<'_> {
    pub async fn write(&self, connection: &mut PgConnection, message: &Message) -> Result<Letter> {
        match (&message.farmer, &message.worker) {
            (Some(farmer), _) => self.notice(connection, message, farmer).await,
            (None, Some(worker)) => self.digest(connection, message, worker).await,
            (None, None) => Ok(Err(Fate::Dropped)),
        }
    }

    async fn notice(
        &self,
        connection: &mut PgConnection,
        message: &Message,
        farmer: &str,
    ) -> Result<Letter> {
        let query = sqlx::query_scalar(
            "SELECT coalesce((SELECT name FROM contact_for(home, 'kendra')), '') FROM notices
             WHERE campaign = $1 AND farmer = $2 AND status = 'queued' AND NOT has_opted_out(farmer)
               AND NOT EXISTS (
                   SELECT FROM notices WHERE campaign = ANY (all_campaigns()) AND farmer = $2 AND told_on > today() - $3)
               AND NOT EXISTS (
                   SELECT FROM corrections WHERE farmer = $2 AND survey IS NULL AND status IN ('pending', 'applied')
                   AND made_at > (SELECT drafted_at FROM campaigns WHERE id = $1))",
        );
        let query = query
            .bind(message.campaign)
            .bind(farmer)
            .bind(self.settings.rest_days);
        let kendra: Option<String> = query.fetch_optional(&mut *connection).await?;
        let records = records::of_farmers(connection, &[farmer.into()]).await?;
        let Some(kendra) = kendra.filter(|_| !records.is_empty()) else {
            return Ok(Err(Fate::Dropped));
        };
        let mut dossier = Dossier::new(self.snapshot, &records);
        let summary = dossier.assess(|_| {});
        if self
            .snapshot
            .catalogue
            .notified_among(&summary.flagged_fields)
            .is_empty()
        {
            return Ok(Err(Fate::Dropped));
        }
        let (Some(language), Some(Value::Text(mobile))) = (
            Profile::new(&mut dossier, summary).sms_language,
            dossier.best_of("mobile"),
        ) else {
            return Ok(Err(Fate::Failed));
        };
        let template = self.settings.templates.notice(language);
        Ok(Ok(self.sms(
            message,
            &mobile,
            template,
            template.for_farmer(farmer, &kendra),
        )))
    }

    async fn digest(
        &self,
        connection: &mut PgConnection,
        message: &Message,
        mobile: &str,
    ) -> Result<Letter> {
        let query = sqlx::query_scalar(
            "SELECT place FROM contacts WHERE role = 'extension_worker' AND mobile = $1",
        );
        let places: Vec<String> = query.bind(mobile).fetch_all(&mut *connection).await?;
        let area = Area::of_codes(&self.snapshot.catalogue.places, &places);
        let query = sqlx::query_scalar(
            "SELECT count(*) FROM unnest($1::text[]) AS path, notices
             WHERE status = 'listed' AND home >= path AND home < path || '~'
               AND (SELECT mobile FROM contact_for(home, 'extension_worker')) = $2
               AND (SELECT flagged_fields && fields FROM profiles WHERE profiles.farmer = notices.farmer)",
        );
        let template = &self.settings.templates.digest;
        Ok(
            match query
                .bind(area.paths())
                .bind(mobile)
                .fetch_one(connection)
                .await?
            {
                0 => Err(Fate::Dropped),
                count => Ok(self.sms(message, mobile, template, template.for_worker(count))),
            },
        )
    }

    fn sms(&self, message: &Message, mobile: &str, template: &Template, text: String) -> Sms {
        Sms {
            id: message.id,
            mobile: mobile.into(),
            text,
            template: template.id.clone().unwrap_or_default(),
            signature: signature(self.vault, message.id),
        }
    }
}
