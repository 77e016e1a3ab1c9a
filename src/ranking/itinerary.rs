//! Spends a budget of visits.

use std::fmt::Display;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::predictions::Prediction;
use crate::tables::CsvWriter;

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Stop {
    pub village: String,
    /// Drawn by lot, so that later data is not only of villages that the model liked.
    pub by_lot: bool,
    #[serde(flatten)]
    pub prediction: Prediction,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Itinerary {
    /// The best first, and those drawn by lot last.
    pub stops: Vec<Stop>,
    /// By the model: what these visits should find, and what as many would in the largest villages or at random.
    pub expected: f64,
    pub expected_by_size: f64,
    pub expected_at_random: f64,
}

impl Itinerary {
    pub const USUAL_RANDOM_SHARE: f64 = 0.1;

    pub fn csv(&self) -> Vec<u8> {
        let themes = self
            .stops
            .first()
            .into_iter()
            .flat_map(|stop| stop.prediction.themes.keys().map(String::as_str));
        let mut csv = CsvWriter::default();
        let header: Vec<&str> = ["id", "chosen", "predicted", "low", "high"]
            .into_iter()
            .chain(themes)
            .collect();
        csv.row(
            &header
                .iter()
                .map(|name| name as &dyn Display)
                .collect::<Vec<_>>(),
        );
        for Stop {
            village,
            by_lot,
            prediction,
        } in &self.stops
        {
            let figures = [&prediction.predicted, &prediction.low, &prediction.high]
                .into_iter()
                .chain(prediction.themes.values());
            let mut cells = vec![
                village.clone(),
                if *by_lot { "by lot" } else { "by rank" }.into(),
            ];
            cells.extend(
                figures.map(|figure| format!("{:.1}", (figure * 10.0).round() / 10.0 + 0.0)),
            );
            csv.row(
                &cells
                    .iter()
                    .map(|cell| cell as &dyn Display)
                    .collect::<Vec<_>>(),
            );
        }
        csv.into_bytes()
    }

    pub fn new(
        candidates: Vec<(String, Prediction)>,
        visits: usize,
        random_share: f64,
        seed: u64,
    ) -> Self {
        let mut stops: Vec<Stop> = candidates
            .into_iter()
            .map(|(village, prediction)| Stop {
                village,
                by_lot: false,
                prediction,
            })
            .collect();
        let (visits, total) = (visits.min(stops.len()), |stops: &[Stop]| {
            stops
                .iter()
                .map(|stop| stop.prediction.predicted)
                .sum::<f64>()
        });
        let expected_at_random = total(&stops) * visits as f64 / stops.len().max(1) as f64;
        stops.sort_by(|a, b| b.prediction.size.total_cmp(&a.prediction.size));
        let expected_by_size = total(&stops[..visits]);
        stops.sort_by(|a, b| b.prediction.predicted.total_cmp(&a.prediction.predicted));
        let others = &mut stops[visits - (random_share * visits as f64).round() as usize..];
        others.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
        others.iter_mut().for_each(|stop| stop.by_lot = true);
        stops.truncate(visits);
        Self {
            expected: total(&stops),
            expected_by_size,
            expected_at_random,
            stops,
        }
    }
}
