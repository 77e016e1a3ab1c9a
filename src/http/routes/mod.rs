//! The handlers, by subject. Each one's doc comment is its text in the API's description.

mod audit;
mod campaigns;
mod consents;
mod corrections;
mod exports;
mod farmers;
mod fields;
mod health;
mod identity;
mod keys;
mod loads;
mod outreach;
mod partners;
mod places;
mod planning;
mod reports;
mod runs;
mod search;
mod settings;
mod shared;
mod sources;
mod surveys;
mod users;

use std::sync::Arc;

use super::app::App;

type Routes = utoipa_axum::router::OpenApiRouter<Arc<App>>;

pub fn all() -> Routes {
    let subjects = [
        health::routes(),
        keys::routes(),
        users::routes(),
        settings::routes(),
        places::routes(),
        fields::routes(),
        sources::routes(),
        loads::routes(),
        runs::routes(),
        farmers::routes(),
        corrections::routes(),
        campaigns::routes(),
        outreach::routes(),
        identity::routes(),
        exports::routes(),
        surveys::routes(),
        search::routes(),
        reports::routes(),
        planning::routes(),
        partners::routes(),
        consents::routes(),
        shared::routes(),
        audit::routes(),
    ];
    subjects.into_iter().fold(Routes::default(), Routes::merge)
}

/// What every file of handlers needs.
mod prelude {
    pub(super) use axum::http::StatusCode;
    pub(super) use serde::{Deserialize, Serialize};
    pub(super) use utoipa::{IntoParams, ToSchema};
    pub(super) use utoipa_axum::routes;

    pub(super) use super::Routes;
    pub(super) use crate::auth::may;
    pub(super) use crate::db::{Page, Paging, WholeList};
    pub(super) use crate::error::{Error, Result};
    pub(super) use crate::http::access::Allowed;
    pub(super) use crate::http::downloads::Download;
    pub(super) use crate::http::extract::{Created, Json, Path, Query};
    pub(super) use crate::http::uploads::Upload;
}
