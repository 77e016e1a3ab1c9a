//! Finds farmers by name, within a village.

use super::address::Address;
use super::dossier::Dossier;
use super::index::Index;
use super::profiles::{Position, Selection};
use crate::auth::Area;
use crate::error::{Error, Result};
use crate::records::{self, Record};
use crate::registry::Registry;
use crate::snapshot::Snapshot;
use crate::values::text::tidy;
use crate::values::{Value, fold_name};

/// More would let a look-up serve as a list of the village.
const MOST_FOUND: usize = 20;
const MOST_SEARCHED: usize = 30_000;
/// By Jaro and Winkler: enough for a slip of one letter.
const ALIKE: f64 = 0.92;

/// The records, in order of farmer, of those whose name in any source has every word of `name`.
pub async fn by_name(
    registry: &Registry,
    snapshot: &Snapshot,
    area: &Area,
    name: &str,
    village: &str,
) -> Result<Vec<Record>> {
    let (catalogue, wanted) = (&snapshot.catalogue, fold_name(&tidy(name)));
    let villages = catalogue.places.villages_like(village);
    Error::first_of([
        (
            !(2..=200).contains(&wanted.len()),
            "`name` must have from 2 to 200 letters",
        ),
        (villages.is_empty(), "no village has this name or code"),
    ])?;
    let selection = Selection::all_in(Area::of_paths(
        villages.into_iter().filter(|path| area.contains(path)),
    ));
    let mut index = Index::open(registry, selection).await?;
    let residents = index.after(&Position::default(), MOST_SEARCHED).await?;
    if residents.len() == MOST_SEARCHED {
        return Err(Error::invalid(
            "too many farmers live in villages of this name; give the village's code",
        ));
    }
    let records = index.records_at(&residents).await?;
    drop(index);
    let address = Address::of_farmer(catalogue.known_field("name")?);
    let has_name = |records: &&[Record]| {
        let dossier = Dossier::new(snapshot, records);
        let corrected = dossier
            .ruling_at(address)
            .and_then(|ruled| ruled.ruling.word.value());
        dossier
            .claims_at(address)
            .iter()
            .map(|claim| &claim.value)
            .chain(corrected)
            .any(|name| has_words(name, &wanted))
    };
    let found: Vec<&[Record]> =
        tokio::task::block_in_place(|| records::by_farmer(&records).filter(has_name).collect());
    if found.len() > MOST_FOUND {
        return Err(Error::invalid(format!(
            "over {MOST_FOUND} farmers there have such a name; give more of it"
        )));
    }
    Ok(found.concat())
}

fn has_words(name: &Value, wanted: &str) -> bool {
    let Value::Text(name) = name else {
        return false;
    };
    wanted.split(' ').all(|word| {
        name.split(' ')
            .any(|own| strsim::jaro_winkler(word, own) >= ALIKE)
    })
}
