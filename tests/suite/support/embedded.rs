//! A service with a Postgres of its own, which a test may kill or freeze.

use std::fs;
use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use pramana::db::EmbeddedPostgres;
use tempfile::TempDir;

use super::{ADMIN_KEY, Database, Service, pramana};

pub struct Installation {
    pub folder: TempDir,
}

impl Installation {
    pub fn new() -> Self {
        Self {
            folder: TempDir::new().unwrap(),
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = pramana();
        command
            .args(arguments)
            .arg("--data-dir")
            .arg(self.folder.path())
            .env("PRAMANA_ADMIN_KEY", ADMIN_KEY);
        command
    }

    pub fn serve(&self) -> Service {
        let mut service = Service::from_command(
            &mut self.command(&["serve", "--listen", "127.0.0.1:0"]),
            Database { url: String::new() },
        );
        service.database.url = EmbeddedPostgres::running_in(self.folder.path()).unwrap_or_default();
        service
    }

    /// Sends the signal to Postgres and to each of its processes.
    pub fn signal_postgres(&self, signal: Signal) {
        let status = fs::read_to_string(self.folder.path().join("postgres/data/postmaster.pid"))
            .unwrap_or_default();
        let postmaster = status.lines().next().unwrap_or_default();
        let parent_of = |process: &str| {
            Some(
                fs::read_to_string(format!("/proc/{process}/stat"))
                    .ok()?
                    .rsplit_once(") ")?
                    .1
                    .split(' ')
                    .nth(1)?
                    .to_owned(),
            )
        };
        let processes = fs::read_dir("/proc")
            .unwrap()
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        let family: Vec<String> = processes
            .filter(|process| {
                process == postmaster || parent_of(process).as_deref() == Some(postmaster)
            })
            .collect();
        for process in family {
            let _ = kill(Pid::from_raw(process.parse().unwrap()), signal);
        }
    }
}
