//! Which records belong to which farmer: linking as they arrive, the monthly pass, and reviewers' decisions.

mod arrivals;
mod decisions;
mod matches;
mod merges;
mod model;
mod moves;
mod neighbourhood;
pub mod pass;
mod reviews;
mod strays;

pub use arrivals::ArrivalLinker;
pub use decisions::{Decision, decide};
pub use matches::{Match, find_matches};
pub use merges::{Merge, list_merges, merge, merge_farmers, survivor_of, undo_merge};
pub use moves::{RecordKey, spare_from_merges, split};
pub use reviews::{Review, list_reviews, review};
