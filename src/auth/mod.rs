//! Who is calling, and what they may do.

mod area;
mod keys;
mod roles;

pub use area::Area;
pub use keys::{
    Caller, IssuedKey, Key, KeyHash, NewKey, callers_by_hash, create_key, hash_key, list_keys,
    revoke_key,
};
pub use roles::{Permission, Role, may};
