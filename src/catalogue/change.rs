//! What every change to the catalogue shares.

use sqlx::types::Json;
use sqlx::{PgConnection, PgPool, PgTransaction};

use super::source::Source;
use super::{Catalogue, Mapping, slots};
use crate::db::{self, Hold, PATIENCE};
use crate::error::{Error, Result};
use crate::records::stale::{self, Reach};

/// Changes happen one at a time, each to the catalogue as it then is.
pub struct Change {
    transaction: PgTransaction<'static>,
    pub catalogue: Catalogue,
}

impl Change {
    /// First waits for any load of `sources`, so that it holds up nobody else meanwhile.
    pub async fn begin(pool: &PgPool, known: &Catalogue, sources: &[i16]) -> Result<Self> {
        let holds = Vec::from_iter(sources.iter().copied().map(Hold::Source));
        let mut transaction = db::begin_holding(pool, &holds, PATIENCE).await?;
        sqlx::query("UPDATE state SET revision = revision + 1")
            .execute(&mut *transaction)
            .await?;
        let catalogue = Catalogue::load(&mut transaction, Some(known)).await?;
        Ok(Self {
            transaction,
            catalogue,
        })
    }

    pub fn connection(&mut self) -> &mut PgConnection {
        &mut self.transaction
    }

    /// Waits for a load of the source that is being applied, so that the answer stays true.
    pub async fn holds_data(&mut self, source: i16) -> Result<bool> {
        sqlx::query("SELECT FROM sources WHERE id = $1 FOR NO KEY UPDATE")
            .bind(source)
            .execute(self.connection())
            .await?;
        let query = "SELECT EXISTS (SELECT FROM records WHERE source = $1)
                         OR EXISTS (SELECT FROM record_history WHERE source = $1)";
        Ok(sqlx::query_scalar(query)
            .bind(source)
            .fetch_one(self.connection())
            .await?)
    }

    /// Stores a source's definition, if it fits the catalogue's fields and what is already stored.
    pub async fn write_source(&mut self, id: i16, name: &str, source: &Source) -> Result<()> {
        let holds_data = self.holds_data(id).await?;
        let catalogue = &self.catalogue;
        let earlier = catalogue
            .sources
            .get(id as usize)
            .map_or(&[][..], |earlier| &earlier.slots);
        let explain = |reason| format!("source `{name}`: {reason}");
        let slots = slots::assign(earlier, source, &catalogue.fields, holds_data)
            .map_err(explain)
            .map_err(Error::Conflict)?;
        Mapping::new(
            source,
            &slots,
            &catalogue.fields,
            catalogue.settings.units(),
        )
        .map_err(explain)
        .map_err(Error::Invalid)?;
        sqlx::query(
            "INSERT INTO sources (id, name, definition, slots) VALUES ($1, $2, $3, $4)
             ON CONFLICT (id) DO UPDATE SET definition = excluded.definition, slots = excluded.slots",
        )
        .bind(id)
        .bind(name)
        .bind(Json(source))
        .bind(Json(slots))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// A change that alters how stored records read or flag has every summary refreshed.
    pub async fn commit(mut self, reach: Reach) -> Result<()> {
        stale::mark_all(self.connection(), reach).await?;
        Ok(self.transaction.commit().await?)
    }
}

/// Names appear in URLs and in exports.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_plain && name.len() <= 64 && name.starts_with(|first: char| first.is_ascii_alphanumeric())
    {
        return Ok(());
    }
    Err(Error::invalid(
        "a name is up to 64 letters, digits, `_` and `-`, and starts with a letter or digit",
    ))
}
