//! Takes filled-in call sheets.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::Arc;

use serde::Serialize;
use sqlx::PgPool;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::rulings;
use crate::audit;
use crate::auth::Caller;
use crate::catalogue::Catalogue;
use crate::corrections;
use crate::error::{Error, Result};
use crate::ingest::{Problem, Problems};
use crate::snapshot::Snapshot;
use crate::tables::{self, Columns, Layout, Row, unescape_formula};
use crate::values::text::{is_placeholder, keyword, tidy, unwrap_code};
use crate::values::{
    CellReader, Context, Dialect, Field, Kind, Notation, NotationClues, Reading, Value, today,
};
use crate::vault::{self, Sealed, Vault};

const PROBLEMS_IN_ANSWER: usize = 1000;
const NOT_REACHED: [&str; 6] = [
    "not reached",
    "unreachable",
    "no answer",
    "nr",
    "refused",
    "ମିଳିଲେ ନାହିଁ",
];

#[derive(Serialize, ToSchema)]
pub struct AnswersReport {
    /// Rows with an answer. Rows left blank count as neither, and can be sent later.
    pub accepted: u64,
    pub rejected: u64,
    /// The first thousand.
    pub problems: Vec<Problem>,
}

struct Reply {
    row: u64,
    outcome: &'static str,
    true_value: Option<Value>,
    /// Its spelling, unless it is a secret number.
    true_text: String,
}

/// A call sheet on its way back from someone who has made the calls.
#[derive(Clone)]
pub struct ReturnedSheet {
    pub survey: i64,
    pub caller: Caller,
    /// Set when the sheet is of one call, which is then taken whole or not at all.
    pub farmer: Option<String>,
    pub snapshot: Arc<Snapshot>,
    pub vault: Arc<Vault>,
}

impl ReturnedSheet {
    /// A later answer to a question replaces an earlier one.
    pub async fn record(
        self,
        pool: &PgPool,
        file: impl Read + Send + 'static,
        layout: Layout,
    ) -> Result<AnswersReport> {
        let (survey, area) = (self.survey, self.caller.area(&self.snapshot.catalogue));
        let query = sqlx::query_scalar("SELECT fields FROM surveys WHERE id = $1").bind(survey);
        let Json(fields): Json<BTreeMap<String, Field>> = query
            .fetch_optional(pool)
            .await?
            .ok_or(Error::NotFound("survey"))?;
        let query = sqlx::query_as(
            "SELECT farmer, field, CASE WHEN holder IS NOT NULL THEN value END
             FROM survey_farmers JOIN survey_questions USING (survey, farmer)
             WHERE survey = $1 AND home ^@ ANY ($2) AND ($3::text IS NULL OR farmer = $3)",
        );
        let asked: Vec<(String, String, Option<Json<Value>>)> = query
            .persistent(false)
            .bind(survey)
            .bind(area.paths())
            .bind(&self.farmer)
            .fetch_all(pool)
            .await?;

        let returned = self.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let asked = asked
                .into_iter()
                .map(|(farmer, field, value)| ((farmer, field), value.map(|value| value.0)))
                .collect();
            let mut sheet =
                SheetReader::new(&returned.snapshot.catalogue, &returned.vault, &fields)?;
            sheet.read(file, &layout, &asked)?;
            Ok::<_, Error>((sheet.replies, sheet.sealed, sheet.problems))
        });
        let (mut replies, sealed, mut problems) = reading.await??;
        if self.farmer.is_some() && !problems.listed.is_empty() {
            replies.clear();
        } else {
            store(pool, &self, &replies, &sealed).await?;
        }
        audit::note(format!("gave {} answers to survey {survey}", replies.len()));
        problems.listed.truncate(PROBLEMS_IN_ANSWER);
        Ok(AnswersReport {
            accepted: replies.len() as u64,
            rejected: problems.rejected_rows,
            problems: problems.listed,
        })
    }
}

