use serde_json::json;
use sqlx::PgPool;

use super::Catalogue;
use super::change::{Change, check_name};
use super::source::Source;
use crate::audit;
use crate::error::{Error, Result};
use crate::records::stale::Reach;

const MAX_SOURCES: usize = 500;

/// Creates or replaces a source. Its stored records are read by the new mapping from now on.
pub async fn put_source(
    pool: &PgPool,
    known: &Catalogue,
    name: &str,
    source: &Source,
) -> Result<()> {
    check_name(name)?;
    let earlier = known.source(name).ok();
    let changing = earlier.filter(|earlier| earlier.definition != *source);
    let mut change =
        Change::begin(pool, known, changing.map(|earlier| earlier.id).as_slice()).await?;
    let id = match change.catalogue.source(name) {
        Ok(earlier) if earlier.definition == *source => return Ok(()),
        Ok(earlier) => earlier.id,
        Err(_) if change.catalogue.sources.len() >= MAX_SOURCES => {
            return Err(Error::conflict(format!(
                "the catalogue is at its limit of {MAX_SOURCES} sources"
            )));
        }
        Err(_) => change.catalogue.sources.len() as i16,
    };
    change.write_source(id, name, source).await?;
    let reach = match change.holds_data(id).await? {
        true => Reach::Everything,
        false => Reach::Nothing,
    };
    change.commit(reach).await?;
    audit::note(format!("defined the source `{name}` as {}", json!(source)));
    Ok(())
}
