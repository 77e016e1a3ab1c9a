//! Argon2id, kept off the async threads and to a bounded share of the machine.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;

use crate::error::{Error, Result};

const LENGTHS: std::ops::RangeInclusive<usize> = 10..=200;
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// A flood of sign-ins can take one core, and no more.
static TURNS: Semaphore = Semaphore::const_new(1);

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = tokio::time::timeout(LONGEST_WAIT, TURNS.acquire()).await;
    let _turn =
        turn.map_err(|_| Error::TooMany("many people are signing in; try again shortly".into()))?;
    Ok(tokio::task::spawn_blocking(work).await?)
}

pub async fn hash(password: &str) -> Result<String> {
    if !LENGTHS.contains(&password.chars().count()) {
        return Err(Error::invalid(format!(
            "a password has from {} to {} characters",
            LENGTHS.start(),
            LENGTHS.end()
        )));
    }
    let password = password.to_owned();
    let hashed = in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hashed.map_err(anyhow::Error::msg)?.to_string())
}

/// Takes as long without a `hash`, so that the time does not show which usernames exist.
pub async fn verify(password: &str, hash: Option<String>) -> Result<bool> {
    let password = password.to_owned();
    in_turn(
        move || match hash.and_then(|hash| PasswordHash::new(&hash).ok()) {
            Some(hash) => Argon2::default()
                .verify_password(password.as_bytes(), &hash)
                .is_ok(),
            None => {
                let _ = Argon2::default().hash_password(password.as_bytes());
                false
            }
        },
    )
    .await
}
