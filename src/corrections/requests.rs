//! Reads what an operator or the portal asks for, as any other input is read.

use serde::{Deserialize, Deserializer};
use sqlx::PgPool;
use utoipa::ToSchema;

use super::proposals::{self, Desk, Proposal};
use super::store::{self, Correction};
use crate::auth::Caller;
use crate::catalogue::{PLOT_HELD, PLOT_HELD_INDEX};
use crate::error::{Error, Result};
use crate::farmers::{Address, Dossier, Locator};
use crate::records::rulings::Word;
use crate::snapshot::Snapshot;
use crate::tables::{Prose, Written};
use crate::values::text::{is_placeholder, tidy};
use crate::values::{
    CropYear, Field, Kind, Level, PlotKey, Reading, Season, Value, read_plot_number,
};
use crate::vault::{self, Vault};

/// Give one of `value`, `confirm` and `remove`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCorrection {
    pub field: String,
    /// The right value, written as in any export. Null removes the value, as `remove` does.
    #[serde(default, deserialize_with = "even_if_null")]
    #[schema(value_type = Option<Written>)]
    pub value: Option<Option<Written>>,
    /// One of the candidates, as the explanation shows it. This confirms a secret number without typing it.
    pub confirm: Option<Written>,
    /// The farmer has no such value.
    #[serde(default)]
    pub remove: bool,
    /// For a plot's field: the plot's `id`. For a season's, also `year` and `season`.
    pub plot: Option<String>,
    pub year: Option<CropYear>,
    pub season: Option<Season>,
    /// What shows that this is right, such as "passbook seen".
    pub evidence: Prose,
    /// The `correction` that the golden record showed for this value, or 0 if it showed none.
    /// If it has changed since, the answer is a conflict.
    pub replaces: Option<i64>,
}

fn even_if_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<Written>>, D::Error> {
    Option::deserialize(input).map(Some)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPlot {
    /// Its code, or a name that only one village has.
    pub village: Written,
    pub khata: Written,
    pub number: Written,
    pub evidence: Prose,
}

/// Who asks for a change to whose record.
pub struct Request<'a> {
    pub pool: &'a PgPool,
    pub snapshot: &'a Snapshot,
    pub vault: &'a Vault,
    pub caller: &'a Caller,
    pub farmer: &'a str,
}

impl Request<'_> {
    /// `read` sees the farmer as they are once nobody else can change them.
    async fn submit(
        &self,
        read: impl FnOnce(&mut Dossier) -> Result<Proposal>,
    ) -> Result<Correction> {
        let farmers = [self.farmer.into()];
        let mut transaction = proposals::begin(self.pool, &farmers).await?;
        let mut desk = Desk::open(&mut transaction, self.snapshot, self.caller, &farmers).await?;
        let proposal = read(&mut desk.dossier(self.farmer)?)?;
        desk.propose(self.farmer, proposal)?;
        let ids = desk.save(&mut transaction).await?;
        let correction = store::correction(&mut *transaction, ids[0]).await?;
        transaction.commit().await?;
        Ok(correction.noted())
    }
}

pub async fn correct(request: &Request<'_>, new: NewCorrection) -> Result<Correction> {
    let catalogue = &request.snapshot.catalogue;
    let field = &catalogue.fields[catalogue.known_field(&new.field)?].field;
    let typed = match &new.value {
        Some(Some(written)) => Some(Some(typed(request, field, &written.0).await?)),
        Some(None) => Some(None),
        None => None,
    };
    let read = |dossier: &mut Dossier| {
        let locator = Locator {
            plot: new.plot,
            year: new.year,
            season: new.season,
        };
        let address = dossier.address(&new.field, &locator)?;
        if new.field != PLOT_HELD {
            require_plot_held(dossier, address)?;
        }
        let word = match (typed, new.confirm, new.remove) {
            (Some(Some(word)), None, false) => word,
            (None, Some(shown), false) => candidate(dossier, address, &shown.0)?,
            (Some(None), None, _) | (None, None, true) => Word::Absent,
            _ => {
                return Err(Error::invalid(
                    "give one of `value`, `confirm` and `remove`",
                ));
            }
        };
        Ok(Proposal {
            field: address.field,
            plot: address
                .plot
                .map(|plot| dossier.plots[usize::from(plot)].clone()),
            term: address.term,
            word: if word == Word::Absent && new.field == PLOT_HELD {
                held(false)
            } else {
                word
            },
            evidence: new.evidence.0,
            replaces: new.replaces,
            survey: None,
        })
    };
    request.submit(read).await
}

