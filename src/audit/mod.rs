//! Who read or changed what. An entry is durable before the answer leaves, and sealed against alteration.

mod entries;
mod seals;
mod verification;
mod writing;

pub use entries::{Entry, list};
pub use seals::{Seal, prune};
pub use verification::{Verification, verify};
pub use writing::Audit;
