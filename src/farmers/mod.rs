//! Golden records. Each is computed when it is read, from the published model and the farmer's records.

mod address;
mod assess;
mod candidates;
mod crop_years;
mod dossier;
mod explanation;
pub mod exports;
mod flags;
mod golden;
mod history;
mod index;
mod lookup;
mod names;
pub mod profiles;
mod ruled;
mod scan;
pub mod villages;
mod visibility;

pub use address::Address;
pub use assess::{Assessed, Shown, Summary};
pub use crop_years::CropYearCounts;
pub use dossier::Dossier;
pub use explanation::{Explanation, Locator, explain};
pub use flags::{Flagged, flagged_page};
pub use golden::{GoldenPlot, GoldenRecord, GoldenSeason, GoldenValue, Values};
pub use history::{RecordVersion, record_versions};
pub use index::{Index, await_summaries, crop_year_in_use};
pub use lookup::{Lookup, look_up};
pub use ruled::Ruled;
pub use scan::Scan;
pub use visibility::{keep_visible, visible_among};
