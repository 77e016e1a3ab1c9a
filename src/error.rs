//! What can go wrong with a request, in terms that a caller can act on.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;

use crate::tables::TableError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("send a valid API key as `Authorization: Bearer KEY`")]
    Unauthenticated,
    #[error("the username or the password is wrong")]
    WrongPassword,
    #[error("{0}")]
    Forbidden(String),
    /// Also what lies outside the caller's scope, so that the two cannot be told apart.
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("this farmer has been merged into {0}")]
    Merged(String),
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    UnsupportedFormat(String),
    #[error("{0}")]
    TooMany(String),
    #[error("{limit} requests a minute are allowed; try again in {seconds} seconds")]
    OverRate { limit: i32, seconds: i32 },
    /// Nothing was done.
    #[error("{0}")]
    Busy(&'static str),
    #[error("{0}")]
    Unavailable(String),
    #[error(transparent)]
    Internal(#[from] anyhow::Error),
}

impl Error {
    pub fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid(reason.into())
    }

    /// Refuses an input for the first of these reasons that holds.
    pub fn first_of<'a>(faults: impl IntoIterator<Item = (bool, &'a str)>) -> Result<()> {
        let fault = faults.into_iter().find(|(holds, _)| *holds);
        fault.map_or(Ok(()), |(_, reason)| Err(Self::invalid(reason)))
    }

    pub fn conflict(reason: impl Into<String>) -> Self {
        Self::Conflict(reason.into())
    }
}

impl From<TableError> for Error {
    fn from(error: TableError) -> Self {
        match error {
            TableError::Malformed(reason) => Self::Invalid(reason),
            TableError::TooLarge(reason) => Self::TooLarge(reason),
            TableError::Interrupted(_) => Self::Malformed(error.to_string()),
        }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|error| error.code());
        let unavailable = |reason: &str| Self::Unavailable(format!("{reason}; try again shortly"));
        match (&error, code.as_deref()) {
            (sqlx::Error::PoolTimedOut, _) => unavailable("the database is busy or out of reach"),
            (sqlx::Error::Io(_) | sqlx::Error::PoolClosed | sqlx::Error::WorkerCrashed, _)
            | (_, Some("57P01" | "57P02" | "57P03")) => unavailable("the database is out of reach"),
            (_, Some("53100")) => unavailable("the database's disk is full"),
            (_, Some("40001" | "40P01" | "55P03")) => {
                Self::Busy("another request is changing the same data; try again shortly")
            }
            (_, Some("22003" | "22008")) => Self::invalid("a number or a date is out of range"),
            (_, Some("22021" | "22P05")) => Self::invalid("text cannot hold a NUL character"),
            // Only the message: Postgres's detail can quote a row.
            _ => Self::Internal(anyhow::anyhow!("{error}")),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Internal(error.into())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::StorageFull => {
                Self::Unavailable("the service's disk is full".into())
            }
            _ => Self::Internal(error.into()),
        }
    }
}

/// Turns a panic into an error, for background work that must go on.
pub async fn without_panic<T>(task: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = AssertUnwindSafe(task).catch_unwind().await;
    outcome.unwrap_or_else(|_| Err(anyhow::anyhow!("a background task panicked").into()))
}
