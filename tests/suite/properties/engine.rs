use std::collections::BTreeMap;

use pramana::fuse::{self, ClaimsFile};
use pramana::tables::Layout;
use pramana::truth::{Method, Model};
use pramana::values::Notation;
use proptest::collection::btree_map;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::seeded;
use crate::support::rows;

const METHODS: [Method; 4] = [
    Method::Vote,
    Method::Truthfinder,
    Method::Truthfinder2007,
    Method::TruthfinderPlus,
];

/// By source and entity.
type Claims = BTreeMap<(usize, usize), u32>;

fn fused(lines: &[String], field: &serde_json::Value, method: Method) -> (Model, String) {
    let file = format!("source,entity,field,value\n{}", lines.concat());
    let fields = serde_json::from_value(json!({"f": field})).unwrap();
    let claims = ClaimsFile::read(
        file.as_bytes(),
        &Layout::default(),
        &fields,
        Notation::default(),
    )
    .unwrap();
    let (model, mut output) = (fuse::fit(&claims, method), Vec::new());
    fuse::write_winners(&claims, &model, &mut output).unwrap();
    (model, String::from_utf8(output).unwrap())
}

fn lines(claims: &Claims) -> Vec<String> {
    claims
        .iter()
        .map(|((source, entity), value)| format!("s{source},{entity},f,{value}\n"))
        .collect()
}

/// The equations as they are published, claim by claim. Returns each entity's best confidence.
fn by_the_equations(claims: &Claims, method: Method) -> BTreeMap<usize, f64> {
    let is_odishas = method == Method::Truthfinder;
    let (first_trust, rho, gamma, ceiling) = if is_odishas {
        (0.5, 1.0, 1.0, 0.975)
    } else {
        (0.9, 0.5, 0.3, 1.0)
    };
    let rivals = |entity: usize| {
        claims
            .iter()
            .filter(move |((_, other), _)| *other == entity)
    };
    let confidence = |trust: &BTreeMap<usize, f64>, entity: usize, fact: u32| {
        let support = rivals(entity).map(|((source, _), said)| {
            let similarity = 1.0 - f64::from(said.abs_diff(fact)) / f64::from(fact.max(*said));
            let implication = if is_odishas { -1.0 } else { similarity - 0.5 };
            -(1.0 - trust[source]).ln()
                * if *said == fact {
                    1.0
                } else {
                    rho * implication
                }
        });
        1.0 / (1.0 + (-gamma * support.sum::<f64>()).exp())
    };

    let mut trust: BTreeMap<usize, f64> = claims
        .keys()
        .map(|(source, _)| (*source, first_trust))
        .collect();
    for _ in 1..100 {
        let mean_confidence = |source: &usize| {
            let facts = claims.iter().filter(|((by, entity), _)| {
                by == source && (!is_odishas || rivals(*entity).count() > 1)
            });
            let all: Vec<f64> = facts
                .map(|((_, entity), fact)| confidence(&trust, *entity, *fact))
                .collect();
            (
                *source,
                if all.is_empty() {
                    first_trust
                } else {
                    (all.iter().sum::<f64>() / all.len() as f64).min(ceiling)
                },
            )
        };
        let next: BTreeMap<usize, f64> = trust.keys().map(mean_confidence).collect();
        let sum = |term: fn(f64, f64) -> f64| {
            trust
                .values()
                .zip(next.values())
                .map(|(a, b)| term(*a, *b))
                .sum::<f64>()
        };
        let cosine = sum(|a, b| a * b) / (sum(|a, _| a * a) * sum(|_, b| b * b)).sqrt();
        if if is_odishas {
            sum(|a, b| (a - b).abs()) < 0.001
        } else {
            1.0 - cosine < 1e-5
        } {
            break;
        }
        trust = next;
    }
    let best = |entity: usize| {
        rivals(entity)
            .map(|(_, fact)| confidence(&trust, entity, *fact))
            .fold(0.0, f64::max)
    };
    claims
        .keys()
        .map(|(_, entity)| (*entity, best(*entity)))
        .collect()
}