async fn store(
    pool: &PgPool,
    sheet: &ReturnedSheet,
    replies: &ByQuestion<Reply>,
    sealed: &[Sealed],
) -> Result<()> {
    vault::store(&mut *pool.acquire().await?, sealed).await?;
    // Each answer finds its farmer once the lock is held, so a move before then does no harm.
    let mut transaction = corrections::begin(pool, &[]).await?;
    // Later surveys leave out the questions that this one answers, so their reports change too.
    sqlx::query("UPDATE surveys SET report = NULL WHERE id >= $1")
        .bind(sheet.survey)
        .execute(&mut *transaction)
        .await?;
    let answered: Vec<rulings::Answered> = sqlx::query_as(
        "WITH changed AS (
             UPDATE survey_questions AS question SET outcome = reply.outcome, true_value = reply.true_value, answered_on = $7
             FROM unnest($2::text[], $3::text[], $4::text[], $5::jsonb[], $6::text[])
                  AS reply (farmer, field, outcome, true_value, true_text)
             WHERE survey = $1 AND (question.farmer, question.field) = (reply.farmer, reply.field)
               AND (question.outcome, question.true_value) IS DISTINCT FROM (reply.outcome, reply.true_value)
             RETURNING question.farmer, question.field, value, reply.outcome, reply.true_value, true_text)
         SELECT holder AS farmer, field, value, outcome, true_value, true_text
         FROM changed JOIN survey_farmers USING (farmer) WHERE survey = $1 AND holder IS NOT NULL ORDER BY holder",
    )
    .persistent(false)
    .bind(sheet.survey)
    .bind(replies.keys().map(|(farmer, _)| farmer.as_str()).collect::<Vec<_>>())
    .bind(replies.keys().map(|(_, field)| field.as_str()).collect::<Vec<_>>())
    .bind(replies.values().map(|reply| reply.outcome).collect::<Vec<_>>())
    .bind(replies.values().map(|reply| reply.true_value.as_ref().map(Json)).collect::<Vec<_>>())
    .bind(replies.values().map(|reply| reply.true_text.as_str()).collect::<Vec<_>>())
    .bind(today())
    .fetch_all(&mut *transaction)
    .await?;
    rulings::rule(
        &mut transaction,
        &sheet.snapshot,
        &sheet.caller,
        sheet.survey,
        &answered,
    )
    .await?;
    Ok(transaction.commit().await?)
}

/// By farmer and field.
type ByQuestion<T> = BTreeMap<(String, String), T>;
/// The values to ask about. A question that has lapsed has none.
type Asked = ByQuestion<Option<Value>>;

struct SheetReader<'a> {
    context: Context<'a>,
    vault: &'a Vault,
    fields: BTreeMap<&'a str, (&'a Field, CellReader)>,
    yes_or_no: CellReader,
    date_clues: NotationClues,
    replies: ByQuestion<Reply>,
    sealed: Vec<Sealed>,
    problems: Problems,
}

impl<'a> SheetReader<'a> {
    fn new(
        catalogue: &'a Catalogue,
        vault: &'a Vault,
        fields: &'a BTreeMap<String, Field>,
    ) -> Result<Self> {
        let dialect = Dialect {
            units: catalogue.settings.units(),
            ..Dialect::default()
        };
        let reader = |field: &Field| CellReader::new(field, dialect).map_err(Error::Invalid);
        let fields = fields
            .iter()
            .map(|(name, field)| Ok((name.as_str(), (field, reader(field)?))));
        Ok(Self {
            context: Context::today(&catalogue.places),
            vault,
            fields: fields.collect::<Result<_>>()?,
            yes_or_no: reader(&Field::of_kind(Kind::Boolean))?,
            date_clues: NotationClues::default(),
            replies: BTreeMap::new(),
            sealed: Vec::new(),
            problems: Problems::default(),
        })
    }

