//! Predicts a count for each village, from themes of covariates, for regions that may never have been seen.
//!
//! The two tiers follow the method that IDinsight built for Educate Girls. `docs/villages.md` describes it.

mod backtest;
mod blend;
mod itinerary;
mod plan;
mod predictions;
mod selection;
mod shift;
mod table;
mod tiers;

pub use itinerary::{Itinerary, Stop};
pub use plan::Plan;
pub use predictions::Prediction;
pub use selection::{Forecast, Report, forecast};
pub use table::{Area, Table};
