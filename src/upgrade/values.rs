//! Seals the identifiers in corrections and surveys, so that they still compare with the sealed cells.

use sqlx::PgConnection;
use sqlx::types::Json;

use crate::catalogue::Catalogue;
use crate::error::Result;
use crate::farmers::Dossier;
use crate::records::rulings::{Ruling, Word};
use crate::records::{self, keys};
use crate::registry::Registry;
use crate::snapshot::Snapshot;
use crate::values::{Field, Kind, Reading, Value};
use crate::vault::{self, Sealed, Vault};

struct Sealer<'a> {
    catalogue: &'a Catalogue,
    vault: &'a Vault,
    field: &'a Field,
    sealed: Vec<Sealed>,
}

impl Sealer<'_> {
    /// The value as it would be stored today. `written` is empty where its spelling was not kept.
    fn protected(&mut self, value: &Value, written: &str) -> Value {
        let Value::Text(code) = value else {
            return value.clone();
        };
        let spelling = if written.is_empty() { code } else { written };
        let Ok(Reading::Secret(number)) = self.catalogue.read_typed(self.field, spelling) else {
            return value.clone();
        };
        let sealed = self.vault.seal(&number);
        let value = Value::Secret(sealed.token);
        self.sealed.push(sealed);
        value
    }
}

pub async fn seal(registry: &Registry, snapshot: &Snapshot) -> Result<()> {
    let mut transaction = registry.pool.begin().await?;
    for (index, named) in snapshot.catalogue.fields.iter().enumerate() {
        if named.field.kind == Kind::Identifier && named.field.format.is_none() {
            let mut sealer = Sealer {
                catalogue: &snapshot.catalogue,
                vault: &registry.vault,
                field: &named.field,
                sealed: Vec::new(),
            };
            seal_corrections(&mut transaction, snapshot, &mut sealer, index).await?;
            seal_questions(&mut transaction, &mut sealer, &named.name).await?;
            vault::store(&mut transaction, &sealer.sealed).await?;
        }
    }
    Ok(transaction.commit().await?)
}

async fn seal_corrections(
    transaction: &mut PgConnection,
    snapshot: &Snapshot,
    sealer: &mut Sealer<'_>,
    field: usize,
) -> Result<()> {
    let query = sqlx::query_as("SELECT id, farmer, ruling FROM corrections WHERE field = $1");
    let corrections: Vec<(i64, String, Json<Ruling>)> = query
        .bind(field as i16)
        .fetch_all(&mut *transaction)
        .await?;
    for (id, farmer, Json(mut ruling)) in corrections {
        match &mut ruling.word {
            Word::Is { value, written } => {
                *value = sealer.protected(value, written);
                if matches!(value, Value::Secret(_)) {
                    written.clear();
                }
            }
            Word::IsNot(value) => *value = sealer.protected(value, ""),
            Word::Absent => {}
        }
        // A claim that the correction overruled must not pass for news once it is sealed.
        let records = records::of_farmers(&mut *transaction, &[farmer]).await?;
        for records in records::by_farmer(&records) {
            let mut dossier = Dossier::new(snapshot, records);
            let of_field = dossier
                .groups()
                .filter(|group| group.address.field == ruling.field);
            for claim in of_field.flat_map(|group| &*group.claims) {
                let sealed = sealer.protected(&claim.value, claim.written).fingerprint();
                let overruled = ruling.overruled.iter_mut().map(|(_, said)| said);
                for said in overruled.filter(|said| **said == claim.value.fingerprint()) {
                    *said = sealed;
                }
            }
        }
        sqlx::query("UPDATE corrections SET ruling = $2, key = $3 WHERE id = $1")
            .bind(id)
            .bind(Json(&ruling))
            .bind(ruling.word.value().map(keys::of_value))
            .execute(&mut *transaction)
            .await?;
    }
    Ok(())
}

async fn seal_questions(
    transaction: &mut PgConnection,
    sealer: &mut Sealer<'_>,
    field: &str,
) -> Result<()> {
    type Question = (i64, String, Json<Value>, Option<Json<Value>>);
    let query = "SELECT survey, farmer, value, true_value FROM survey_questions WHERE field = $1";
    let questions: Vec<Question> = sqlx::query_as(query)
        .bind(field)
        .fetch_all(&mut *transaction)
        .await?;
    for (survey, farmer, value, true_value) in questions {
        sqlx::query(
            "UPDATE survey_questions SET value = $4, true_value = $5 WHERE survey = $1 AND farmer = $2 AND field = $3",
        )
        .bind(survey)
        .bind(farmer)
        .bind(field)
        .bind(Json(sealer.protected(&value, "")))
        .bind(true_value.map(|truth| Json(sealer.protected(&truth, ""))))
        .execute(&mut *transaction)
        .await?;
    }
    Ok(())
}
