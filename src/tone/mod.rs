//! The tone of audit prose, by a weighted list of expressions and, where it does better, a classifier.
//!
//! The method was first used on the reports of France's Cour des Comptes. `docs/reports.md` describes it.

mod classifier;
mod context;
mod documents;
mod expressions;
mod features;
mod judge;
mod label;
mod words;

pub use classifier::{Assessment, Classifier, Labelled, MAX_LABELLED, read_labelled};
pub use documents::{Kind, MAX_DOCUMENT_BYTES, docx_text, pdf_text, require_prose};
pub use expressions::{
    Expression, Hit, List, audit_expressions, expressions_csv, read_expressions,
};
pub use judge::{Judge, Sentence};
pub use label::Label;
pub use words::sentences;