fn any_claims() -> impl Strategy<Value = Claims> {
    btree_map((0..6_usize, 0..12_usize), 1..5_u32, 1..50)
}

fn sorted_and_shuffled() -> impl Strategy<Value = (Vec<String>, Vec<String>)> {
    any_claims().prop_flat_map(|claims| (Just(lines(&claims)), Just(lines(&claims)).prop_shuffle()))
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn both_truthfinders_follow_their_equations(claims in any_claims()) {
        for method in [Method::Truthfinder, Method::Truthfinder2007] {
            let expected = by_the_equations(&claims, method);
            for row in rows(&fused(&lines(&claims), &json!({"kind": "number"}), method).1) {
                let gap = row["confidence"].parse::<f64>().unwrap() - expected[&row["entity"].parse().unwrap()];
                prop_assert!(gap.abs() < 1e-4, "{method:?} is off by {gap}");
            }
        }
    }

    #[test]
    fn the_order_of_claims_never_matters((sorted, shuffled) in sorted_and_shuffled()) {
        let labels = json!({"kind": "category", "values": {"1": [], "2": [], "3": [], "4": []}});
        for (field, method) in [json!({"kind": "number"}), labels].iter().flat_map(|field| METHODS.map(|method| (field, method))) {
            let output = fused(&sorted, field, method).1;
            prop_assert!(rows(&output).iter().all(|row| row["confidence"].parse::<f64>().unwrap() > 0.0), "{output}");
            prop_assert_eq!(output, fused(&shuffled, field, method).1);
        }
    }
}

#[test]
fn the_default_model_recovers_known_accuracies_and_accuses_no_one() {
    let accuracies = [0.95, 0.85, 0.7, 0.55];
    let labels = json!({"kind": "category", "values": {"0": [], "1": [], "2": []}});
    for (field, values) in [(json!({"kind": "text"}), 1_000_000), (labels, 3)] {
        let (mut random, mut claims) = (rand_pcg::Pcg64Mcg::seed_from_u64(1), Claims::new());
        for entity in 0..3000 {
            let truth = random.random_range(0..values);
            for (source, accuracy) in accuracies.iter().enumerate() {
                let shift = if random.random_bool(*accuracy) {
                    0
                } else {
                    random.random_range(1..values)
                };
                claims.insert((source, entity), (truth + shift) % values);
            }
        }
        let model = fused(&lines(&claims), &field, Method::TruthfinderPlus).0;
        for (source, accuracy) in (0..).zip(accuracies) {
            let trust = model.field("f").trust(source).unwrap();
            assert!(
                (trust - accuracy).abs() < 0.03,
                "{trust} for {accuracy} in {field}"
            );
        }
        assert!(model.copying.is_empty());
    }
}

#[test]
fn agreeing_on_a_common_value_proves_less_than_on_a_rare_one() {
    let (mut random, mut claims) = (rand_pcg::Pcg64Mcg::seed_from_u64(2), Claims::new());
    let mut draw = || {
        (
            if random.random_bool(0.6) {
                1
            } else {
                random.random_range(100..1_000_000)
            },
            random.random_bool(0.7),
        )
    };
    for entity in 2..3000 {
        let truth = draw().0;
        claims.extend(
            (0..4)
                .map(|source| (source, draw()))
                .map(|(source, (wrong, is_right))| {
                    ((source, entity), if is_right { truth } else { wrong })
                }),
        );
    }
    for (entity, agreed) in [(0, 1), (1, 55)] {
        claims.extend([
            ((0, entity), agreed),
            ((1, entity), agreed),
            ((2, entity), 7_777_777),
        ]);
    }
    let output = rows(
        &fused(
            &lines(&claims),
            &json!({"kind": "text"}),
            Method::TruthfinderPlus,
        )
        .1,
    );
    assert!(
        output[0]["confidence"] < output[1]["confidence"],
        "{:?}",
        &output[..2]
    );
}
