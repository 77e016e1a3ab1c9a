//! A child model for each theme, and parents that blend them.

use rayon::prelude::*;

use super::backtest::{Backtest, Predicted};
use crate::learning::{Column, Learner};

pub struct Child {
    pub theme: String,
    pub learner: Learner,
    pub predicted: Predicted,
    /// Whether it does steadily better than size alone.
    pub is_kept: bool,
}

/// The best of the learners, by its error on held-out regions.
pub fn child(
    backtest: &Backtest,
    theme: &str,
    columns: &[&Column],
    learners: &[Learner],
    by_size: &Predicted,
) -> Option<Child> {
    let tried: Vec<(Learner, Predicted)> = learners
        .par_iter()
        .map(|learner| (*learner, backtest.learner(*learner, columns)))
        .collect();
    let (learner, predicted) = tried.into_iter().min_by(|a, b| {
        backtest
            .error(&a.1.held_out)
            .total_cmp(&backtest.error(&b.1.held_out))
    })?;
    Some(Child {
        theme: theme.into(),
        learner,
        is_kept: backtest.beats(&predicted.held_out, &by_size.held_out),
        predicted,
    })
}

pub fn average(parts: &[&Predicted]) -> Predicted {
    let mean = |of: fn(&Predicted) -> &Vec<f64>| {
        (0..parts[0].fitted.len())
            .map(|row| parts.iter().map(|part| of(part)[row]).sum::<f64>() / parts.len() as f64)
            .collect()
    };
    Predicted {
        held_out: mean(|part| &part.held_out),
        fitted: mean(|part| &part.fitted),
    }
}

/// Learns from what the children said of regions that they had not seen.
pub fn learned(
    backtest: &Backtest,
    learner: Learner,
    children: &[&Predicted],
    extra: &[&Column],
) -> Predicted {
    let as_column = |child: &&Predicted| {
        let rates = (0..backtest.weights.len()).map(|row| {
            if backtest.weights[row] > 0.0 {
                child.held_out[row]
            } else {
                child.fitted[row]
            }
        });
        Column::new(&rates.collect::<Vec<_>>())
    };
    let said: Vec<Column> = children.iter().map(as_column).collect();
    backtest.learner(
        learner,
        &said.iter().chain(extra.iter().copied()).collect::<Vec<_>>(),
    )
}
