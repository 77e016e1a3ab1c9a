//! Bounds each caller's share of the service, so that none can keep the others waiting.
//!
//! A request is first admitted, and then waits for a turn in its lane. The turns belong to its caller alone,
//! and between them they cannot use up the connections or the memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use axum::body::{Body, HttpBody, to_bytes};
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::idempotency::QUESTIONS;
use crate::db::PATIENCE;
use crate::error::{Error, Result};

/// Requests that are admitted at once, for one caller and for all. Reads of one farmer are counted apart.
const READS: Limit = Limit {
    each: 256,
    all: 1024,
};
const OTHERS: Limit = Limit {
    each: 128,
    all: 1024,
};
/// Each can hold a workbook in memory.
const LARGE_UPLOADS: Limit = Limit { each: 2, all: 4 };
const LONGEST_WAIT_TO_UPLOAD: Duration = Duration::from_secs(600);
/// A smaller answer goes straight into the socket, whether or not the client reads it.
const LARGE_ANSWER_BYTES: u64 = 64 << 10;

struct Limit {
    each: usize,
    all: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// Of one farmer. These share statements, on connections that nothing else uses.
    Read,
    Query,
    /// Scores many farmers for one page.
    Search,
    /// Works through a whole area.
    Scan,
    Change,
    /// Waits without a connection, in its source's queue.
    Load,
}

impl Lane {
    const ALL: [Self; 6] = [
        Self::Read,
        Self::Query,
        Self::Search,
        Self::Scan,
        Self::Change,
        Self::Load,
    ];

    /// `route` is the API's pattern, or the console's path.
    pub fn of(method: &Method, route: &str) -> Self {
        match route {
            "/v1/farmers/{id}" | "/v1/farmers/{id}/fields/{field}" if method.is_safe() => {
                Self::Read
            }
            "/v1/flags" | "/v1/searches" | "/v1/shared/farmers" | "/v1/shared/changes"
            | "/console/search" => Self::Search,
            "/v1/totals"
            | "/v1/shared/totals"
            | "/v1/audit/verification"
            | "/v1/sources/{name}/unknown-spellings" => Self::Scan,
            "/v1/sources/{name}/records" => Self::Load,
            _ if route.ends_with(".csv") => Self::Scan,
            _ if method.is_safe() || QUESTIONS.contains(&route) => Self::Query,
            _ => Self::Change,
        }
    }

    /// How many of one caller's requests are worked on at once.
    fn turns(self) -> usize {
        match self {
            Self::Read => READS.each,
            Self::Query => 6,
            Self::Search => 2,
            Self::Scan => 3,
            Self::Change => 8,
            Self::Load => OTHERS.each,
        }
    }
}

/// What one caller has. It lasts while any of their requests does.
struct Share {
    reads: Arc<Semaphore>,
    others: Arc<Semaphore>,
    /// By lane.
    turns: [Arc<Semaphore>; Lane::ALL.len()],
    large_uploads: Arc<Semaphore>,
    large_farmers: Arc<Semaphore>,
}

pub struct Lanes {
    reads: Arc<Semaphore>,
    others: Arc<Semaphore>,
    large_uploads: Arc<Semaphore>,
    shares: Mutex<HashMap<String, Weak<Share>>>,
}

fn semaphore(permits: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(permits))
}

impl Default for Lanes {
    fn default() -> Self {
        Self {
            reads: semaphore(READS.all),
            others: semaphore(OTHERS.all),
            large_uploads: semaphore(LARGE_UPLOADS.all),
            shares: Mutex::default(),
        }
    }
}

impl Lanes {
    /// Refuses at once if the caller, or the service, has too many requests under way.
    pub fn admit(&self, principal: &str, lane: Lane) -> Result<Slot> {
        let share = self.share_of(principal);
        let (own, common, limit) = match lane {
            Lane::Read => (&share.reads, &self.reads, READS.each),
            _ => (&share.others, &self.others, OTHERS.each),
        };
        let own = own.clone().try_acquire_owned().map_err(|_| {
            Error::TooMany(format!(
                "you have {limit} such requests under way; wait for some to finish"
            ))
        })?;
        let common = common.clone().try_acquire_owned().map_err(|_| {
            Error::Busy("the service has more requests than it can serve; try again shortly")
        })?;
        Ok(Slot(Arc::new(Admitted {
            lane,
            share,
            large_uploads: self.large_uploads.clone(),
            held: Mutex::new(vec![own, common]),
            large_farmer: tokio::sync::OnceCell::new(),
        })))
    }

