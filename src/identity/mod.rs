//! Which records belong to which farmer: linking as they arrive, the monthly pass, and reviewers' decisions.
//!
//! Each record stands under an id, its anchor: the one that its source gives, unless a split or the linker
//! chose another. Its holder is the farmer whom that id stands for after the merges that stand. Whatever
//! changes an anchor or a merge calls `move_records`, and nothing else changes a holder.

mod arrivals;
mod decisions;
mod matches;
mod merges;
mod model;
mod moves;
mod neighbourhood;
pub mod pass;
mod reviews;
mod settlement;
mod splits;
mod strays;
mod vouching;

pub use arrivals::ArrivalLinker;
pub use decisions::{Decision, decide};
pub use matches::{Match, find_matches};
pub use merges::{Merge, list_merges, merge, merge_farmers, survivor_of, undo_merge};
pub use moves::{Cause, Move, begin_about, last_change, move_records, settle_erasures};
pub use reviews::{Review, list_reviews, review};
pub use splits::{RecordKey, split};
pub use vouching::spare_from_merges;
