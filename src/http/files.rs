//! Files in request and response bodies.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::HeaderMap;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use encoding_rs::Encoding;
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tokio_util::io::{StreamReader, SyncIoBridge};

use super::app::App;
use crate::error::{Error, Result};
use crate::tables::{Format, Layout, MAX_FILE_BYTES, XLSX_MEDIA_TYPE};

/// Smaller uploads, such as one record, never wait behind large ones.
const SMALL_UPLOAD_BYTES: u64 = 64 << 10;
const LONGEST_WAIT_FOR_A_TURN: Duration = Duration::from_secs(600);
/// Many clients read the answer only after sending everything, and would miss an early refusal.
const LINGER: Duration = Duration::from_secs(5);
/// Without it, Excel takes UTF-8 for the machine's code page, and Odia is lost.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// An uploaded table, not yet read.
pub struct Upload {
    pub layout: Layout,
    app: Arc<App>,
    body: Body,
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
            body: request.into_body(),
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
            body: request.into_body(),
        }))
    }
}

pub type Incoming = Box<dyn Read + Send>;

impl Upload {
    /// Hands the file to `consume`, which must read it away from the async threads.
    pub async fn read<T, Consuming>(
        self,
        consume: impl FnOnce(Incoming, Layout) -> Consuming,
    ) -> Result<T>
    where
        Consuming: Future<Output = Result<T>>,
    {
        let turn = tokio::time::timeout(LONGEST_WAIT_FOR_A_TURN, self.app.large_uploads.acquire());
        let _turn = match self.is_small {
            true => None,
            false => Some(turn.await.map_err(|_| {
                Error::TooMany("other large uploads are under way; try again later".into())
            })?),
        };
        let (sender, mut receiver) = mpsc::channel(8);
        let receiving = tokio::spawn(forward(self.body, sender));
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
async fn forward(body: Body, reader: mpsc::Sender<io::Result<Bytes>>) {
    let mut chunks = body.into_data_stream().map_err(io::Error::other);
    while let Some(chunk) = chunks.next().await {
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
