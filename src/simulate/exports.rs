//! Writes a simulated registry's files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use compact_str::{CompactString, ToCompactString, format_compact};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::world::{Subject, World};
use crate::catalogue::standard;
use crate::values::Per;

const FARMERS_PER_TASK: usize = 1000;
const TASKS_AT_ONCE: usize = 32;
const SEASONS: [&str; 2] = ["kharif", "rabi"];
const YEAR: &str = "2025-26";

type Csv = csv::Writer<Vec<u8>>;

/// With `truth` false, the large files of answers are left out.
pub fn write_registry(world: &World, folder: &Path, truth: bool) -> io::Result<()> {
    fs::create_dir_all(folder.join("exports"))?;
    fs::write(folder.join("fields.json"), standard::JSON)?;
    fs::write(folder.join("places.csv"), places_csv(world)?)?;
    let sources: IndexMap<_, _> = world
        .sources
        .iter()
        .map(|source| (source.name(), source.definition(&world.fields)))
        .collect();
    fs::write(
        folder.join("sources.json"),
        serde_json::to_string_pretty(&sources)?,
    )?;
    let copiers = world
        .sources
        .iter()
        .filter_map(|source| Some((source.name(), world.sources[source.profile.copies?].name())));
    fs::write(
        folder.join("copiers.json"),
        serde_json::to_string_pretty(&copiers.collect::<IndexMap<_, _>>())?,
    )?;
    for (index, source) in world.sources.iter().enumerate() {
        export(
            world,
            index,
            &mut File::create(folder.join(format!("exports/{}.csv", source.name())))?,
        )?;
    }
    if truth {
        let (own, plots) = (
            File::create(folder.join("truth.csv"))?,
            File::create(folder.join("plot_truth.csv"))?,
        );
        write_table(
            world,
            &mut &own,
            &["entity", "field", "value"],
            |csv, farmer| own_truth(world, csv, farmer),
        )?;
        let header = [
            "entity", "village", "khata", "plot", "year", "season", "field", "value",
        ];
        write_table(world, &mut &plots, &header, |csv, farmer| {
            plot_truth(world, csv, farmer)
        })?;
    }
    Ok(())
}

pub fn places_csv(world: &World) -> io::Result<Vec<u8>> {
    let mut csv = Csv::from_writer(Vec::new());
    for place in world.geography.places() {
        csv.serialize(place)?;
    }
    csv.into_inner().map_err(|error| error.into_error())
}

/// One source's export, in the order of its own record ids.
pub fn export(world: &World, source: usize, out: &mut impl Write) -> io::Result<()> {
    let simulated = &world.sources[source];
    let mapped = simulated.columns.iter().map(|(header, _)| header.as_str());
    let header: Vec<&str> = simulated
        .key_headers()
        .iter()
        .copied()
        .chain(mapped)
        .collect();
    write_table(world, out, &header, |csv, position| {
        // Multiplying by a prime larger than any registry shuffles the farmers without repeats.
        let farmer = (position * 2_654_435_761 + 7919 * source) % world.farmers;
        match world.covers(source, farmer) {
            true => write_record(world, csv, source, farmer, position),
            false => Ok(()),
        }
    })
}

fn write_table(
    world: &World,
    out: &mut impl Write,
    header: &[&str],
    write_rows: impl Fn(&mut Csv, usize) -> csv::Result<()> + Sync,
) -> io::Result<()> {
    writeln!(out, "{}", header.join(","))?;
    let starts: Vec<usize> = (0..world.farmers).step_by(FARMERS_PER_TASK).collect();
    for starts in starts.chunks(TASKS_AT_ONCE) {
        let render = |start: &usize| {
            let mut csv = Csv::from_writer(Vec::new());
            (*start..world.farmers.min(start + FARMERS_PER_TASK))
                .try_for_each(|number| write_rows(&mut csv, number))?;
            csv.into_inner().map_err(|error| error.into_error())
        };
        let rendered: io::Result<Vec<Vec<u8>>> = starts.par_iter().map(render).collect();
        rendered?
            .iter()
            .try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}

fn write_record(
    world: &World,
    csv: &mut Csv,
    source: usize,
    farmer: usize,
    position: usize,
) -> csv::Result<()> {
    let simulated = &world.sources[source];
    let subjects = match simulated.profile.rows {
        Per::Farmer => vec![Subject::farmer(farmer)],
        rows => {
            let seasons = |plot| {
                if rows == Per::Season {
                    world.seasons(farmer, plot)
                } else {
                    0..1
                }
            };
            let plots = world.listed_plots(source, farmer).into_iter();
            plots
                .flat_map(|plot| {
                    seasons(plot).map(move |season| Subject {
                        farmer,
                        plot,
                        season,
                    })
                })
                .collect()
        }
    };
    for subject in subjects {
        let record_id = format_compact!("{}{position:08}", simulated.name()[..2].to_uppercase());
        let updated = world
            .observed(source, farmer)
            .format(simulated.style.date_format)
            .to_compact_string();
        let plot = (subject.plot > 0)
            .then(|| world.plot_key(farmer, subject.plot))
            .into_iter()
            .flatten();
        let keys = [record_id, world.farmer_id(farmer), updated]
            .into_iter()
            .chain(plot);
        let keys = keys
            .chain([SEASONS[subject.season], YEAR].map(CompactString::from))
            .take(simulated.key_headers().len());
        let cells = simulated.columns.iter().map(|(_, field)| {
            let definition = &world.fields[*field].field;
            let claim = world.claim(source, narrowed(subject, definition.per), *field);
            claim.map_or(simulated.style.blank.into(), |fact| {
                fact.write(definition, &simulated.style)
            })
        });
        csv.write_record(keys.chain(cells))?;
    }
    Ok(())
}

fn narrowed(subject: Subject, per: Per) -> Subject {
    match per {
        Per::Farmer => Subject::farmer(subject.farmer),
        Per::Plot => Subject {
            season: 0,
            ..subject
        },
        Per::Season => subject,
    }
}

fn truths(
    world: &World,
    subject: Subject,
    per: Per,
) -> impl Iterator<Item = (&str, CompactString)> {
    let fields = world
        .fields
        .iter()
        .enumerate()
        .filter(move |(_, named)| named.field.per == per);
    fields.map(move |(index, named)| {
        (
            named.name.as_str(),
            world.truth(subject, index).write_truth(&named.field),
        )
    })
}

fn own_truth(world: &World, csv: &mut Csv, farmer: usize) -> csv::Result<()> {
    let id = world.farmer_id(farmer);
    truths(world, Subject::farmer(farmer), Per::Farmer)
        .try_for_each(|(field, value)| csv.write_record([&id, field, &value]))
}

fn plot_truth(world: &World, csv: &mut Csv, farmer: usize) -> csv::Result<()> {
    let id = world.farmer_id(farmer);
    for plot in world.plots(farmer) {
        let [village, khata, number] = world.plot_key(farmer, plot);
        let seasons = world
            .seasons(farmer, plot)
            .map(|season| (season, Per::Season, YEAR, SEASONS[season]));
        for (season, per, year, season_name) in [(0, Per::Plot, "", "")].into_iter().chain(seasons)
        {
            for (field, value) in truths(
                world,
                Subject {
                    farmer,
                    plot,
                    season,
                },
                per,
            ) {
                csv.write_record([
                    &id,
                    &village,
                    &khata,
                    &number,
                    year,
                    season_name,
                    field,
                    &value,
                ])?;
            }
        }
    }
    Ok(())
}
