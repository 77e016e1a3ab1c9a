//! Decides whether a field's values go out of date.

use super::shape::Shape;
use super::story::Story;
use crate::truth::scores::against_none;

/// In standard errors. High, since every one of about ninety fields is tested.
const CONVINCING: f64 = 3.5;

#[derive(Clone, Copy, Default)]
struct Moments {
    claims: f64,
    age: f64,
    age_squared: f64,
    wrong: f64,
    wrong_squared: f64,
    age_by_wrong: f64,
}

/// How much likelier a claim is to be wrong for each year of age, if it clearly is.
///
/// Ages are compared within each source, so an old and careless source proves nothing.
pub fn yearly_rise_in_mistakes(
    story: &Story,
    patterns: &[(Shape, f64)],
    sources: usize,
) -> Option<f64> {
    let mut by_source = vec![Moments::default(); sources];
    for (shape, count) in patterns {
        let confidence = against_none(&story.log_odds(shape));
        for voice in &shape.voices {
            let (age, wrong) = (f64::from(voice.age), 1.0 - confidence[voice.candidate()]);
            let moments = &mut by_source[voice.source as usize];
            moments.claims += count;
            moments.age += count * age;
            moments.age_squared += count * age * age;
            moments.wrong += count * wrong;
            moments.wrong_squared += count * wrong * wrong;
            moments.age_by_wrong += count * age * wrong;
        }
    }
    let (mut covariance, mut age_variance, mut noise) = (0.0, 0.0, 0.0);
    for source in by_source.iter().filter(|moments| moments.claims > 1.0) {
        let ages = source.age_squared - source.age * source.age / source.claims;
        let wrongs = source.wrong_squared - source.wrong * source.wrong / source.claims;
        covariance += source.age_by_wrong - source.age * source.wrong / source.claims;
        age_variance += ages;
        noise += ages * wrongs / source.claims;
    }
    (noise > 1.0 && covariance > CONVINCING * noise.sqrt())
        .then(|| (covariance / age_variance).min(0.5))
}
