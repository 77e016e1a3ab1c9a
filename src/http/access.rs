//! A handler reaches data only through `Allowed`, so it cannot forget to check its caller.

use std::marker::PhantomData;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use sqlx::PgPool;

use super::admission::Authenticated;
use super::app::App;
use super::lanes::Slot;
use super::outcomes::request_line;
use super::uploads::Upload;
use crate::auth::{Area, Caller, Permission, may};
use crate::catalogue::{Catalogue, RegisteredSource};
use crate::corrections;
use crate::error::{Error, Result};
use crate::farmers::Dossier;
use crate::identity;
use crate::ingest::{Delivery, Load, LoadOptions};
use crate::records::Record;
use crate::snapshot::Snapshot;
use crate::values::today;

/// A farmer with more than this in their records is far beyond any real one.
const LARGE_FARMER_BYTES: usize = 32 << 10;

/// Proof that the caller's role has the permission `P`.
pub struct Allowed<P> {
    pub app: Arc<App>,
    pub caller: Caller,
    pub snapshot: Arc<Snapshot>,
    slot: Option<Slot>,
    permission: PhantomData<P>,
}

impl<P: Permission> FromRequestParts<Arc<App>> for Allowed<P> {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let known = request.extensions.get::<Arc<Authenticated>>();
        let Authenticated { caller, snapshot } =
            Authenticated::clone(known.ok_or(Error::Unauthenticated)?);
        Self::check(app, caller, snapshot, request).await
    }
}

impl<P: Permission> Allowed<P> {
    /// Also logs a request that may change something.
    pub async fn check(
        app: &Arc<App>,
        caller: Caller,
        snapshot: Arc<Snapshot>,
        request: &Parts,
    ) -> Result<Self> {
        if !caller.may::<P>() {
            return Err(Error::Forbidden(format!(
                "the role `{}` may not do this",
                caller.role
            )));
        }
        if !request.method.is_safe() {
            let detail = request_line(&request.method, &request.uri);
            // Busy, because nothing has been done, and so an idempotency key is still good.
            app.audit
                .change(&caller.actor, "request", detail)
                .await
                .map_err(|_| {
                    Error::Busy("the database is out of reach, or cannot write; try again shortly")
                })?;
        }
        Ok(Self {
            app: app.clone(),
            caller,
            snapshot,
            slot: request.extensions.get().cloned(),
            permission: PhantomData,
        })
    }
}

impl<P> Allowed<P> {
    pub fn pool(&self) -> &PgPool {
        &self.app.registry.pool
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.snapshot.catalogue
    }

    pub fn area(&self) -> Area {
        self.caller.area(self.catalogue())
    }

    /// For what cannot be cut down to an area.
    pub fn require_whole_state(&self) -> Result<()> {
        self.area()
            .is_everywhere()
            .then_some(())
            .ok_or(Error::Forbidden(
                "this is only for those who may see the whole state".into(),
            ))
    }

    /// Whether the farmer exists, within the caller's area.
    pub async fn sees(&self, farmer: &str) -> Result<bool> {
        Ok(Dossier::visible(&self.snapshot, &self.fetch(farmer).await?, &self.area()).is_ok())
    }

    pub async fn require_farmer(&self, farmer: &str) -> Result<()> {
        self.sees(farmer)
            .await?
            .then_some(())
            .ok_or(Error::NotFound("farmer"))
    }

    /// A visible farmer's records. A merged id leads to its survivor, if the caller may see them.
    pub async fn records_of(&self, farmer: &str) -> Result<Arc<[Record]>> {
        let records = self.fetch(farmer).await?;
        if records.is_empty()
            && !farmer.contains('\0')
            && let Some(survivor) = identity::survivor_of(self.pool(), farmer).await?
            && self.sees(&survivor).await?
        {
            return Err(Error::Merged(survivor));
        }
        Ok(records)
    }

    async fn fetch(&self, farmer: &str) -> Result<Arc<[Record]>> {
        let records = self.app.records_of(farmer).await?;
        let bytes: usize = records.iter().map(|record| record.cells.len()).sum();
        if let Some(slot) = self.slot.as_ref().filter(|_| bytes > LARGE_FARMER_BYTES) {
            slot.turn_for_large_farmer().await?;
        }
        Ok(records)
    }

    /// Logs that the caller has seen figures about many farmers.
    pub async fn audit_all(&self, action: &'static str, what: String) -> Result<()> {
        self.app
            .audit
            .change(&self.caller.actor, action, what)
            .await
    }

    /// Logs that the caller has seen these farmers.
    pub async fn audit(
        &self,
        action: &'static str,
        farmers: impl IntoIterator<Item = &str>,
    ) -> Result<()> {
        self.app
            .audit
            .farmers(&self.caller.actor, action, farmers)
            .await
    }

    pub async fn load(
        &self,
        source: &str,
        options: LoadOptions,
        mut upload: Upload,
    ) -> Result<Load> {
        upload.layout.sheet.clone_from(&options.sheet);
        let delivery = Delivery {
            catalogue: self.snapshot.catalogue.clone(),
            vault: self.app.registry.vault.clone(),
            source: self.source(source)?.id,
            layout: upload.layout.clone(),
            options,
            sender: self.caller.actor.clone(),
            arrived: today(),
        };
        upload
            .read(|file, _| delivery.ingest(&self.app.registry, file))
            .await
    }

    pub fn source(&self, name: &str) -> Result<&RegisteredSource> {
        self.caller.source(self.catalogue(), name)
    }
}

impl Allowed<may::Correct> {
    /// The start of a change to one farmer's record.
    pub async fn about<'a>(&'a self, farmer: &'a str) -> Result<corrections::Request<'a>> {
        Dossier::visible(
            &self.snapshot,
            &self.records_of(farmer).await?,
            &self.area(),
        )?;
        self.audit("correct", [farmer]).await?;
        Ok(corrections::Request {
            pool: self.pool(),
            snapshot: &self.snapshot,
            vault: &self.app.registry.vault,
            caller: &self.caller,
            farmer,
        })
    }
}
