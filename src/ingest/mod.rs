//! Loads a source's export: all of it or none, and with no effect when it is sent again.
//!
//! The file is read and checked first, without the database. Only then is it compared with what
//! is stored, and applied in one transaction.

mod apply;
mod comparison;
mod crowding;
mod first;
mod joining;
mod linking;
mod loads;
mod problems;
mod reading;
mod rollback;
mod rows;
mod spellings;
mod spool;
mod stage;
mod suggest;
mod versions;

use std::io::Read;
use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

pub use loads::{Load, Status, list_loads, load, problems_csv};
pub use problems::{Problem, Problems};
pub use rollback::roll_back;
pub use spellings::{UnknownSpelling, unknown_spellings};
pub use suggest::{Suggestion, suggest_mapping};

use crate::audit;
use crate::catalogue::Catalogue;
use crate::error::{Error, Result};
use crate::registry::Registry;
use crate::tables::{Format, Layout};
use crate::values::{DateOrder, DecimalMark, Notation};
use crate::vault::Vault;

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LoadOptions {
    /// Report what would happen, and change nothing.
    pub dry_run: bool,
    /// The file holds all of the source's records: retire those that it lacks.
    pub snapshot: bool,
    /// Lets a snapshot retire an unusual share of the records.
    pub confirm: bool,
    /// The export's date, for a source whose rows have none. An export older than the last is refused.
    pub as_of: Option<NaiveDate>,
    /// Read a mapped column that the file lacks as blank.
    pub allow_missing: bool,
    #[param(inline)]
    pub dates: DateOrder,
    #[param(inline)]
    pub decimals: DecimalMark,
    /// The sheet of a workbook; by default, the one that has the source's columns.
    pub sheet: Option<String>,
}

/// A file on its way to one source.
#[derive(Clone)]
pub struct Delivery {
    pub catalogue: Arc<Catalogue>,
    pub vault: Arc<Vault>,
    pub source: i16,
    pub layout: Layout,
    pub options: LoadOptions,
    pub sender: String,
    pub arrived: NaiveDate,
}

impl Delivery {
    fn notation(&self) -> Notation {
        Notation {
            dates: self.options.dates,
            decimals: self.options.decimals,
        }
    }

    /// Reads `file` on a thread of its own, and returns once the load is durable.
    pub async fn ingest(
        self,
        registry: &Registry,
        file: impl Read + Send + 'static,
    ) -> Result<Load> {
        if self.options.decimals == DecimalMark::Comma && self.layout.format != Format::Csv {
            return Err(Error::invalid(
                "`decimals=comma` applies only to CSV; here, write numbers as numbers",
            ));
        }
        if self.options.as_of.is_some_and(|as_of| as_of > self.arrived) {
            return Err(Error::invalid("`as_of` is in the future"));
        }
        let pool = &registry.pool;
        let delivery = self.clone();
        let outcome =
            match tokio::task::spawn_blocking(move || reading::read(&delivery, file)).await? {
                Ok(checked) => {
                    let _turn = registry.turn_to_load(self.source).await;
                    apply::apply(pool, &self, checked).await
                }
                Err(error) => Err(error),
            };
        if let Err(refusal @ (Error::Invalid(_) | Error::Conflict(_) | Error::TooLarge(_))) =
            &outcome
        {
            loads::record_refusal(pool, &self, refusal).await?;
        }
        outcome.inspect(|load| audit::note(load.summary()))
    }
}
