//! Decides whether a field's values go out of date.
//!
//! If they do, two sources disagree more often when either claim is old. The test compares claims
//! within each pair of sources, so a source that is both old and careless proves nothing.

use std::collections::BTreeMap;

use super::shape::Shape;

/// In standard errors. High, since every one of about ninety fields is tested.
const CONVINCING: f64 = 4.0;

#[derive(Clone, Copy, Default)]
struct Moments {
    pairs: f64,
    age: f64,
    age_squared: f64,
    disagreements: f64,
    age_of_disagreements: f64,
}

/// How much likelier a disagreement is for each year of age, if it clearly is.
pub fn yearly_rise_in_disagreement(patterns: &[(Shape, f64)]) -> Option<f64> {
    // A change splits claims that are far apart in time. Decay spoils the older one, whatever the other.
    rise_with(patterns, u8::abs_diff).or_else(|| rise_with(patterns, u8::max))
}

fn rise_with(patterns: &[(Shape, f64)], years: fn(u8, u8) -> u8) -> Option<f64> {
    let mut by_sources = BTreeMap::<_, Moments>::new();
    for (shape, count) in patterns {
        // Pairs that share no voice, so that they count as separate evidence.
        for pair in shape.voices.chunks_exact(2) {
            let age = f64::from(years(pair[0].age, pair[1].age));
            let disagree = f64::from(pair[0].candidate() != pair[1].candidate());
            let moments = by_sources
                .entry((pair[0].source, pair[1].source))
                .or_default();
            moments.pairs += count;
            moments.age += count * age;
            moments.age_squared += count * age * age;
            moments.disagreements += count * disagree;
            moments.age_of_disagreements += count * age * disagree;
        }
    }
    let (mut covariance, mut age_spread, mut noise) = (0.0, 0.0, 0.0);
    for moments in by_sources.values() {
        let ages = moments.age_squared - moments.age * moments.age / moments.pairs;
        let rate = moments.disagreements / moments.pairs;
        covariance += moments.age_of_disagreements - moments.age * rate;
        age_spread += ages;
        noise += ages * rate * (1.0 - rate);
    }
    (noise > 1.0 && covariance > CONVINCING * noise.sqrt())
        .then(|| (covariance / age_spread).min(0.5))
}
