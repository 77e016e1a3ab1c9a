//! Masks Aadhaar numbers in the text that people have typed, as it is masked when they type it today.

use serde_json::Value;
use sqlx::{AssertSqlSafe, PgPool};

use crate::error::Result;
use crate::values::without_aadhaar;

/// Each table, column and type. The audit log is sealed against change, and is left alone.
const COLUMNS: [(&str, &str, &str); 19] = [
    ("corrections", "evidence", "text"),
    ("corrections", "reason", "text"),
    ("corrections", "ruling", "json"),
    ("corrections", "before", "jsonb"),
    ("corrections", "after", "jsonb"),
    ("survey_farmers", "name", "text"),
    ("survey_questions", "shown", "text"),
    ("survey_questions", "value", "jsonb"),
    ("survey_questions", "true_value", "jsonb"),
    ("consents", "evidence", "text"),
    ("consents", "shown", "jsonb"),
    ("agreements", "terms", "jsonb"),
    ("partners", "name", "text"),
    ("partners", "contact", "text"),
    ("contacts", "name", "text"),
    ("criteria", "definition", "jsonb"),
    ("reports", "body", "text"),
    ("sentences", "text", "text"),
    ("attempts", "answer", "json"),
];

pub async fn mask(pool: &PgPool) -> Result<()> {
    let mut transaction = pool.begin().await?;
    sqlx::raw_sql("ALTER TABLE consents DISABLE TRIGGER append_only")
        .execute(&mut *transaction)
        .await?;
    for (table, column, kind) in COLUMNS {
        // This finds every text with twelve digits close together, in any script, and some others.
        let query = format!(
            r"SELECT ctid::text, to_json({column}) FROM {table}
              WHERE {column}::text ~ '([0-9\u0966-\u096f\u0b66-\u0b6f\uff10-\uff19][^0-9a-zA-Z]{{0,3}}){{12}}'"
        );
        let found: Vec<(String, Value)> = sqlx::query_as(AssertSqlSafe(query))
            .fetch_all(&mut *transaction)
            .await?;
        for (place, held) in found {
            let text = match masked(held.clone()) {
                masked if masked == held => continue,
                Value::String(text) if kind == "text" => text,
                json => json.to_string(),
            };
            let statement =
                format!("UPDATE {table} SET {column} = $2::{kind} WHERE ctid = $1::tid");
            sqlx::query(AssertSqlSafe(statement))
                .bind(place)
                .bind(text)
                .execute(&mut *transaction)
                .await?;
        }
    }
    sqlx::raw_sql("ALTER TABLE consents ENABLE TRIGGER append_only")
        .execute(&mut *transaction)
        .await?;
    Ok(transaction.commit().await?)
}

fn masked(json: Value) -> Value {
    match json {
        Value::String(text) => without_aadhaar(text).into(),
        Value::Array(items) => items.into_iter().map(masked).collect(),
        Value::Object(members) => {
            let members = members.into_iter();
            members.map(|(name, value)| (name, masked(value))).collect()
        }
        other => other,
    }
}
