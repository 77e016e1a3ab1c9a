//! Who read or changed what. An entry is durable before the answer leaves, and sealed against alteration.

mod downloads;
mod entries;
mod notes;
mod seals;
mod verification;
mod writing;

pub use downloads::DownloadLog;
pub use entries::{Entry, list};
pub use notes::{Note, note, note_about, taking_notes};
pub use seals::{Seal, prune};
pub use verification::{Verification, verify};
pub use writing::Audit;
