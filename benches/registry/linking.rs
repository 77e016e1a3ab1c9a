//! Loads a registry without its farmer ids, and scores the links over pairs of records.

use std::collections::HashMap;
use std::fs::File;
use std::hash::Hash;
use std::path::Path;

use anyhow::Result;
use pramana::simulate::{self, World};

use crate::service::{KEY, Service, seconds};

pub fn measure(service: &Service, world: &World, scratch: &Path) -> Result<()> {
    let (mut owners, mut loading) = (HashMap::new(), 0.0);
    for (index, source) in world.sources.iter().enumerate() {
        let export = scratch.join("export.csv");
        simulate::export(world, index, &mut File::create(&export)?)?;
        loading += seconds(|| service.load(source.name(), &export))?;
        for row in csv::Reader::from_path(&export)?.records() {
            let row = row?;
            owners.insert(format!("{} {}", source.name(), &row[0]), row[1].to_owned());
        }
    }
    println!(
        "{} farmers, loaded and linked in {loading:.1}s",
        world.farmers
    );
    score(service, &owners)?;
    service.run()?;
    println!(
        "the monthly pass: {:.1}s",
        seconds(|| service.await_linking(u64::MAX))?
    );
    score(service, &owners)?;
    println!(
        "peak service memory: {} MB",
        service.peak_memory_kb()? / 1024
    );
    Ok(())
}

fn score(service: &Service, owners: &HashMap<String, String>) -> Result<()> {
    let mut links = Vec::new();
    for row in csv::Reader::from_reader(service.download(KEY, "/v1/exports/links.csv")?).records() {
        let row = row?;
        links.push((
            row[2].to_owned(),
            &owners[&format!("{} {}", &row[0], &row[1])],
        ));
    }
    let right = pairs(links.iter());
    let (found, true_pairs) = (
        pairs(links.iter().map(|link| &link.0)),
        pairs(links.iter().map(|link| link.1)),
    );
    println!(
        "precision {:.4}, recall {:.4}",
        right / found,
        right / true_pairs
    );
    Ok(())
}

/// How many pairs of the labels are equal.
fn pairs(labels: impl Iterator<Item = impl Hash + Eq>) -> f64 {
    let mut counts = HashMap::<_, f64>::new();
    labels.for_each(|label| *counts.entry(label).or_default() += 1.0);
    counts
        .values()
        .map(|count| count * (count - 1.0) / 2.0)
        .sum()
}
