use pramana::learning::{Column, Examples, Learner, Softmax, SparseRow, sigmoid};
use pramana::ranking::{Area, Itinerary, Plan, Table, forecast};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use serde_json::json;

use super::seeded;

const ROWS: usize = 2000;

/// Runs evenly from -1 to 1.
fn covariate() -> Vec<f64> {
    (0..ROWS)
        .map(|row| 2.0 * row as f64 / ROWS as f64 - 1.0)
        .collect()
}

/// Every third row is hidden.
fn predict(learner: Learner, rates: &[f64]) -> Vec<f64> {
    let weights: Vec<f64> = (0..ROWS).map(|row| (row % 3) as f64).collect();
    let examples = Examples {
        rates,
        weights: &weights,
        regions: &[0; ROWS],
    };
    learner.predict(&[&Column::new(&covariate())], &examples)
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f64::max)
}

/// A region, a size, a rate and a covariate; all but the first may be blank.
type Village = (u8, Option<u16>, Option<f64>, Option<f64>);

fn villages() -> impl Strategy<Value = Vec<Village>> {
    let village = (
        0..5_u8,
        option::weighted(0.9, 0..900_u16),
        option::weighted(0.7, 0.0..1.0),
        option::of(-1e6..1e6),
    );
    vec(village, 0..60)
}

fn table_of(villages: &[Village]) -> Table {
    let area = |(id, (region, size, rate, _)): (usize, &Village)| {
        let size = size.map(f64::from);
        Area {
            id: id.to_string(),
            region: region.to_string(),
            size,
            found: rate.zip(size).map(|(rate, size)| (rate * size, size)),
        }
    };
    Table {
        areas: villages.iter().enumerate().map(area).collect(),
        covariates: [(
            "x".into(),
            villages.iter().map(|village| village.3).collect(),
        )]
        .into(),
    }
}

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn the_linear_and_binomial_learners_recover_their_own_curves(start in -1.0..1.0, slope in -1.0..1.0) {
        let line: Vec<f64> = covariate().iter().map(|x| start + slope * x).collect();
        prop_assert!(largest_gap(&predict(Learner::Linear, &line), &line) < 0.01);
        let curve: Vec<f64> = line.into_iter().map(sigmoid).collect();
        prop_assert!(largest_gap(&predict(Learner::Binomial, &curve), &curve) < 0.01);
    }

    #[test]
    fn no_learner_sees_the_outcome_of_a_hidden_row(rates in vec(0.0..1.0, ROWS)) {
        let mut changed = rates.clone();
        changed.iter_mut().step_by(3).for_each(|rate| *rate = 1.0 - *rate);
        for learner in Learner::ALL {
            prop_assert!(largest_gap(&predict(learner, &rates), &predict(learner, &changed)) < 1e-5);
        }
    }

    #[test]
    fn softmax_recovers_the_shares_of_its_classes(counts in vec(1..200_usize, 2..4)) {
        let constant: SparseRow = vec![(0, 1.0)];
        let of_class = |(class, count): (usize, &usize)| vec![(&constant, class); *count];
        let examples: Vec<_> = counts.iter().enumerate().flat_map(of_class).collect();
        let shares: Vec<f64> = counts.iter().map(|count| *count as f64 / examples.len() as f64).collect();
        let model = Softmax::fit(&examples, 1, counts.len(), 1e-6);
        prop_assert!(largest_gap(&model.chances(&constant), &shares) < 0.01);
    }

    #[test]
    fn any_table_gives_ranges_within_each_village_or_a_reason(villages in villages(), visits in 0..80_usize) {
        let plan = json!({"id": "i", "region": "r", "size": "s", "outcome": "o", "themes": {"t": ["x"]}});
        let (plan, table): (Plan, _) = (serde_json::from_value(plan).unwrap(), table_of(&villages));
        let predictions = match forecast(&table, &plan) {
            Ok(forecast) => forecast.predictions,
            Err(reason) => {
                prop_assert!(reason.contains("at least 12"));
                return Ok(());
            }
        };
        for each in &predictions {
            prop_assert!([0.0, each.low, each.predicted, each.high, each.size].is_sorted(), "{each:?}");
        }
        let candidates = table.areas.into_iter().map(|area| area.id).zip(predictions).collect();
        let itinerary = Itinerary::new(candidates, visits, 0.0, 1);
        prop_assert_eq!(itinerary.stops.len(), visits.min(villages.len()));
        prop_assert!(itinerary.expected + 1e-6 >= itinerary.expected_by_size.max(itinerary.expected_at_random));
    }
}
