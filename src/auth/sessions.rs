//! Signing in to the console. Only a hash of each session's token is stored.

use sqlx::PgPool;

use super::caller::{Caller, hash_key};
use super::passwords;
use super::users::User;
use crate::error::{Error, Result};
use crate::vault::{Vault, random_secret};

/// For one username in a quarter of an hour, on all replicas together.
const MOST_ATTEMPTS: i32 = 5;

impl User {
    pub fn as_caller(&self) -> Caller {
        Caller::signed_in(&self.username, self.role, self.places.clone())
    }
}

/// Returns the new session's token.
pub async fn sign_in(
    pool: &PgPool,
    vault: &Vault,
    username: &str,
    password: &str,
) -> Result<(User, String)> {
    let user = check_password(pool, vault, &username.trim().to_lowercase(), password).await?;
    let token = start(pool, user.id).await?;
    Ok((user, token))
}

/// An attempt is counted before it is checked, so that many at once gain nothing.
async fn check_password(
    pool: &PgPool,
    vault: &Vault,
    username: &str,
    password: &str,
) -> Result<User> {
    let typed = vault.hash(username);
    sqlx::query("DELETE FROM sign_in_attempts WHERE since < now() - interval '15 minutes'")
        .execute(pool)
        .await?;
    let statement = sqlx::query_scalar(
        "INSERT INTO sign_in_attempts AS earlier VALUES ($1, 1)
         ON CONFLICT (username) DO UPDATE SET attempts = earlier.attempts + 1 RETURNING attempts",
    );
    let attempts: i32 = statement.bind(typed).fetch_one(pool).await?;
    if attempts > MOST_ATTEMPTS {
        return Err(Error::TooMany(
            "too many wrong passwords; try again in 15 minutes".into(),
        ));
    }
    let query = sqlx::query_scalar(
        "SELECT password_hash FROM users WHERE username = $1 AND disabled_at IS NULL",
    );
    if !passwords::verify(password, query.bind(username).fetch_optional(pool).await?).await? {
        return Err(Error::WrongPassword);
    }
    let statement = sqlx::query_as(
        "WITH forgiven AS (DELETE FROM sign_in_attempts WHERE username = $1) SELECT * FROM users WHERE username = $2",
    );
    Ok(statement.bind(typed).bind(username).fetch_one(pool).await?)
}

async fn start(pool: &PgPool, user: i64) -> Result<String> {
    let token = random_secret();
    let statement =
        "WITH expired AS (DELETE FROM sessions WHERE created_at < now() - interval '1 day')
         INSERT INTO sessions VALUES ($1, $2)";
    sqlx::query(statement)
        .bind(hash_key(&token))
        .bind(user)
        .execute(pool)
        .await?;
    Ok(token)
}

/// A session ends after half an hour without use, and after twelve hours in any case.
pub async fn user_of(pool: &PgPool, token: &str) -> Result<Option<User>> {
    let statement = sqlx::query_as(
        "WITH live AS (
             SELECT owner FROM sessions
             WHERE hash = $1 AND used_at > now() - interval '30 minutes' AND created_at > now() - interval '12 hours'),
         renewed AS (UPDATE sessions SET used_at = now() WHERE hash = $1 AND used_at < now() - interval '1 minute' AND EXISTS (TABLE live))
         SELECT users.* FROM live JOIN users ON id = owner WHERE disabled_at IS NULL",
    );
    Ok(statement.bind(hash_key(token)).fetch_optional(pool).await?)
}

pub async fn sign_out(pool: &PgPool, token: &str) -> Result<()> {
    sqlx::query("DELETE FROM sessions WHERE hash = $1")
        .bind(hash_key(token))
        .execute(pool)
        .await?;
    Ok(())
}

/// Ends all of the user's sessions, and returns the token of a new one.
pub async fn change_password(
    pool: &PgPool,
    vault: &Vault,
    user: &User,
    old: &str,
    new: &str,
) -> Result<String> {
    if new == old || new.to_lowercase().contains(&user.username) {
        return Err(Error::invalid(
            "the new password must differ from the old one, and not hold the username",
        ));
    }
    let hash = passwords::hash(new).await?;
    check_password(pool, vault, &user.username, old).await?;
    let statement = "WITH ended AS (DELETE FROM sessions WHERE owner = $1)
                     UPDATE users SET password_hash = $2, must_change = false WHERE id = $1";
    sqlx::query(statement)
        .bind(user.id)
        .bind(hash)
        .execute(pool)
        .await?;
    start(pool, user.id).await
}
