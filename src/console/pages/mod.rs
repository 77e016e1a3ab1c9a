//! The pages, by subject.

mod account;
mod approvals;
mod audit;
mod calls;
mod campaigns;
mod consents;
mod corrections;
mod duplicates;
mod find;
mod history;
mod keys;
mod loads;
mod mapping;
mod outreach;
mod overview;
mod partners;
mod profile;
mod reports;
mod runs;
mod scoring;
mod search;
mod sources;
mod surveys;
mod thresholds;
mod trust;
mod users;
mod value;
mod villages;
mod worklist;

use std::sync::Arc;

use crate::http::App;

type Routes = axum::Router<Arc<App>>;

pub fn all() -> Routes {
    let subjects = [
        account::routes(),
        find::routes(),
        profile::routes(),
        value::routes(),
        corrections::routes(),
        history::routes(),
        consents::routes(),
        worklist::routes(),
        approvals::routes(),
        search::routes(),
        surveys::routes(),
        calls::routes(),
        duplicates::routes(),
        overview::routes(),
        trust::routes(),
        reports::routes(),
        scoring::routes(),
        villages::routes(),
        sources::routes(),
        mapping::routes(),
        loads::routes(),
        runs::routes(),
        thresholds::routes(),
        campaigns::routes(),
        outreach::routes(),
        partners::routes(),
        keys::routes(),
        users::routes(),
        audit::routes(),
    ];
    subjects.into_iter().fold(Routes::new(), Routes::merge)
}

/// What every file of pages needs.
mod prelude {
    pub(super) use axum::response::{IntoResponse, Redirect, Response};
    pub(super) use axum::routing::{get, post};
    pub(super) use maud::{Markup, html};
    pub(super) use serde::Deserialize;
    pub(super) use serde_json::json;

    pub(super) use super::Routes;
    pub(super) use crate::auth::may;
    pub(super) use crate::console::controls::{Controls, hidden};
    pub(super) use crate::console::form::Form;
    pub(super) use crate::console::format::{
        day, day_of, grouped, moment, percent, precise_percent, rupees,
    };
    pub(super) use crate::console::ui::{Ui, farmer_url, in_url};
    pub(super) use crate::console::visit::Visit;
    pub(super) use crate::db::Paging;
    pub(super) use crate::error::{Error, Result};
    pub(super) use crate::http::{Path, Query, Upload, from_json};
    pub(super) use crate::tables::OrBlank;

    /// A form sends a filter that was left empty as `place=`.
    #[derive(Deserialize)]
    pub(super) struct Within {
        place: Option<String>,
    }

    impl Within {
        pub(super) fn code(&self) -> Option<&str> {
            self.place.as_deref().filter(|code| !code.is_empty())
        }
    }
}
