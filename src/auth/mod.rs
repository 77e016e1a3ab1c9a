//! Who is calling, and what they may do.

mod area;
mod keys;
mod roles;

pub use area::Area;
pub use keys::{
    Caller, IssuedKey, Key, KeyHash, NewKey, callers_by_hash, create_key, hash_key, list_keys,
    require_in_force, revoke_key, rotate_key,
};
pub use roles::{Permission, Role, may};
