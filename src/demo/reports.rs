//! Made-up inspection reports on the demo's block offices.

use chrono::Days;
use rand::RngExt;

use crate::auth::Caller;
use crate::registry::Registry;
use crate::reports::{self, NewReport};
use crate::simulate::World;
use crate::values::{Level, today};

/// What an inspector writes of each subject when it is well, and when it is not.
const FINDINGS: [[&str; 2]; 6] = [
    [
        "The register of farmers was well maintained and up to date.",
        "The register of farmers was not maintained for two quarters.",
    ],
    [
        "No irregularity was found in the payment of seed subsidy.",
        "Seed subsidy of Rs. 2.4 lakh was paid to ineligible persons.",
    ],
    [
        "Bank details were verified before each payment.",
        "Bank details were changed without verification, and several entries were duplicates.",
    ],
    [
        "Applications were disposed of on time.",
        "Applications remained pending for up to eleven months.",
    ],
    ["ହିସାବ ଖାତା ସନ୍ତୋଷଜନକ ଥିଲା।", "ହିସାବ ଖାତାରେ ଅନିୟମିତତା ଦେଖାଗଲା।"],
    [
        "The counter's work was commendable.",
        "Funds for field visits were lying unspent.",
    ],
];

pub async fn inspect(registry: &Registry, world: &World) -> anyhow::Result<()> {
    let (snapshot, caller) = (registry.snapshot().await?, Caller::founding_admin());
    for (number, block) in world
        .geography
        .places()
        .filter(|place| place.level == Level::Block)
        .enumerate()
    {
        let mut dice = world.dice("inspection", [number, 0, 0]);
        let carelessness = (world.carelessness(number) - 0.5).clamp(0.05, 0.95);
        let findings = FINDINGS
            .map(|finding| finding[usize::from(dice.random_bool(carelessness))])
            .join(" ");
        let text = format!(
            "This simulated inspection covered the office at {}. It was made to ensure transparency. {findings}",
            block.name
        );
        let new = NewReport {
            office: format!("{} block office", block.name),
            place: block.code,
            date: today() - Days::new(dice.random_range(5..90)),
            source: None,
        };
        reports::add_report(&registry.pool, &snapshot.catalogue, &caller, &new, text).await?;
    }
    reports::draw_sentences(&registry.pool, 40).await?;
    Ok(())
}