pub async fn add_plot(request: &Request<'_>, new: NewPlot) -> Result<Correction> {
    let village = Field {
        level: Some(Level::Village),
        ..Field::of_kind(Kind::Place)
    };
    let village = match request
        .snapshot
        .catalogue
        .read_typed(&village, &new.village.0)
    {
        Ok(Reading::Value(Value::Text(code))) => code,
        Ok(_) => return Err(Error::invalid("`village` is blank")),
        Err(fault) => return Err(Error::invalid(format!("`village` is {fault}"))),
    };
    let number = |member: &str, written: &Written| match tidy(&written.0) {
        text if is_placeholder(&text) || text.len() > 40 => Err(Error::invalid(format!(
            "`{member}` must have from 1 to 40 bytes"
        ))),
        text => read_plot_number(&text)
            .map_err(|fault| Error::invalid(format!("`{member}` is {fault}"))),
    };
    let plot = PlotKey {
        village,
        khata: number("khata", &new.khata)?,
        number: number("number", &new.number)?,
    };
    request
        .submit(|_| Ok(about_plot(plot, true, new.evidence)))
        .await
}

pub async fn remove_plot(request: &Request<'_>, plot: &str, evidence: Prose) -> Result<Correction> {
    let read = |dossier: &mut Dossier| {
        let key = dossier.plots.iter().find(|key| key.id() == plot);
        Ok(about_plot(
            key.ok_or(Error::NotFound("plot"))?.clone(),
            false,
            evidence,
        ))
    };
    request.submit(read).await
}

fn about_plot(plot: PlotKey, is_held: bool, evidence: Prose) -> Proposal {
    Proposal {
        field: PLOT_HELD_INDEX as u16,
        plot: Some(plot),
        term: None,
        word: held(is_held),
        evidence: evidence.0,
        replaces: None,
        survey: None,
    }
}

fn held(is_held: bool) -> Word {
    Word::Is {
        value: Value::Boolean(is_held),
        written: String::new(),
    }
}

/// A correction to a plot that has been removed would never show.
fn require_plot_held(dossier: &mut Dossier, address: Address) -> Result<()> {
    let whether_held = Address {
        plot: address.plot,
        ..Address::of_farmer(PLOT_HELD_INDEX)
    };
    match address.plot.is_none()
        || dossier.shown_at(whether_held).value == Some(Value::Boolean(true))
    {
        true => Ok(()),
        false => Err(Error::NotFound("plot")),
    }
}

/// A secret number goes into the vault at once. Done later, that could wait for a load that waits for us.
async fn typed(request: &Request<'_>, field: &Field, written: &str) -> Result<Word> {
    let reading = request.snapshot.catalogue.read_typed(field, written);
    match reading.map_err(|fault| Error::invalid(format!("`value` is {fault}")))? {
        Reading::Blank => Err(Error::invalid(
            "`value` is blank or a placeholder; to take a value away, send `remove`",
        )),
        Reading::Value(value) => Ok(Word::Is {
            value,
            written: tidy(written).into(),
        }),
        Reading::Secret(number) => {
            let sealed = request.vault.seal(&number);
            let value = Value::Secret(sealed.token);
            vault::store(&mut *request.pool.acquire().await?, &[sealed]).await?;
            Ok(Word::Is {
                value,
                written: String::new(),
            })
        }
    }
}

/// The served value comes first, since a corrected one is no source's candidate.
fn candidate(dossier: &mut Dossier, address: Address, shown: &str) -> Result<Word> {
    let snapshot = dossier.snapshot;
    let field = &snapshot.catalogue.fields[usize::from(address.field)].field;
    let served = dossier.shown_at(address);
    let claimed = dossier
        .claims_at(address)
        .iter()
        .map(|claim| (&claim.value, claim.written));
    let mut alike = (served
        .value
        .iter()
        .map(|value| (value, served.written.as_str())))
    .chain(claimed)
    .filter(|(value, written)| value.serve(field, written).to_string() == shown);
    let (value, written) = alike.next().ok_or(Error::conflict(
        "`confirm` is not one of this value's candidates",
    ))?;
    if alike.any(|(other, _)| other != value) {
        return Err(Error::invalid(
            "two candidates end in the same digits; type the whole number as `value`",
        ));
    }
    Ok(Word::Is {
        value: value.clone(),
        written: written.into(),
    })
}
