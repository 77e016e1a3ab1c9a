//! CSV downloads. They stream page by page, from one state of the registry.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use rayon::prelude::*;

use super::dossier::Dossier;
use super::explanation::as_written;
use super::flags::Flagged;
use super::profiles::Selection;
use super::scan::Scan;
use crate::catalogue::RegisteredSource;
use crate::error::{Error, Result};
use crate::records::{self, Record};
use crate::snapshot::Snapshot;
use crate::tables::{CsvPage, CsvWriter, OrBlank};
use crate::truth::{Confidence, SourceId};

const FARMERS_PER_TASK: usize = 200;

#[derive(Clone, Copy)]
pub enum Export {
    Golden,
    Plots,
    Links,
    Flags,
    /// One source's values that are probably wrong, to send back to its department.
    Suspects {
        source: i16,
    },
}

impl Export {
    pub fn suspects_of(source: &RegisteredSource) -> Self {
        Self::Suspects { source: source.id }
    }

    fn header(self) -> &'static [&'static str] {
        match self {
            Self::Golden => &["farmer", "field", "value", "confidence"],
            Self::Plots => &[
                "farmer",
                "village",
                "khata",
                "plot",
                "year",
                "season",
                "field",
                "value",
                "confidence",
            ],
            Self::Links => &["source", "record_id", "farmer"],
            Self::Flags => &[
                "farmer",
                "village",
                "profile_confidence",
                "field",
                "plot",
                "year",
                "season",
                "confidence",
                "reason",
            ],
            Self::Suspects { .. } => &[
                "record_id",
                "field",
                "plot",
                "year",
                "season",
                "written",
                "confidence",
                "likelier_value",
            ],
        }
    }

    /// `scan` must be of `selection`.
    pub fn stream(
        self,
        scan: Scan,
        selection: Selection,
    ) -> impl Stream<Item = Result<CsvPage>> + Send {
        let snapshot = scan.snapshot.clone();
        let selection = Arc::new(selection);
        let pages = stream::try_unfold(scan, async |mut scan| {
            Ok(scan.next_page().await?.map(|page| (page, scan)))
        });
        let rendered = pages.map_ok(move |page| {
            let (snapshot, selection) = (snapshot.clone(), selection.clone());
            let rendering =
                tokio::task::spawn_blocking(move || self.render(&snapshot, &selection, &page));
            async { rendering.await.map_err(Error::from) }
        });
        stream::iter([Ok(CsvPage::header(self.header()))]).chain(rendered.try_buffered(2))
    }

    fn render(self, snapshot: &Snapshot, selection: &Selection, page: &[Record]) -> CsvPage {
        let farmers: Vec<&[Record]> = records::by_farmer(page).collect();
        let render_some = |farmers: &[&[Record]]| {
            let (mut csv, mut shown) = (CsvWriter::default(), Vec::new());
            for records in farmers {
                let rows_before = csv.rows();
                self.write(&mut csv, snapshot, selection, records);
                shown.extend((csv.rows() > rows_before).then(|| records[0].farmer.clone()));
            }
            (csv.into_bytes(), shown)
        };
        let (parts, shown): (Vec<_>, Vec<_>) = farmers
            .par_chunks(FARMERS_PER_TASK)
            .map(render_some)
            .unzip();
        CsvPage {
            bytes: parts.concat(),
            farmers: shown.concat(),
        }
    }

    fn write(
        self,
        csv: &mut CsvWriter,
        snapshot: &Snapshot,
        selection: &Selection,
        records: &[Record],
    ) {
        let mut dossier = Dossier::new(snapshot, records);
        if !dossier.lies_in(&selection.area) {
            return;
        }
        match self {
            Self::Golden => write_golden(csv, &mut dossier),
            Self::Plots => write_plots(csv, &mut dossier),
            Self::Links => write_links(csv, snapshot, records),
            Self::Flags => Flagged::of(&mut dossier, selection)
                .iter()
                .for_each(|flagged| write_flags(csv, flagged)),
            Self::Suspects { source } => write_suspects(csv, &mut dossier, source, records),
        }
    }
}

