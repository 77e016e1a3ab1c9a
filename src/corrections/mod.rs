//! Corrections: people's rulings on values, which outweigh the sources until they are reverted.

mod decisions;
mod effect;
mod proposals;
mod requests;
mod store;

pub use decisions::{Rejection, Reversion, approve, reject, revert};
pub use proposals::{Desk, Proposal, begin};
pub use requests::{NewCorrection, NewPlot, Request, add_plot, correct, remove_plot};
pub use store::{
    Action, Correction, Status, correction, count_pending, history, list_pending, withdraw_answers,
};
