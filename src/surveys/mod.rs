//! Phone surveys: the check on whether confidences are true, and what the next run learns from.

mod answers;
mod calls;
mod draw;
mod findings;
mod report;
mod rulings;
mod statistics;
mod store;

pub use answers::{AnswersReport, ReturnedSheet};
pub use calls::{Call, call, next_to_call};
pub use draw::{NewSurvey, draw};
pub use findings::{Finding, findings, wrong_by_village};
pub use report::{Caught, SurveyReport, caught_by_threshold, latest_figures, report};
pub use statistics::Figures;
pub use store::{Survey, list_surveys, sheet, survey};
