use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Output;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

fn stdout(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn fuse(claims: &str, verified: &str, arguments: &[&str]) -> Output {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("claims.csv"), claims).unwrap();
    fs::write(
        folder.path().join("verified.csv"),
        format!("entity,field,value\n{verified}"),
    )
    .unwrap();
    let command = ["fuse", "claims.csv", "--verified", "verified.csv"];
    pramana()
        .current_dir(folder.path())
        .args(command)
        .args(arguments)
        .output()
        .unwrap()
}

#[test]
fn fuse_normalises_by_kind_and_masks_secrets() {
    let claims = format!(
        "Title\n\nSource;Entity;Field;Value\na;1;area;1 ha\nb;1;AREA.;2.47\nc;1;area;9\na;1;uid;{}\na;2;note;Tall\nb;2;note;TALL \nc;2;note;NA\n",
        aadhaar(1)
    );
    let fields =
        json!({"area": small_fields()["area"], "uid": small_fields()["aadhaar"]}).to_string();
    let expected = format!(
        "entity,field,value,confidence\n1,area,2.47,0.6667\n2,note,Tall,1.0000\n1,uid,XXXX XXXX {},1.0000\n",
        &aadhaar(1)[8..]
    );
    assert_eq!(
        stdout(fuse(&claims, "", &["--fields", &fields, "--model", "vote"])),
        expected
    );
}

#[test]
fn fuse_serves_verified_values_and_names_what_it_cannot_read() {
    let claims = "source,entity,field,value\na,1,note,x\nb,1,note,x\n";
    assert!(stdout(fuse(claims, "1,note,y\n", &[])).ends_with("1,note,y,1.0000\n"));

    let failed = fuse("source,entity,value\na,1,x\n", "", &[]);
    assert!(
        !failed.status.success()
            && String::from_utf8_lossy(&failed.stderr).contains("lacks the column `field`")
    );
}

#[test]
fn a_seed_always_simulates_the_same_registry() {
    let export = |seed: &str| {
        let folder = TempDir::new().unwrap();
        stdout(
            pramana()
                .arg("simulate")
                .arg(folder.path())
                .args(["--farmers", "100", "--seed", seed])
                .output()
                .unwrap(),
        );
        assert_eq!(
            fs::read_dir(folder.path().join("exports")).unwrap().count(),
            14
        );
        fs::read_to_string(folder.path().join("exports/ppas.csv")).unwrap()
    };
    assert_eq!(export("1"), export("1"));
    assert_ne!(export("1"), export("2"));
}

#[test]
fn import_uploads_files_and_reports_each() {
    let (service, folder) = (small_registry(), TempDir::new().unwrap());
    fs::write(
        folder.path().join("a.NDJSON"),
        "{\"id\": 1, \"farmer\": \"F1\", \"area\": 2}\n{\"id\": 2, \"area\": \"big\"}",
    )
    .unwrap();
    fs::write(folder.path().join("b.csv"), "id,farmer\n3,F3\n").unwrap();
    let import = |arguments: &[&str]| {
        let mut command = pramana();
        command
            .current_dir(folder.path())
            .env("PRAMANA_KEY", ADMIN_KEY);
        command
            .args(["import", "--url", &service.url, "--source", "kalia"])
            .args(arguments)
            .output()
            .unwrap()
    };
    let refused = import(&["b.csv"]);
    assert!(
        !refused.status.success()
            && String::from_utf8_lossy(&refused.stderr).contains("b.csv: the header lacks")
    );

    let loads = rows(&stdout(import(&["--allow-missing", "a.NDJSON", "b.csv"])));
    assert_eq!(
        [
            &loads[0]["accepted"],
            &loads[0]["set_aside"],
            &loads[1]["added"]
        ],
        ["2", "1", "1"]
    );
    assert_eq!(service.value("F1", "area"), 2);
}

#[test]
fn the_embedded_database_keeps_its_data_and_keys_through_a_kill() {
    let folder = TempDir::new().unwrap();
    let serve = || {
        let mut command = pramana();
        command
            .args(["serve", "--listen", "127.0.0.1:0", "--data-dir"])
            .arg(folder.path());
        command
    };
    let no_database = || Database { url: String::new() };
    let service = Service::from_command(&mut serve(), no_database());
    let key_file = folder.path().join("admin.key");
    assert_eq!(
        fs::metadata(&key_file).unwrap().permissions().mode() & 0o777,
        0o600
    );
    let key = fs::read_to_string(&key_file).unwrap().trim().to_owned();
    assert!(service.log().contains("admin.key") && !service.log().contains(&key));
    service
        .using(&key)
        .put("/v1/fields/name", json!({"kind": "name"}))
        .ok();

    assert!(
        String::from_utf8_lossy(&serve().output().unwrap().stderr)
            .contains("another Pramana is using")
    );
    service.kill();
    let service = Service::from_command(&mut serve(), no_database());
    assert_eq!(
        service.using(&key).get("/v1/fields/name").ok()["kind"],
        "name"
    );
    service.kill();
    eventually("Postgres stops", || {
        (!folder.path().join("postgres/data/postmaster.pid").exists()).then_some(())
    });
}

#[test]
fn the_demo_prints_a_curl_line_for_a_farmer_whose_sources_disagree() {
    let mut command = pramana();
    command.args(["demo", "--listen", "127.0.0.1:0", "--farmers", "300"]);
    let demo = Service::from_command(&mut command, Database { url: String::new() });
    let line = eventually("the demo prints it", || {
        demo.log()
            .lines()
            .find(|line| line.ends_with("/fields/mobile"))
            .map(String::from)
    });
    let answer = stdout(
        std::process::Command::new("sh")
            .args(["-c", &line])
            .env("NO_PROXY", "*")
            .output()
            .unwrap(),
    );
    let explanation: Value = serde_json::from_str(&answer).unwrap();
    assert!(
        explanation["candidates"].as_array().unwrap().len() > 1 && explanation["run"].is_number()
    );
}
