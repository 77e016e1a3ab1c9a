//! What a form sent.

use std::io;
use std::path::Path;

use axum::body::Body;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::{HeaderValue, header};
use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};

use crate::error::{Error, Result};
use crate::tables::Format;
use crate::values::text::tidy;

const MOST_PARTS: usize = 50;
const LONGEST_PART: usize = 8000;

#[derive(Clone, Default)]
pub struct Form(Vec<(String, String)>);

impl Form {
    /// Exactly as it was sent; `None` if the form has no such control.
    pub fn typed(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn text(&self, name: &str) -> &str {
        self.typed(name).unwrap_or_default().trim()
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
            .collect()
    }

    pub fn is_ticked(&self, name: &str) -> bool {
        self.typed(name).is_some()
    }

    /// Items separated by commas; `None` if there are none.
    pub fn list(&self, name: &str) -> Option<Vec<&str>> {
        self.optional(name).map(|text| {
            text.split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .collect()
        })
    }

    /// In Odia digits too.
    pub fn number(&self, name: &str) -> Result<Option<serde_json::Number>> {
        let read = |text| {
            tidy(text)
                .parse()
                .map_err(|_| Error::invalid(format!("`{name}` must be a number, without commas")))
        };
        self.optional(name).map(read).transpose()
    }

    /// Leaves a form's file, which must be its last control, as the body of the request, still unread.
    pub async fn take_from(request: Request) -> Result<(Self, Request)> {
        let (mut head, body) = request.into_parts();
        let is_multipart = head
            .headers
            .get(header::CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"));
        let mut whole = Request::from_parts(head.clone(), body);
        if !is_multipart {
            let axum::Form(pairs) = axum::Form::from_request(whole, &())
                .await
                .map_err(|_| unreadable())?;
            return Ok((Self(pairs), Request::from_parts(head, Body::empty())));
        }
        axum::extract::DefaultBodyLimit::disable().apply(&mut whole);
        let multipart = Multipart::from_request(whole, &())
            .await
            .map_err(|_| unreadable())?;
        let ((form_sender, form), (chunk_sender, mut chunks)) =
            (oneshot::channel(), mpsc::channel(8));
        tokio::spawn(async move {
            if split(multipart, form_sender, &chunk_sender).await.is_none() {
                let _ = chunk_sender
                    .send(Err(io::Error::other("the upload broke off")))
                    .await;
            }
        });
        let form: Self = form.await.map_err(|_| unreadable())?;
        let media_type = Format::of_path(Path::new(form.text("file"))).media_type();
        head.headers
            .insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
        let file = futures_util::stream::poll_fn(move |context| chunks.poll_recv(context));
        Ok((form, Request::from_parts(head, Body::from_stream(file))))
    }
}

fn unreadable() -> Error {
    Error::Malformed("the form could not be read, or is over the limit of 2 MiB".into())
}

/// Sends the controls, with the file's name as `file`, and then streams the file. It never touches a disk unsealed.
async fn split(
    mut multipart: Multipart,
    form: oneshot::Sender<Form>,
    file: &mpsc::Sender<io::Result<Bytes>>,
) -> Option<()> {
    let mut pairs = Vec::new();
    while pairs.len() < MOST_PARTS {
        let mut part = multipart.next_field().await.ok()??;
        if let Some(file_name) = part.file_name() {
            pairs.push(("file".into(), file_name.into()));
            form.send(Form(pairs)).ok()?;
            while let Some(chunk) = part.chunk().await.ok()? {
                file.send(Ok(chunk)).await.ok()?;
            }
            return Some(());
        }
        let mut value = Vec::new();
        while let Some(chunk) = part.chunk().await.ok()? {
            value.extend(chunk);
            (value.len() <= LONGEST_PART).then_some(())?;
        }
        pairs.push((part.name()?.into(), String::from_utf8(value).ok()?));
    }
    None
}
