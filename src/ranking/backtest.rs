//! Tests a way of predicting on regions that it has not seen.

use std::collections::BTreeMap;

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::table::Area;
use crate::learning::{Column, Examples, Learner};

const FOLDS: usize = 4;
const FEWEST_KNOWN: usize = 12;

/// One entry for each area, in each list.
pub struct Backtest {
    pub sizes: Vec<f64>,
    pub rates: Vec<f64>,
    /// How many the rate was found among; 0 where it is not known.
    pub weights: Vec<f64>,
    pub regions: Vec<usize>,
    pub folds: Vec<usize>,
    pub fold_count: usize,
    /// False when the outcome is known in only one region, so that villages are held out instead.
    pub holds_out_regions: bool,
}

/// A rate for each area.
#[derive(Clone)]
pub struct Predicted {
    /// By a model that saw nothing of the area's fold.
    pub held_out: Vec<f64>,
    /// By a model that saw everything known.
    pub fitted: Vec<f64>,
}

impl Backtest {
    pub fn new(areas: &[Area]) -> Result<Self, String> {
        let known = |area: &Area| area.found.filter(|(_, among)| *among > 0.0);
        let count = areas.iter().filter_map(known).count();
        if count < FEWEST_KNOWN {
            return Err(format!(
                "the outcome and the size are known for {count} villages, and at least {FEWEST_KNOWN} are needed"
            ));
        }
        let mut known_in = BTreeMap::<&str, usize>::new();
        areas.iter().for_each(|area| {
            *known_in.entry(&area.region).or_default() += usize::from(known(area).is_some())
        });
        let numbers: BTreeMap<&str, usize> = known_in.keys().copied().zip(0..).collect();
        let regions: Vec<usize> = areas
            .iter()
            .map(|area| numbers[area.region.as_str()])
            .collect();
        let known_regions = known_in.values().filter(|known| **known > 0).count();
        let (holds_out_regions, fold_count) = (
            known_regions > 1,
            if known_regions > 1 {
                known_regions.min(FOLDS)
            } else {
                FOLDS
            },
        );
        let fold_of_region = deal(known_in.into_values().collect(), fold_count);
        let fold = |(area, region): (&Area, &usize)| {
            if holds_out_regions {
                fold_of_region[*region]
            } else {
                xxh3_64(area.id.as_bytes()) as usize % FOLDS
            }
        };
        Ok(Self {
            sizes: sizes(areas, &regions),
            rates: rates(areas.iter().map(known)),
            weights: areas
                .iter()
                .map(|area| known(area).map_or(0.0, |(_, among)| among))
                .collect(),
            folds: areas.iter().zip(&regions).map(fold).collect(),
            regions,
            fold_count,
            holds_out_regions,
        })
    }

    pub fn examples<'a>(&'a self, weights: &'a [f64]) -> Examples<'a> {
        Examples {
            rates: &self.rates,
            weights,
            regions: &self.regions,
        }
    }

    pub fn learner(&self, learner: Learner, columns: &[&Column]) -> Predicted {
        self.weighted(
            learner,
            columns,
            &self.each_fold(|weights, _| weights.to_vec()),
        )
    }

    /// `make` is given the weights with each fold hidden in turn, and last with none hidden.
    pub fn each_fold(
        &self,
        make: impl Fn(&[f64], Option<usize>) -> Vec<f64> + Sync,
    ) -> Vec<Vec<f64>> {
        let without = |fold: usize| {
            let hide = |(weight, own): (&f64, &usize)| if *own == fold { 0.0 } else { *weight };
            let weights: Vec<f64> = self.weights.iter().zip(&self.folds).map(hide).collect();
            make(&weights, (fold < self.fold_count).then_some(fold))
        };
        (0..=self.fold_count).into_par_iter().map(without).collect()
    }

    /// `weights` come from `each_fold`.
    pub fn weighted(
        &self,
        learner: Learner,
        columns: &[&Column],
        weights: &[Vec<f64>],
    ) -> Predicted {
        let predict = |weights: &Vec<f64>| learner.predict(columns, &self.examples(weights));
        let mut by_fold: Vec<Vec<f64>> = weights.par_iter().map(predict).collect();
        by_fold
            .iter_mut()
            .flatten()
            .for_each(|rate| *rate = rate.max(0.0));
        Predicted {
            held_out: self
                .folds
                .iter()
                .enumerate()
                .map(|(row, fold)| by_fold[*fold][row])
                .collect(),
            fitted: by_fold.swap_remove(self.fold_count),
        }
    }

    /// The root mean squared error of the counts, in each fold.
    pub fn errors(&self, rates: &[f64]) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.fold_count];
        for row in (0..rates.len()).filter(|row| self.weights[*row] > 0.0) {
            let (squares, count) = &mut sums[self.folds[row]];
            *squares += (self.weights[row] * (rates[row] - self.rates[row])).powi(2);
            *count += 1.0;
        }
        sums.into_iter()
            .map(|(squares, count): (f64, f64)| (squares / count.max(1.0)).sqrt())
            .collect()
    }

    pub fn error(&self, rates: &[f64]) -> f64 {
        self.errors(rates).iter().sum::<f64>() / self.fold_count as f64
    }

    /// Whether the error is lower overall, and in more than half of the folds.
    pub fn beats(&self, rates: &[f64], rival: &[f64]) -> bool {
        let wins = self
            .errors(rates)
            .into_iter()
            .zip(self.errors(rival))
            .filter(|(own, rivals)| own < rivals)
            .count();
        self.error(rates) < self.error(rival) && 2 * wins > self.fold_count
    }
}

/// A rate far above both 1 and nearly all the others is a slip of the pen, and would pull every model after it.
fn rates(known: impl Iterator<Item = Option<(f64, f64)>>) -> Vec<f64> {
    let rates: Vec<Option<f64>> = known
        .map(|known| known.map(|(found, among)| found / among))
        .collect();
    let mut sorted: Vec<f64> = rates.iter().flatten().copied().collect();
    sorted.sort_by(f64::total_cmp);
    let ceiling = (2.0 * sorted[(sorted.len() - 1) * 99 / 100]).max(1.0);
    rates
        .into_iter()
        .map(|rate| rate.unwrap_or(0.0).min(ceiling))
        .collect()
}

/// Gives each region, from the largest down, to the fold that has least so far.
fn deal(known_in: Vec<usize>, fold_count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..known_in.len()).collect();
    order.sort_by_key(|region| std::cmp::Reverse(known_in[*region]));
    let (mut folds, mut loads) = (vec![0; known_in.len()], vec![0; fold_count]);
    for region in order {
        folds[region] = (0..fold_count)
            .min_by_key(|fold| loads[*fold])
            .unwrap_or_default();
        loads[folds[region]] += known_in[region];
    }
    folds
}

/// A blank size is the mean of its region's, or of all.
fn sizes(areas: &[Area], regions: &[usize]) -> Vec<f64> {
    let mut sums = BTreeMap::<Option<usize>, (f64, f64)>::new();
    for (size, region) in areas
        .iter()
        .zip(regions)
        .filter_map(|(area, region)| Some((area.size?, *region)))
    {
        for group in [Some(region), None] {
            let (total, count) = sums.entry(group).or_default();
            (*total, *count) = (*total + size, *count + 1.0);
        }
    }
    let usual = |region: usize| {
        sums.get(&Some(region))
            .or(sums.get(&None))
            .map_or(0.0, |(total, count)| total / count)
    };
    areas
        .iter()
        .zip(regions)
        .map(|(area, region)| area.size.unwrap_or_else(|| usual(*region)))
        .collect()
}
