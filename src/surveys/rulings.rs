//! Turns survey answers into corrections, under the same approvals as any other.

use sqlx::PgConnection;
use sqlx::types::Json;

use crate::auth::Caller;
use crate::corrections::{self, Desk, Proposal};
use crate::error::Result;
use crate::farmers::{Address, Dossier};
use crate::records::rulings::Word;
use crate::snapshot::Snapshot;
use crate::values::Value;

/// Bounds the records in memory.
const ANSWERS_AT_ONCE: usize = 20_000;

/// A question whose answer is new or has changed.
#[derive(sqlx::FromRow)]
pub struct Answered {
    farmer: String,
    field: String,
    /// The value that the farmer was asked about.
    value: Json<Value>,
    outcome: String,
    true_value: Option<Json<Value>>,
    true_text: String,
}

/// `answers` are in order of farmer.
pub async fn rule(
    transaction: &mut PgConnection,
    snapshot: &Snapshot,
    caller: &Caller,
    survey: i64,
    answers: &[Answered],
) -> Result<()> {
    for answers in answers.chunks(ANSWERS_AT_ONCE) {
        let farmers: Vec<String> = answers.iter().map(|answer| answer.farmer.clone()).collect();
        let fields = answers.iter().map(|answer| {
            snapshot
                .catalogue
                .known_field(&answer.field)
                .map(|field| field as i16)
        });
        corrections::withdraw_answers(
            transaction,
            survey,
            &farmers,
            &fields.collect::<Result<Vec<_>>>()?,
        )
        .await?;
        let mut desk = Desk::open(transaction, snapshot, caller, &farmers).await?;
        tokio::task::block_in_place(|| {
            for answers in answers.chunk_by(|a, b| a.farmer == b.farmer) {
                let farmer = &answers[0].farmer;
                let proposals = desk
                    .dossier(farmer)
                    .map(|dossier| proposals(dossier, survey, answers));
                // A change that already waits for approval stands; the answer still counts in the survey.
                proposals
                    .into_iter()
                    .flatten()
                    .for_each(|proposal| _ = desk.propose(farmer, proposal));
            }
        });
        let mut withdrawn: Vec<&Answered> = answers
            .iter()
            .filter(|answer| answer.outcome == "not_reached")
            .collect();
        loop {
            withdrawn.retain(|answer| take_back(&mut desk, snapshot, survey, answer));
            desk.save(transaction).await?;
            if withdrawn.is_empty() {
                break;
            }
            // These may have had more answers than one, and only one is taken back at a time.
            let farmers: Vec<String> = withdrawn
                .iter()
                .map(|answer| answer.farmer.clone())
                .collect();
            desk = Desk::open(transaction, snapshot, caller, &farmers).await?;
        }
    }
    Ok(())
}

/// "Not reached" in place of an answer reverts what that answer had corrected. Says whether there was any.
fn take_back(desk: &mut Desk, snapshot: &Snapshot, survey: i64, answer: &Answered) -> bool {
    let field = snapshot.catalogue.field_index(&answer.field);
    field.is_some_and(|field| desk.take_back_answer(&answer.farmer, field as u16, survey))
}

fn proposals(mut dossier: Dossier, survey: i64, answers: &[Answered]) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    let in_force = |dossier: &Dossier, field: usize| {
        dossier
            .ruling_at(Address::of_farmer(field))
            .map(|ruled| (ruled.id, ruled.ruling.by_survey))
    };
    let mut flagged = Vec::new();
    dossier.assess(|assessed| flagged.extend(assessed.flagged.then_some(assessed.address)));
    for answer in answers {
        let Some(field) = dossier.snapshot.catalogue.field_index(&answer.field) else {
            continue;
        };
        let (address, earlier) = (Address::of_farmer(field), in_force(&dossier, field));
        let word = match (answer.outcome.as_str(), &answer.true_value) {
            // Papers seen at a counter since the draw outweigh a phone call.
            _ if earlier.is_some_and(|(_, by_survey)| !by_survey) => continue,
            ("wrong", Some(truth)) => Word::Is {
                value: truth.0.clone(),
                written: answer.true_text.clone(),
            },
            ("wrong", None) => Word::IsNot(answer.value.0.clone()),
            ("right", _) if flagged.contains(&address) || earlier.is_some() => {
                let spelling = dossier.shown_at(address);
                let claimed = dossier
                    .claims_at(address)
                    .iter()
                    .find(|claim| claim.value == answer.value.0);
                let written = match claimed {
                    _ if spelling.value.as_ref() == Some(&answer.value.0) => spelling.written,
                    Some(claim) => claim.written.into(),
                    None => continue,
                };
                Word::Is {
                    value: answer.value.0.clone(),
                    written,
                }
            }
            _ => continue,
        };
        proposals.push(Proposal {
            field: address.field,
            plot: None,
            term: None,
            word,
            evidence: format!("phone survey {survey}"),
            replaces: Some(earlier.map_or(0, |(id, _)| id)),
            survey: Some(survey),
        });
    }
    proposals
}
