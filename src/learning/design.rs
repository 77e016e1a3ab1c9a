//! Covariates and examples, prepared once for every learner.

/// Bin 0 is for blanks.
pub const BINS: usize = 32;
/// In standard deviations. A stray value past this would drag a straight line after it.
const FURTHEST: f64 = 5.0;

pub struct Column {
    /// With mean 0 and variance 1. A blank is the mean.
    pub standard: Vec<f64>,
    /// By quantile.
    pub bins: Vec<u8>,
}

impl Column {
    /// NaN is a blank.
    pub fn new(values: &[f64]) -> Self {
        let mut given: Vec<f64> = values
            .iter()
            .copied()
            .filter(|value| !value.is_nan())
            .collect();
        given.sort_unstable_by(f64::total_cmp);
        let count = given.len().max(1) as f64;
        let mean = given.iter().sum::<f64>() / count;
        let spread = (given
            .iter()
            .map(|value| (value - mean).powi(2))
            .sum::<f64>()
            / count)
            .sqrt();
        let cuts: Vec<f64> = (1..BINS - 1)
            .filter_map(|step| given.get(step * given.len() / (BINS - 1)).copied())
            .collect();
        let standardise = |value: &f64| {
            Some((value - mean) / spread)
                .filter(|z| z.is_finite())
                .map_or(0.0, |z| z.clamp(-FURTHEST, FURTHEST))
        };
        let bin = |value: &f64| {
            if value.is_nan() {
                0
            } else {
                1 + cuts.partition_point(|cut| cut < value) as u8
            }
        };
        Self {
            standard: values.iter().map(standardise).collect(),
            bins: values.iter().map(bin).collect(),
        }
    }
}

/// One entry for each row. A row without weight is only predicted.
pub struct Examples<'a> {
    pub rates: &'a [f64],
    pub weights: &'a [f64],
    pub regions: &'a [usize],
}

impl Examples<'_> {
    pub fn mean_rate(&self) -> f64 {
        dot(self.rates, self.weights) / self.weights.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }
}

/// In several running sums, which the processor can add side by side.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sums = [0.0; 8];
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
