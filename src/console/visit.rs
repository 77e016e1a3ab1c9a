use std::ops::Deref;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use super::ui::Ui;
use crate::auth::Permission;
use crate::error::{Error, Result};
use crate::http::{Allowed, App};

/// A signed-in user whose role has the permission `P`. Pages reach data only through it.
pub struct Visit<P> {
    access: Allowed<P>,
    pub ui: Ui,
}

impl<P: Permission> FromRequestParts<Arc<App>> for Visit<P> {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let ui = Ui::from_request_parts(request, app).await?;
        let user = ui
            .user
            .as_ref()
            .filter(|user| !user.must_change)
            .ok_or(Error::Unauthenticated)?;
        Ok(Self {
            access: Allowed::check(
                app,
                user.as_caller(),
                app.registry.snapshot().await?,
                request,
            )
            .await?,
            ui,
        })
    }
}

impl<P> Deref for Visit<P> {
    type Target = Allowed<P>;

    fn deref(&self) -> &Allowed<P> {
        &self.access
    }
}
