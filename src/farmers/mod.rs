//! Golden records. Each is computed when it is read, from the published model and the farmer's records.

mod address;
mod assess;
mod candidates;
mod dossier;
mod explanation;
pub mod exports;
mod flags;
mod golden;
mod history;
mod lookup;
mod names;
pub mod profiles;
mod ruled;
pub mod villages;

pub use address::Address;
pub use assess::{Assessed, Shown, Summary};
pub use dossier::Dossier;
pub use explanation::{Explanation, Locator, explain};
pub use flags::{Flagged, flagged_page};
pub use golden::{GoldenRecord, GoldenValue, Values};
pub use history::{RecordVersion, record_versions};
pub use lookup::{Lookup, look_up};
pub use ruled::Ruled;
