//! Truth discovery: learns how far to trust each source, and scores every candidate value.
//!
//! Nothing here does I/O, and no result depends on the order in which claims arrive.

mod confidence;
mod evidence;
mod model;
mod plus;
mod point;
mod scores;
mod truthfinder;

pub use confidence::Confidence;
pub use evidence::{Answer, Evidence, Lineage, Verdict, is_sampled, sampling_share};
pub use model::{FieldModel, Method, Model};
pub use plus::{CalibrationReport, Copying};
pub use point::{Claim, MAX_CLAIMS_PER_POINT, Point, SourceId};
pub use scores::{Part, Scores, Workings};
