//! Questions about golden records: who meets some criteria, and what is grown where.

mod condition;
mod criteria;
mod find;
mod sieve;
mod totals;

pub use criteria::{Criteria, Rule, list_criteria, put_criteria, saved_criteria};
pub use find::{Found, SearchPage, find};
pub use sieve::{Eligibility, Sieve};
pub use totals::{Total, Totals, TotalsQuery, totals_in};
