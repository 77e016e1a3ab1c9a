//! A random sample of the reports' sentences, for staff to label.

use futures_util::TryStreamExt;
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::db::{Page, Paging};
use crate::error::{Error, Result};
use crate::tone::{self, Label};
use crate::values::text::tidy;

const MOST_AT_ONCE: usize = 2000;
/// In bytes. Others are mostly headings and tables.
const LENGTHS: std::ops::Range<usize> = 20..2000;

#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = SentenceToLabel)]
pub struct Question {
    pub id: i64,
    pub text: String,
}

/// Every sentence is as likely as any other, whatever the list says of it. Returns how many are new.
pub async fn draw_sentences(pool: &PgPool, count: usize) -> Result<u64> {
    Error::first_of([(
        !(1..=MOST_AT_ONCE).contains(&count),
        "`sentences` must be from 1 to 2000",
    )])?;
    let (mut reports, mut drawn) = (
        sqlx::query_as::<_, (i64, String)>("SELECT id, body FROM reports").fetch(pool),
        Vec::new(),
    );
    while let Some((report, body)) = reports.try_next().await? {
        let spans = tokio::task::block_in_place(|| tone::sentences(&body))
            .into_iter()
            .filter(|span| LENGTHS.contains(&span.len()));
        drawn.extend(spans.map(|span| {
            (
                rand::random::<u64>(),
                report,
                tidy(&body[span]).into_owned(),
            )
        }));
        drawn.sort_unstable();
        drawn.truncate(count);
    }
    drop(reports);
    let (reports, texts): (Vec<i64>, Vec<String>) = drawn
        .into_iter()
        .map(|(_, report, text)| (report, text))
        .unzip();
    let statement =
        "INSERT INTO sentences (report, text) SELECT * FROM unnest($1, $2) ON CONFLICT DO NOTHING";
    Ok(sqlx::query(statement)
        .bind(reports)
        .bind(texts)
        .execute(pool)
        .await?
        .rows_affected())
}

/// They come without the list's verdict, which would sway the reader.
pub async fn unlabelled(pool: &PgPool, paging: &Paging) -> Result<Page<Question>> {
    let query = sqlx::query_as(
        "SELECT id, text FROM sentences WHERE label IS NULL AND id < $1 ORDER BY id DESC LIMIT $2",
    );
    let questions = query
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .fetch_all(pool)
        .await?;
    paging.page(questions, |question: &Question| question.id)
}

/// All or none.
pub async fn put_labels(
    pool: &PgPool,
    labels: impl IntoIterator<Item = (i64, Label)>,
) -> Result<()> {
    let (ids, labels): (Vec<i64>, Vec<String>) = labels
        .into_iter()
        .map(|(id, label)| (id, label.to_string()))
        .unzip();
    let mut transaction = pool.begin().await?;
    sqlx::query("UPDATE tone SET revision = revision + 1")
        .execute(&mut *transaction)
        .await?;
    let statement = sqlx::query(
        "UPDATE sentences SET label = given.label
         FROM unnest($1, $2) AS given (id, label) WHERE sentences.id = given.id",
    );
    match statement
        .bind(&ids)
        .bind(labels)
        .execute(&mut *transaction)
        .await?
        .rows_affected()
        == ids.len() as u64
    {
        true => Ok(transaction.commit().await?),
        false => Err(Error::NotFound("sentence")),
    }
}
