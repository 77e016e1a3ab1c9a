//! Inspection and audit reports, and their tone. Nothing here has any say in a farmer's record.

mod extraction;
mod labels;
mod offices;
mod store;
mod training;

pub use extraction::{PDF_COMMAND, answer_as_pdf_reader, text_of};
pub use labels::{Question, draw_sentences, put_labels, unlabelled};
pub use offices::{Office, offices};
pub use store::{NewReport, Report, Scored, add_report, delete_report, list_reports, report};
pub use training::{assessment, expressions, put_expressions, train_if_due};
