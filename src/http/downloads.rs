//! Files as answers.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, TryStreamExt};

use super::access::Allowed;
use crate::audit::DownloadLog;
use crate::auth;
use crate::error::{Error, Result};
use crate::tables::CsvPage;

/// Without it, Excel takes UTF-8 for the machine's code page, and Odia is lost.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// An export holds a snapshot of the database, which keeps Postgres from reclaiming space.
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(6 * 3600);

/// A CSV file as the answer.
pub struct Download {
    name: &'static str,
    body: Body,
}

impl Download {
    /// A fault part of the way through breaks the connection, so a cut file never looks whole.
    pub fn streamed(
        name: &'static str,
        pages: impl Stream<Item = Result<Vec<u8>>> + Send + 'static,
    ) -> Self {
        let pages = pages.inspect_err(|error| tracing::error!(%error, "a download broke off"));
        Self {
            name,
            body: Body::from_stream(pages),
        }
    }

    /// For a file that people open in a spreadsheet.
    pub fn for_people(name: &'static str, csv: &[u8]) -> Self {
        Self {
            name,
            body: [BYTE_ORDER_MARK, csv].concat().into(),
        }
    }
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let disposition = format!("attachment; filename=\"{}\"", self.name);
        (
            [
                (header::CONTENT_TYPE, "text/csv; charset=utf-8".into()),
                (header::CONTENT_DISPOSITION, disposition),
            ],
            self.body,
        )
            .into_response()
    }
}

impl<P> Allowed<P> {
    pub async fn log_download(&self, what: String) -> Result<DownloadLog> {
        DownloadLog::begin(self.pool(), &self.app.audit, &self.caller.actor, what).await
    }

    /// Logs whom each page holds before it leaves, and stops once the caller's key is no longer in force.
    pub async fn download(
        &self,
        name: &'static str,
        what: String,
        pages: impl Stream<Item = Result<CsvPage>> + Send + 'static,
    ) -> Result<Download> {
        let log = self.log_download(what).await?;
        let (pool, caller) = (self.pool().clone(), self.caller.clone());
        let deadline = Instant::now() + LONGEST_DOWNLOAD;
        let checked = pages.and_then(move |page| {
            let (log, pool, caller) = (log.clone(), pool.clone(), caller.clone());
            async move {
                if Instant::now() > deadline {
                    return Err(Error::TooMany("it has taken over six hours".into()));
                }
                auth::require_in_force(&pool, &caller).await?;
                log.add_page(&page.farmers).await?;
                Ok(page.bytes)
            }
        });
        Ok(Download::streamed(name, checked))
    }
}