    fn read(&mut self, file: impl Read, layout: &Layout, asked: &Asked) -> Result<()> {
        let mut columns =
            Columns::required(["farmer", "field", "correct"]).with("true_value", false);
        tables::read(file, layout, &mut columns, |row| {
            if let Err(reason) = self.row(&row, asked) {
                self.problems.reject(row.number, None, reason);
            }
            Ok::<_, Error>(())
        })?;
        let is_month_first = self
            .date_clues
            .check(Kind::Date, None, Notation::default())
            .is_err();
        match is_month_first {
            true => Err(Error::invalid(
                "some dates in `true_value` are month first; write them all day first, or as 1971-03-05",
            )),
            false => Ok(()),
        }
    }

    fn row(&mut self, row: &Row, asked: &Asked) -> Result<(), String> {
        row.fault.map_or(Ok(()), |fault| Err(fault.to_string()))?;
        let correct = tidy(row.cell(2));
        if is_placeholder(&correct) && row.cell(3).is_empty() {
            return Ok(());
        }
        let key = (
            unwrap_code(&tidy(unescape_formula(row.cell(0)))).to_owned(),
            tidy(row.cell(1)).into_owned(),
        );
        let value = asked
            .get(&key)
            .ok_or("this farmer and field are not on your call sheet")?
            .as_ref()
            .ok_or("records have left this farmer since the draw, so the question may be about someone else")?;
        let true_value = self.true_value(row, &key.1);
        let differs = true_value
            .as_ref()
            .map(|truth| !truth.matches(value, self.fields[key.1.as_str()].0));
        let outcome = match (self.is_right(&correct), differs) {
            _ if NOT_REACHED.contains(&keyword(&correct).as_str()) => "not_reached",
            (Some(true), Some(true)) => {
                return Err("the value is marked right, yet another true value is given".into());
            }
            (Some(true), _) => "right",
            (Some(false), _) => "wrong",
            (None, Some(differs)) if is_placeholder(&correct) => {
                if differs {
                    "wrong"
                } else {
                    "right"
                }
            }
            (None, _) => return Err("`correct` must be yes, no or not reached".into()),
        };
        let reply = Reply {
            row: row.number,
            outcome,
            true_text: match true_value {
                Some(Value::Text(_)) => tidy(unescape_formula(row.cell(3))).into(),
                _ => String::new(),
            },
            true_value: true_value.filter(|_| outcome == "wrong"),
        };
        match self.replies.get(&key) {
            Some(earlier)
                if (earlier.outcome, &earlier.true_value) != (reply.outcome, &reply.true_value) =>
            {
                Err(format!(
                    "row {} gives another answer to the same question",
                    earlier.row
                ))
            }
            _ => {
                self.replies.insert(key, reply);
                Ok(())
            }
        }
    }

    fn is_right(&self, correct: &str) -> Option<bool> {
        match (
            keyword(correct).as_str(),
            self.yes_or_no.read(correct, &self.context),
        ) {
            ("right" | "correct" | "ok" | "ଠିକ" | "ଠିକ୍", _) => Some(true),
            ("wrong" | "incorrect" | "ଭୁଲ" | "ଭୁଲ୍", _) => Some(false),
            (_, Ok(Reading::Value(Value::Boolean(yes)))) => Some(yes),
            _ => None,
        }
    }

    fn true_value(&mut self, row: &Row, field: &str) -> Option<Value> {
        let (reader, written) = (&self.fields[field].1, unescape_formula(row.cell(3)));
        if reader.kind() == Kind::Date {
            self.date_clues.observe(Kind::Date, written);
        }
        match reader.read_typed(written, &self.context) {
            Ok(Reading::Blank) => None,
            Ok(Reading::Value(value)) => Some(value),
            Ok(Reading::Secret(number)) => {
                self.sealed.push(self.vault.seal(&number));
                self.sealed.last().map(|sealed| Value::Secret(sealed.token))
            }
            Err(fault) => {
                self.problems.set_aside(
                    row.number,
                    "true_value",
                    fault,
                    if reader.is_secret() { "" } else { written },
                );
                None
            }
        }
    }
}
