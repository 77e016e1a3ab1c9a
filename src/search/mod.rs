//! Questions about golden records: who meets some criteria, and what is grown where.

mod criteria;
mod find;
mod totals;

pub use criteria::{
    Criteria, Eligibility, Rule, Sieve, list_criteria, put_criteria, saved_criteria,
};
pub use find::{Found, find};
pub use totals::{Total, Totals, TotalsQuery, totals_in};
