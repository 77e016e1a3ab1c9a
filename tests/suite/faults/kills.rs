//! Kills the service, or Postgres, in the middle of each kind of work. `KILLS=200` makes a long run.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use crate::support::*;

const FARMERS: usize = 800;
const STEPS_PER_ROUND: usize = 5;

/// One piece of work, and a count that it moves in one go.
struct Step {
    path: String,
    body: Value,
    progress: String,
    when_done: u64,
}

fn steps(round: usize) -> [Step; STEPS_PER_ROUND] {
    let step = |path: &str, body, progress: &str, when_done: usize| Step {
        path: path.into(),
        body,
        progress: progress.into(),
        when_done: when_done as u64,
    };
    let record = |n: usize| {
        json!({
            "id": n, "farmer": format!("F{n}"), "village": 1111,
            "account": format!("55{round:03}{n:06}"), "note": format!("{round}"),
        })
    };
    let (source, done) = (SOURCES[round % 3], round + 1);
    [
        step(
            &format!("/v1/sources/{source}/records"),
            (0..FARMERS).map(record).collect(),
            "(SELECT FROM records UNION ALL SELECT FROM record_history) AS versions",
            done * FARMERS,
        ),
        step("/v1/runs", json!({"model": "truthfinder"}), "runs", done),
        step(
            "/v1/merges",
            json!({"survivor": "F0", "absorbed": format!("F{done}")}),
            "redirects",
            done,
        ),
        step(
            &format!("/v1/farmers/F{}/corrections", 400 + round),
            json!({"field": "area", "value": 2, "evidence": "seen"}),
            "corrections",
            done,
        ),
        step(
            "/v1/campaigns/LATEST/release",
            json!({}),
            "campaigns WHERE released <> '{}'",
            done,
        ),
    ]
}

/// Sends the step, and says whether it was acknowledged.
fn attempt(caller: &Caller, path: &str, step: &Step) -> bool {
    let reply = caller.try_send("POST", path, "application/json", step.body.to_string());
    reply
        .inspect(|reply| assert!(reply.status < 300 || reply.status == 503, "{reply:?}"))
        .is_some_and(|reply| reply.status < 300)
}

/// Until runs, refreshes and drafts have all finished by themselves.
fn await_calm(service: &Service) {
    eventually("the service is ready", || {
        service
            .try_send("GET", "/health/ready", "", "")
            .filter(|reply| reply.status == 200)
    });
    let busy = "state WHERE EXISTS (SELECT FROM runs WHERE status <> 'published') OR published_run IS NOT NULL AND (
                    EXISTS (TABLE stale_profiles) OR NOT EXISTS (SELECT FROM campaigns WHERE run = published_run))";
    eventually("the background work ends", || {
        (service.database.count(busy) == 0).then_some(())
    });
}

fn path_of(service: &Service, step: &Step) -> String {
    step.path.replace(
        "LATEST",
        &service.database.sql("SELECT max(id) FROM campaigns")[0],
    )
}

fn outcome(service: &Service) -> [String; 4] {
    let notices = "SELECT (farmer, status, fields)::text FROM notices ORDER BY campaign, farmer";
    assert_eq!(service.get("/v1/audit/verification").ok()["intact"], true);
    [
        service.get("/v1/exports/golden.csv").text,
        service.get("/v1/exports/links.csv").text,
        service.database.sql(notices).join("\n"),
        service.database.count("vault").to_string(),
    ]
}

#[test]
fn killing_the_service_or_postgres_loses_nothing_and_leaves_nothing_half_done() {
    let kills = std::env::var("KILLS").map_or(10, |kills| kills.parse().unwrap());
    let all_steps = || (0..kills / STEPS_PER_ROUND).flat_map(steps);
    let (undisturbed, mut durations) = (small_registry(), Vec::new());
    for step in all_steps() {
        let (path, started) = (path_of(&undisturbed, &step), Instant::now());
        assert!(attempt(&undisturbed, &path, &step));
        if path == "/v1/runs" {
            await_calm(&undisturbed);
        }
        durations.push(started.elapsed());
        await_calm(&undisturbed);
    }

    let (installation, mut dice, mut cut_short) =
        (Installation::new(), Pcg64Mcg::seed_from_u64(10), 0);
    let mut service = installation.serve();
    define_small_registry(&service);
    for (number, (step, duration)) in all_steps().zip(durations).enumerate() {
        let (path, before, kills_postgres) = (
            path_of(&service, &step),
            service.database.count(&step.progress),
            number % 2 == 1,
        );
        let delay: Duration = duration.mul_f64(dice.random_range(0.1..1.1));
        let was_acknowledged = std::thread::scope(|scope| {
            let sending = scope.spawn(|| attempt(&service, &path, &step));
            std::thread::sleep(delay);
            if kills_postgres {
                installation.signal_postgres(Signal::SIGKILL)
            } else {
                service.signal(Signal::SIGKILL)
            }
            sending.join().unwrap()
        });
        if !kills_postgres {
            service.await_exit();
            service = installation.serve();
        }
        await_calm(&service);
        let after = service.database.count(&step.progress);
        assert!(
            after == step.when_done || (after == before && !was_acknowledged),
            "{path}: {before}, then {after}"
        );
        if after != step.when_done {
            cut_short += 1;
            eventually("the step is sent again", || {
                attempt(&service, &path, &step).then_some(())
            });
            await_calm(&service);
        }
    }
    println!(
        "{kills} kills; {cut_short} undid a request, and {} a run",
        service.database.count("runs WHERE attempts > 1")
    );
    assert!(outcome(&service) == outcome(&undisturbed));
}
