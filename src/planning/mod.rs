//! Where field visits will find the most. Nothing here has any say in a farmer's record.

mod inputs;
mod jobs;
mod plans;
mod visits;

pub use jobs::{
    NewRanking, Ranked, Ranking, list_rankings, ranking, request_ranking, work_on_next,
};
pub use plans::{WRONG_RECORDS, list_outcomes, plan, put_plan, put_table};
pub use visits::{Visit, record_visit};
