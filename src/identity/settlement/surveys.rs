//! A survey's questions are about the person whose records the farmer had at the draw.

use sqlx::PgConnection;

use super::Transfers;
use crate::error::Result;

#[derive(sqlx::FromRow)]
struct Drawn {
    survey: i64,
    farmer: String,
    holder: Option<String>,
    /// The farmer whom the drawn id stands for now.
    home: String,
    holders: Vec<String>,
}

/// The answers apply to the drawn farmer, after any merges, for as long as those records are all theirs.
pub async fn follow_records(transaction: &mut PgConnection, transfers: &Transfers) -> Result<()> {
    let everyone: Vec<Drawn> = sqlx::query_as(
        "SELECT survey, farmer, holder, current_farmer(farmer) AS home, holders_of(basis) AS holders
         FROM survey_farmers WHERE farmer = ANY (ARRAY (SELECT farmer FROM redirects WHERE survivor = ANY($1)) || $1)",
    )
    .bind(transfers.everyone())
    .fetch_all(&mut *transaction)
    .await?;
    for drawn in &everyone {
        let is_whole = match &drawn.holder {
            Some(holder) => {
                let heirs = transfers.heirs(holder, &drawn.holders);
                heirs.iter().all(|heir| *heir == drawn.home)
            }
            None => drawn.holders == [drawn.home.as_str()],
        };
        let holder = is_whole.then_some(&drawn.home);
        if holder != drawn.holder.as_ref() {
            sqlx::query("UPDATE survey_farmers SET holder = $3 WHERE survey = $1 AND farmer = $2")
                .bind(drawn.survey)
                .bind(&drawn.farmer)
                .bind(holder)
                .execute(&mut *transaction)
                .await?;
        }
    }
    Ok(())
}