fn write_golden(csv: &mut CsvWriter, dossier: &mut Dossier) {
    let farmer = dossier.farmer;
    dossier.assess(|assessed| {
        if assessed.plot.is_none() {
            csv.row(&[
                &farmer,
                &assessed.named.name,
                &OrBlank(assessed.served()),
                &assessed.confidence,
            ]);
        }
    });
}

fn write_plots(csv: &mut CsvWriter, dossier: &mut Dossier) {
    let farmer = dossier.farmer;
    dossier.assess(|assessed| {
        let Some(key) = assessed.plot else { return };
        let term = assessed.address.term;
        let (year, season) = (
            OrBlank(term.map(|term| term.year)),
            OrBlank(term.map(|term| term.season)),
        );
        let (field, value) = (&assessed.named.name, OrBlank(assessed.served()));
        csv.row(&[
            &farmer,
            &key.village,
            &key.khata,
            &key.number,
            &year,
            &season,
            field,
            &value,
            &assessed.confidence,
        ]);
    });
}

fn write_links(csv: &mut CsvWriter, snapshot: &Snapshot, records: &[Record]) {
    let source_of = |record: &Record| {
        snapshot
            .catalogue
            .sources
            .get(record.source as usize)
            .map(|source| &source.name)
    };
    let mut links: Vec<_> = records
        .iter()
        .filter_map(|record| Some((source_of(record)?, &record.record_id)))
        .collect();
    links.sort();
    links
        .into_iter()
        .for_each(|(source, record_id)| csv.row(&[source, record_id, &records[0].farmer]));
}

fn write_flags(csv: &mut CsvWriter, flagged: &Flagged) {
    let (farmer, village, profile) = (
        &flagged.farmer,
        OrBlank(flagged.village.as_ref()),
        flagged.confidence,
    );
    for value in &flagged.values {
        let (plot, year, season) = (
            OrBlank(value.at.plot.as_ref()),
            OrBlank(value.at.year),
            OrBlank(value.at.season),
        );
        let reason = if value.missing { "missing" } else { "doubtful" };
        csv.row(&[
            farmer,
            &village,
            &profile,
            &value.field,
            &plot,
            &year,
            &season,
            &value.confidence,
            &reason,
        ]);
    }
    if flagged.values.is_empty() {
        csv.row(&[
            farmer,
            &village,
            &profile,
            &"",
            &"",
            &"",
            &"",
            &profile,
            &"doubtful profile",
        ]);
    }
}

/// A claim is suspect when it is less likely than not, and another value is served with confidence.
fn write_suspects(csv: &mut CsvWriter, dossier: &mut Dossier, source: i16, records: &[Record]) {
    let snapshot = dossier.snapshot;
    let source_id: SourceId = snapshot.source_ids[source as usize];
    let mut own: Vec<&str> = records
        .iter()
        .filter(|record| record.source == source)
        .map(|record| record.record_id.as_str())
        .collect();
    own.sort_unstable();
    if own.is_empty() {
        return;
    }
    dossier.assess(|assessed| {
        let Some(point) = assessed.point.filter(|_| assessed.confidence.get() > 0.5) else {
            return;
        };
        let field = &assessed.named.field;
        for voice in point.voices.iter().filter(|voice| {
            voice.claim.source == source_id && Some(voice.candidate) != assessed.candidate
        }) {
            let by_the_model = assessed.model.score(point).confidence[voice.candidate];
            let confidence = Confidence::new(match assessed.ruled {
                Some(_) => 1.0 - assessed.confidence.get(),
                None => by_the_model,
            });
            let term = assessed.address.term;
            let (year, season) = (
                OrBlank(term.map(|term| term.year)),
                OrBlank(term.map(|term| term.season)),
            );
            let likelier = OrBlank(
                assessed
                    .served()
                    .filter(|_| !field.sensitive && !field.is_secret()),
            );
            let (written, plot) = (as_written(field, voice.claim), OrBlank(assessed.plot));
            if confidence.get() < 0.5 {
                csv.row(&[
                    &own.join(";"),
                    &assessed.named.name,
                    &plot,
                    &year,
                    &season,
                    &written,
                    &confidence,
                    &likelier,
                ]);
            }
        }
    });
}
