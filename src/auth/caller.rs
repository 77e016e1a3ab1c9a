//! Whoever is behind a request.

use sha2::{Digest, Sha256};

use super::area::Area;
use super::roles::{Permission, Role};
use crate::catalogue::{Catalogue, RegisteredSource};
use crate::error::{Error, Result};
use crate::values::text::tidy;
use crate::values::without_aadhaar;

pub(super) const LONGEST_NAME: usize = 200;

pub type KeyHash = [u8; 32];

/// Keys are long and random, so a fast hash is enough.
pub fn hash_key(key: &str) -> KeyHash {
    Sha256::digest(key).into()
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Caller {
    /// How the audit log names the caller.
    pub actor: String,
    /// Where the portal's user begins in `actor`, if it names one.
    #[sqlx(skip)]
    user_from: Option<usize>,
    /// Tells one person from another, as approvals need. A portal is nobody until it names its user.
    person: Option<String>,
    /// Whose share of the service the request uses: an account, a key with its rotations, or an agreement.
    pub principal: String,
    requests_per_minute: Option<i32>,
    pub role: Role,
    pub agreement: Option<i64>,
    source: Option<String>,
    places: Option<Vec<String>>,
    pub(super) hash: KeyHash,
}

impl Caller {
    /// The holder of the key that the service was started with.
    pub fn founding_admin() -> Self {
        Self {
            actor: "admin key".into(),
            user_from: None,
            person: Some("admin key".into()),
            principal: "admin key".into(),
            requests_per_minute: None,
            role: Role::Admin,
            agreement: None,
            source: None,
            places: None,
            hash: KeyHash::default(),
        }
    }

    pub fn signed_in(username: &str, role: Role, places: Option<Vec<String>>) -> Self {
        Self {
            actor: format!("user {username}"),
            person: Some(person_named(username)),
            principal: format!("user {username}"),
            role,
            places,
            ..Self::founding_admin()
        }
    }

    /// Only the portal acts for others. Its users are taken to be the console's of the same name.
    pub fn act_for(&mut self, user: &str) -> Result<()> {
        let user = tidy(user);
        if self.role != Role::Portal {
            return Err(Error::invalid("only a portal key sends `On-Behalf-Of`"));
        }
        if !(1..=LONGEST_NAME).contains(&user.len()) {
            return Err(Error::invalid(format!(
                "`On-Behalf-Of` must have from 1 to {LONGEST_NAME} bytes"
            )));
        }
        self.user_from = Some(self.actor.len());
        self.actor = format!("{} for {}", self.actor, without_aadhaar(user.to_string()));
        self.person = Some(person_named(&user));
        Ok(())
    }

    /// The actor, without the user whom the portal acts for.
    pub fn key_actor(&self) -> &str {
        &self.actor[..self.user_from.unwrap_or(self.actor.len())]
    }

    /// Not so for an account, or for the key that the service was started with.
    pub(super) fn has_stored_key(&self) -> bool {
        self.hash != KeyHash::default()
    }

    /// The requests that a key may make in a minute, where `usual` is the rate for people.
    pub fn rate_limit(&self, usual: i32) -> Option<i32> {
        let is_a_person = matches!(
            self.role,
            Role::Operator | Role::ExtensionWorker | Role::Officer
        );
        self.requests_per_minute.or(is_a_person.then_some(usual))
    }

    pub fn may<P: Permission>(&self) -> bool {
        P::ROLES.contains(&self.role)
    }

    pub fn person(&self) -> Result<&str> {
        self.person.as_deref().ok_or(Error::invalid(
            "the portal must name the user that it acts for, in the header `On-Behalf-Of`",
        ))
    }

    pub fn area(&self, catalogue: &Catalogue) -> Area {
        self.places.as_ref().map_or_else(Area::everywhere, |codes| {
            Area::of_codes(&catalogue.places, codes)
        })
    }

    /// The caller's area, narrowed to a place if a filter names one.
    pub fn area_within(&self, catalogue: &Catalogue, place: Option<&str>) -> Result<Area> {
        let path = place.map_or(Ok(""), |code| catalogue.known_place(code))?;
        Ok(self.area(catalogue).within(path))
    }

    pub fn sees_source(&self, name: &str) -> bool {
        self.source.as_ref().is_none_or(|own| own == name)
    }

    pub fn source<'a>(&self, catalogue: &'a Catalogue, name: &str) -> Result<&'a RegisteredSource> {
        if !self.sees_source(name) {
            return Err(Error::NotFound("source"));
        }
        catalogue.source(name)
    }
}

fn person_named(username: &str) -> String {
    format!("user {}", hex::encode(hash_key(&username.to_lowercase())))
}
