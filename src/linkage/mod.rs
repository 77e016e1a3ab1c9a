//! Record linkage: which records are one person, learned without labels.
//!
//! It extends Fellegi and Sunter (1969) with a third kind of pair, relatives, and compares whole
//! people rather than single records. Nothing here does I/O. `docs/linking.md` explains the method.

mod blocking;
mod clustering;
mod compare;
mod fitting;
mod people;
mod weights;

pub use clustering::{Doubt, Group, Outcome, cluster};
pub use fitting::fit;
pub use people::People;
pub use weights::{Comparison, LinkModel, Scorer, Verdict};
