//! Files in request bodies.

use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::http::header;
use bytes::Bytes;
use encoding_rs::Encoding;
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tokio_util::io::{StreamReader, SyncIoBridge};

use super::admission::Authenticated;
use super::app::App;
use super::extract::whole_body;
use super::lanes::Slot;
use crate::auth;
use crate::error::{Error, Result};
use crate::tables::{Format, Layout, MAX_FILE_BYTES, XLSX_MEDIA_TYPE, is_compressed};

/// Smaller uploads, such as one record, never wait behind large ones.
const SMALL_UPLOAD_BYTES: u64 = 64 << 10;
/// A large upload has a turn that others may be waiting for. After the grace, it must keep up this average.
const SLOWEST_BYTES_PER_SECOND: f64 = 1024.0;
const GRACE: Duration = Duration::from_secs(30);
/// Many clients read the answer only after sending everything, and would miss an early refusal.
const LINGER: Duration = Duration::from_secs(5);

/// An uploaded table, not yet read.
pub struct Upload {
    pub layout: Layout,
    app: Arc<App>,
    request: Request,
    is_small: bool,
}

/// The body's own hint of its size is lost when it is given a timeout.
pub fn declared_length(headers: &HeaderMap) -> Option<u64> {
    headers
        .get(header::CONTENT_LENGTH)?
        .to_str()
        .ok()?
        .parse()
        .ok()
}

impl FromRequest<Arc<App>> for Upload {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let header = |name| {
            request
                .headers()
                .get(name)
                .and_then(|value| value.to_str().ok())
        };
        let length = declared_length(request.headers());
        if length > Some(MAX_FILE_BYTES) {
            return Err(Error::TooLarge(
                "the file is over the limit of 16 GiB; send it in parts".into(),
            ));
        }
        let media_type: Option<mime::Mime> =
            header(header::CONTENT_TYPE).and_then(|text| text.parse().ok());
        let format = media_type
            .as_ref()
            .and_then(|media_type| Format::of_media_type(media_type.essence_str()))
            .ok_or_else(|| {
                Error::UnsupportedFormat(format!(
                    "set Content-Type to text/csv, application/json, \
                     application/x-ndjson or {XLSX_MEDIA_TYPE}"
                ))
            })?;
        let label = media_type
            .as_ref()
            .and_then(|media_type| media_type.get_param(mime::CHARSET));
        let charset = label.map(|label| {
            Encoding::for_label(label.as_str().as_bytes()).ok_or_else(|| {
                Error::UnsupportedFormat(format!("`{label}` is not a known charset"))
            })
        });
        let layout = Layout {
            format,
            charset: charset.transpose()?,
            sheet: None,
        };
        Ok(Self {
            is_small: format != Format::Xlsx
                && length.is_some_and(|bytes| bytes <= SMALL_UPLOAD_BYTES),
            layout,
            app: app.clone(),
            request,
        })
    }
}

/// An upload whose bytes say what it is, whatever its `Content-Type`.
pub struct AnyFile(pub Upload);

impl FromRequest<Arc<App>> for AnyFile {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self> {
        let media_type = request.headers().get(header::CONTENT_TYPE);
        if media_type.is_some_and(|given| given.as_bytes().starts_with(b"multipart/")) {
            return Err(Error::UnsupportedFormat(
                "send the file itself as the body, as `curl --data-binary @FILE` does".into(),
            ));
        }
        Ok(Self(Upload {
            is_small: false,
            layout: Layout::default(),
            app: app.clone(),
            request,
        }))
    }
}

pub type Incoming = Box<dyn Read + Send>;

impl Upload {
    /// Hands the file to `consume`, which must read it away from the async threads. A large file fails
    /// at its end if the key has been revoked meanwhile.
    pub async fn read<T, Consuming>(
        self,
        consume: impl FnOnce(Incoming, Layout) -> Consuming,
    ) -> Result<T>
    where
        Consuming: Future<Output = Result<T>>,
    {
        let (head, mut body) = self.request.into_parts();
        if self.is_small {
            let bytes = whole_body(body).await?;
            if !is_compressed(&bytes) {
                return consume(Box::new(Cursor::new(bytes)), self.layout).await;
            }
            body = bytes.into();
        }
        let slot = head
            .extensions
            .get::<Slot>()
            .ok_or(Error::Unauthenticated)?;
        let _turn = slot.turn_to_upload().await?;
        let (sender, mut receiver) = mpsc::channel(8);
        let known = head.extensions.get::<Arc<Authenticated>>().cloned();
        let receiving = tokio::spawn(async move {
            forward(body, &sender).await;
            if let Some(known) = known
                && let Err(error) =
                    auth::require_in_force(&self.app.registry.pool, &known.caller).await
            {
                let _ = sender.send(Err(io::Error::other(error))).await;
            }
        });
        let chunks = futures_util::stream::poll_fn(move |context| receiver.poll_recv(context));
        let outcome = consume(
            Box::new(SyncIoBridge::new(StreamReader::new(chunks))),
            self.layout,
        )
        .await;
        receiving.await?;
        outcome
    }

    /// For a consumer that needs no database.
    pub async fn read_blocking<T: Send + 'static>(
        self,
        consume: impl FnOnce(Incoming, &Layout) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read(async |file, layout| {
            tokio::task::spawn_blocking(move || consume(file, &layout)).await?
        })
        .await
    }
}

/// An upload that breaks off reaches the reader as an error, never as the end of the file.
async fn forward(body: Body, reader: &mpsc::Sender<io::Result<Bytes>>) {
    let mut chunks = body.into_data_stream().map_err(io::Error::other);
    let mut allowance = GRACE;
    loop {
        let asked = Instant::now();
        let chunk = match tokio::time::timeout(allowance, chunks.next()).await {
            Ok(Some(chunk)) => chunk,
            Ok(None) => return,
            Err(_) => Err(io::Error::other("it came at under 1 KiB a second")),
        };
        let bytes = chunk.as_ref().map_or(0, Bytes::len);
        allowance = allowance.saturating_sub(asked.elapsed())
            + Duration::from_secs_f64(bytes as f64 / SLOWEST_BYTES_PER_SECOND);
        let is_broken = chunk.is_err();
        if reader.send(chunk).await.is_err() && !is_broken {
            let _ = tokio::time::timeout(LINGER, chunks.try_for_each(async |_| Ok(()))).await;
            return;
        }
        if is_broken {
            return;
        }
    }
}
