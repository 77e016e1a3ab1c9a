//! The demo's keys and sign-ins.

use crate::auth::{self, NewKey, NewUser, Role, sessions};
use crate::db::Paging;
use crate::registry::Registry;
use crate::vault::random_secret;

pub struct SignIn {
    pub username: &'static str,
    pub password: String,
}

pub async fn make_keys(registry: &Registry) -> anyhow::Result<Vec<(String, String)>> {
    let (snapshot, mut keys) = (registry.snapshot().await?, Vec::new());
    for role in [Role::Portal, Role::Operator, Role::Officer, Role::Partner] {
        let agreement = (role == Role::Partner).then_some(1);
        let new = NewKey {
            name: format!("demo {role}"),
            role,
            source: None,
            places: None,
            agreement,
            expires_at: None,
            requests_per_minute: None,
        };
        keys.push((
            role.to_string(),
            auth::create_key(&registry.pool, &snapshot.catalogue, &new)
                .await?
                .key,
        ));
    }
    Ok(keys)
}

/// The extension worker has the first district.
pub async fn make_users(registry: &Registry) -> anyhow::Result<Vec<SignIn>> {
    let (pool, snapshot, mut sign_ins) = (&registry.pool, registry.snapshot().await?, Vec::new());
    let earlier = auth::list_users(pool, &Paging::longest()).await?.items;
    let roles = [
        ("admin", Role::Admin),
        ("officer", Role::Officer),
        ("worker", Role::ExtensionWorker),
        ("operator", Role::Operator),
    ];
    for (username, role) in roles {
        let places = (role == Role::ExtensionWorker)
            .then(|| vec![snapshot.catalogue.places.all()[0].code.clone()]);
        let new = NewUser {
            username: username.into(),
            name: format!("Demo {username}"),
            role,
            places,
        };
        let issued = match earlier.iter().find(|user| user.username == username) {
            Some(user) => auth::reset_password(pool, user.id).await?,
            None => auth::create_user(pool, &snapshot.catalogue, &new).await?,
        };
        let password = random_secret()[..12].to_owned();
        sessions::change_password(
            pool,
            &registry.vault,
            &issued.about,
            &issued.password,
            &password,
        )
        .await?;
        sign_ins.push(SignIn { username, password });
    }
    Ok(sign_ins)
}