    fn share_of(&self, principal: &str) -> Arc<Share> {
        let mut shares = self
            .shares
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some(share) = shares.get(principal).and_then(Weak::upgrade) {
            return share;
        }
        let share = Arc::new(Share {
            reads: semaphore(READS.each),
            others: semaphore(OTHERS.each),
            turns: Lane::ALL.map(|lane| semaphore(lane.turns())),
            large_uploads: semaphore(LARGE_UPLOADS.each),
            large_farmers: semaphore(1),
        });
        shares.retain(|_, share| share.strong_count() > 0);
        shares.insert(principal.into(), Arc::downgrade(&share));
        share
    }
}

/// A request's place in its caller's share. All that it has taken is given back with its last clone.
#[derive(Clone)]
pub struct Slot(Arc<Admitted>);

struct Admitted {
    lane: Lane,
    share: Arc<Share>,
    large_uploads: Arc<Semaphore>,
    held: Mutex<Vec<OwnedSemaphorePermit>>,
    large_farmer: tokio::sync::OnceCell<OwnedSemaphorePermit>,
}

const OWN_REQUESTS_AHEAD: &str =
    "your other requests of this kind have kept this one waiting; finish them, and try again";

impl Slot {
    /// Says whether the request had to wait.
    pub async fn take_turn(&self) -> Result<bool> {
        let turns = &self.0.share.turns[self.0.lane as usize];
        let must_wait = turns.available_permits() == 0;
        let turn = wait_for(turns, PATIENCE, OWN_REQUESTS_AHEAD).await?;
        let held = self.0.held.lock();
        held.unwrap_or_else(|poisoned| poisoned.into_inner())
            .push(turn);
        Ok(must_wait)
    }

    pub async fn turn_to_upload(&self) -> Result<[OwnedSemaphorePermit; 2]> {
        let refusal = "other large uploads are under way; try again later";
        let own = wait_for(&self.0.share.large_uploads, LONGEST_WAIT_TO_UPLOAD, refusal).await?;
        let common = wait_for(&self.0.large_uploads, LONGEST_WAIT_TO_UPLOAD, refusal).await?;
        Ok([own, common])
    }

    /// A farmer with very many records takes long to score, so a caller gets one at a time.
    pub async fn turn_for_large_farmer(&self) -> Result<()> {
        let turn = || wait_for(&self.0.share.large_farmers, PATIENCE, OWN_REQUESTS_AHEAD);
        self.0.large_farmer.get_or_try_init(turn).await.map(drop)
    }

    /// Keeps the slot until a large answer has left, so that unread answers cannot pile up in memory.
    pub async fn keep_until_sent(self, response: Response) -> Response {
        let size = response.body().size_hint().exact();
        if size.is_some_and(|bytes| bytes < LARGE_ANSWER_BYTES) {
            return response;
        }
        let (head, body) = response.into_parts();
        if size.is_none() {
            let chunks = body.into_data_stream().inspect(move |_| {
                let _kept_with_the_stream = &self;
            });
            return Response::from_parts(head, Body::from_stream(chunks));
        }
        match to_bytes(body, usize::MAX).await {
            Ok(bytes) => {
                let unsent = Unsent { bytes, _slot: self };
                Response::from_parts(head, Bytes::from_owner(unsent).into())
            }
            Err(error) => Error::Internal(error.into()).into_response(),
        }
    }
}

struct Unsent {
    bytes: Bytes,
    _slot: Slot,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

async fn wait_for(
    permits: &Arc<Semaphore>,
    patience: Duration,
    refusal: &str,
) -> Result<OwnedSemaphorePermit> {
    match tokio::time::timeout(patience, permits.clone().acquire_owned()).await {
        Ok(Ok(permit)) => Ok(permit),
        _ => Err(Error::TooMany(refusal.into())),
    }
}
