//! Stored source records: their packed form, and reading them farmer by farmer.

pub mod keys;
pub mod packing;
pub mod rulings;
pub mod stale;
mod store;

pub use store::{
    Record, belonging_to, by_farmer, farmers_by_key, of_each, of_farmers, of_source_after,
    page_after, with_keys,
};
