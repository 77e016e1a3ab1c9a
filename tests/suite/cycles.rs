//! Six months of notices and visits on a simulated registry. `--nocapture` prints the series.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;

use crate::support::*;

const FARMERS: usize = 1200;
const MONTHS: usize = 6;
const NOTICES_A_MONTH: usize = FARMERS / 5;
const RESPONSE_RATE: f64 = 0.3;

struct State {
    service: Service,
    officer: Caller,
    truth: Truth,
    /// The farmer's own fields that notices cover.
    fields: Vec<String>,
    /// Over those fields, before the first month and after each.
    accuracy: Vec<f64>,
}

impl State {
    fn new(simulation: &Simulation, gateway: &MobileSeva) -> Self {
        let service = gateway.service(simulation.loaded().kill());
        allow_sending(&service);
        let covered = pramana::catalogue::standard::fields()
            .into_iter()
            .filter(|named| named.field.is_notified(&named.name));
        let mut state = Self {
            officer: service.with_key(json!({"role": "officer"})),
            truth: simulation.truth(),
            fields: covered.map(|named| named.name).collect(),
            accuracy: Vec::new(),
            service,
        };
        state.end_month(simulation);
        state
    }

    fn notify(&self) -> Vec<String> {
        let id = self
            .service
            .post("/v1/campaigns", json!({"most_notices": NOTICES_A_MONTH}))
            .ok()["id"]
            .take();
        self.service
            .post(&format!("/v1/campaigns/{id}/release"), json!({}))
            .ok();
        eventually("the outbox empties", || {
            (self.service.get("/v1/outbox").ok()["queued"] == 0).then_some(())
        });
        let notices = self
            .service
            .download(&format!("/v1/campaigns/{id}/notices.csv"));
        notices.iter().map(|row| row["farmer"].clone()).collect()
    }

    /// The operator asks about the flagged values that notices cover, and the farmer tells the truth.
    fn visit(&self, farmer: &str) {
        let record = self.service.farmer(farmer);
        for field in self
            .fields
            .iter()
            .filter(|field| record["fields"][*field]["flagged"] == true)
        {
            let question = Row::from([
                ("farmer".into(), farmer.into()),
                ("field".into(), field.clone()),
            ]);
            let correction = json!({"field": field, "value": self.truth.of(&question), "evidence": "papers seen"});
            let made = self
                .service
                .post(&format!("/v1/farmers/{farmer}/corrections"), correction)
                .ok();
            if made["status"] == "pending" {
                self.officer
                    .post(
                        &format!("/v1/corrections/{}/approval", made["id"]),
                        json!({}),
                    )
                    .ok();
            }
        }
    }

    /// The largest source sends its stale export again.
    fn end_month(&mut self, simulation: &Simulation) {
        self.service
            .database
            .sql("UPDATE notices SET told_on = told_on - 30");
        self.service
            .post_csv("/v1/sources/kalia/records", simulation.export("kalia"))
            .ok();
        self.service.run();
        let mut golden = self.service.download("/v1/exports/golden.csv");
        golden.retain(|row| self.fields.contains(&row["field"]));
        self.accuracy.push(self.truth.score(&golden)[0]);
    }
}

#[test]
fn true_accuracy_rises_every_month_and_faster_than_with_random_visits() {
    let (simulation, gateway) = (Simulation::new(FARMERS, 7), MobileSeva::accepting());
    let [mut notified, mut at_random] = [(); 2].map(|()| State::new(&simulation, &gateway));
    let mut everyone: Vec<String> = at_random
        .service
        .download("/v1/exports/links.csv")
        .iter()
        .map(|row| row["farmer"].clone())
        .collect();
    everyone.dedup();
    let (mut dice, mut visits) = (Pcg64Mcg::seed_from_u64(7), Vec::new());
    for _ in 0..MONTHS {
        let mut responding = notified.notify();
        responding.retain(|_| dice.random_bool(RESPONSE_RATE));
        responding.iter().for_each(|farmer| notified.visit(farmer));
        everyone
            .sample(&mut dice, responding.len())
            .for_each(|farmer| at_random.visit(farmer));
        visits.push(responding.len());
        notified.end_month(&simulation);
        at_random.end_month(&simulation);
    }
    println!(
        "visits {visits:?}\nnotified {:.4?}\nat random {:.4?}",
        notified.accuracy, at_random.accuracy
    );
    assert!(
        notified
            .accuracy
            .is_sorted_by(|earlier, later| earlier < later)
    );
    assert!(notified.accuracy[MONTHS] > at_random.accuracy[MONTHS]);
}
