//! Who is calling, and what they may do.

mod area;
mod caller;
mod keys;
mod passwords;
mod rates;
mod roles;
pub mod sessions;
mod users;

pub use area::Area;
pub use caller::{Caller, KeyHash, hash_key};
pub use keys::{
    IssuedKey, Key, NewKey, callers_by_hash, create_key, list_keys, require_in_force, revoke_key,
    rotate_key,
};
pub use rates::Rates;
pub use roles::{Permission, Role, may};
pub use users::{IssuedUser, NewUser, User, create_user, disable_user, list_users, reset_password};
