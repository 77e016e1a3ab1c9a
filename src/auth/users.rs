//! Personal accounts for the console.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use utoipa::ToSchema;

use super::area::{check_scope, describe_scope};
use super::caller::LONGEST_NAME;
use super::passwords;
use super::roles::Role;
use crate::audit;
use crate::catalogue::Catalogue;
use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::values::text::tidy;
use crate::vault::random_secret;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    /// Up to 64 letters, digits, `.`, `_`, `-` and `@`. Case does not matter.
    pub username: String,
    pub name: String,
    /// `admin`, `officer`, `extension_worker` or `operator`.
    pub role: Role,
    /// The codes of the places whose farmers they may see. Without it, all farmers.
    pub places: Option<Vec<String>>,
}

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct User {
    pub id: i64,
    pub username: String,
    pub name: String,
    pub role: Role,
    pub places: Option<Vec<String>>,
    /// Whether they have yet to choose a password of their own.
    pub must_change: bool,
    pub created_at: DateTime<Utc>,
    pub disabled_at: Option<DateTime<Utc>>,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedUser {
    #[serde(flatten)]
    pub about: User,
    /// Shown only this once, and good only for choosing another.
    #[schema(required = false)]
    pub password: String,
}

impl User {
    fn noted(self, verb: &str) -> Self {
        let scope = describe_scope(self.role, self.places.as_deref());
        audit::note(format!(
            "{verb} account {} ({}), {scope}",
            self.id, self.username
        ));
        self
    }
}

fn first_password() -> String {
    random_secret()[..16].into()
}

pub async fn create_user(
    pool: &PgPool,
    catalogue: &Catalogue,
    new: &NewUser,
) -> Result<IssuedUser> {
    let (username, name) = (new.username.trim().to_lowercase(), tidy(&new.name));
    let is_plain = username
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"._-@".contains(&byte));
    Error::first_of([
        (
            !is_plain || !(1..=64).contains(&username.len()),
            "`username` is up to 64 letters, digits, `.`, `_`, `-` and `@`",
        ),
        (
            !(1..=LONGEST_NAME).contains(&name.len()),
            "`name` is blank or too long",
        ),
        (
            matches!(new.role, Role::Portal | Role::Source | Role::Partner),
            "that role is for programs; make it a key instead",
        ),
    ])?;
    check_scope(catalogue, new.role, new.places.as_deref())?;
    let password = first_password();
    let statement = sqlx::query_as(
        "INSERT INTO users (username, name, role, places, password_hash)
         VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING *",
    );
    let statement = statement
        .bind(username)
        .bind(name)
        .bind(new.role)
        .bind(&new.places)
        .bind(passwords::hash(&password).await?);
    let about = statement
        .fetch_optional(pool)
        .await?
        .map(|user: User| user.noted("made"))
        .ok_or(Error::conflict("someone already has this username"))?;
    Ok(IssuedUser { about, password })
}

/// Ends the user's sessions, and enables the account if it was disabled.
pub async fn reset_password(pool: &PgPool, id: i64) -> Result<IssuedUser> {
    let password = first_password();
    let statement = sqlx::query_as(
        "WITH ended AS (DELETE FROM sessions WHERE owner = $1)
         UPDATE users SET password_hash = $2, must_change = true, disabled_at = NULL WHERE id = $1 RETURNING *",
    );
    let about = statement
        .bind(id)
        .bind(passwords::hash(&password).await?)
        .fetch_optional(pool)
        .await?
        .map(|user: User| user.noted("reset the password of"));
    Ok(IssuedUser {
        about: about.ok_or(Error::NotFound("user"))?,
        password,
    })
}

pub async fn disable_user(pool: &PgPool, id: i64) -> Result<()> {
    let statement = sqlx::query_as(
        "UPDATE users SET disabled_at = coalesce(disabled_at, now()) WHERE id = $1 RETURNING *",
    );
    statement
        .bind(id)
        .fetch_optional(pool)
        .await?
        .map(|user: User| _ = user.noted("disabled"))
        .ok_or(Error::NotFound("user"))
}

/// By username.
pub async fn list_users(pool: &PgPool, paging: &Paging) -> Result<Page<User>> {
    let query = sqlx::query_as(
        "SELECT * FROM users WHERE username > coalesce($1, '') ORDER BY username LIMIT $2",
    );
    let users = query
        .bind(&paging.after)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(users, |user: &User| user.username.clone())
}
