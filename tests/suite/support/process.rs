use std::fs;
use std::ops::Deref;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, Mutex};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use pramana::db::{EmbeddedPostgres, Keep};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};
use tempfile::NamedTempFile;

use super::client::Caller;
use super::eventually;

pub const ADMIN_KEY: &str = "an-admin-key-that-only-the-tests-use";
pub const SECRET_KEY: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";

/// Never dropped: its watchdog stops it, and removes its files, when the tests exit.
static CLUSTER: LazyLock<EmbeddedPostgres> =
    LazyLock::new(|| EmbeddedPostgres::start(Keep::Nothing).unwrap());

/// The binary, without any settings from the developer's environment.
pub fn pramana() -> Command {
    without_settings(env!("CARGO_BIN_EXE_pramana"))
}

pub fn without_settings(program: &str) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command
}

#[derive(Clone)]
pub struct Database {
    pub url: String,
}

impl Database {
    pub fn new() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_{}", COUNT.fetch_add(1, Ordering::Relaxed));
        Self {
            url: CLUSTER.url("postgres"),
        }
        .sql(&format!("CREATE DATABASE {name}"));
        Self {
            url: CLUSTER.url(&name),
        }
    }

    pub fn session(&self) -> Session {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let connection = runtime.block_on(PgConnection::connect(&self.url)).unwrap();
        Session {
            connection: Mutex::new(connection),
            runtime,
        }
    }

    pub fn sql(&self, statement: &str) -> Vec<String> {
        self.session().run(statement)
    }

    /// Holds up whatever needs `table`, until the session is dropped.
    pub fn block(&self, table: &str) -> Session {
        let session = self.session();
        session.run(&format!("BEGIN; LOCK {table}"));
        session
    }

    pub fn await_blocked(&self, table: &str) {
        let waiting = format!(
            "pg_locks WHERE relation = '{table}'::regclass AND NOT granted
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        );
        eventually("something waits for the table", || {
            (self.count(&waiting) > 0).then_some(())
        });
    }

    pub fn count(&self, table: &str) -> u64 {
        self.sql(&format!("SELECT count(*) FROM {table}"))[0]
            .parse()
            .unwrap()
    }

    /// Every row of every table, with bytes shown as the text that they hold.
    pub fn dump(&self) -> String {
        let tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
        let rows = |table: &String| {
            self.sql(&format!(
                "SET bytea_output = escape; SELECT t::text FROM {table} AS t"
            ))
        };
        tables.iter().flat_map(rows).collect::<Vec<_>>().join("\n")
    }

    pub fn serve_command(&self) -> Command {
        self.command(&["serve", "--listen", "127.0.0.1:0"])
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = pramana();
        command.args(arguments).env("DATABASE_URL", &self.url);
        command
            .env("PRAMANA_ADMIN_KEY", ADMIN_KEY)
            .env("PRAMANA_SECRET_KEY", SECRET_KEY);
        command.env("PRAMANA_LOG", "info,pramana=debug");
        command
    }
}

/// A connection that stays open, and so can keep a transaction and its locks.
pub struct Session {
    connection: Mutex<PgConnection>,
    runtime: tokio::runtime::Runtime,
}

impl Session {
    /// The first column of each row, as text.
    pub fn run(&self, statement: &str) -> Vec<String> {
        let mut connection = self.connection.lock().unwrap();
        let running = sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(&mut *connection);
        let rows = self.runtime.block_on(running).unwrap();
        rows.iter()
            .map(|row| {
                row.get_unchecked::<Option<String>, _>(0)
                    .unwrap_or_default()
            })
            .collect()
    }
}

/// A running service. It calls as the admin, and is killed when dropped.
pub struct Service {
    pub database: Database,
    admin: Caller,
    process: Child,
    log: NamedTempFile,
}

impl Service {
    pub fn start() -> Self {
        Self::on(Database::new())
    }

    pub fn on(database: Database) -> Self {
        Self::from_command(&mut database.serve_command(), database)
    }

    pub fn from_command(command: &mut Command, database: Database) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = log.as_file().try_clone().unwrap();
        let mut process = command
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap();
        let url = eventually("the service listens", || {
            let text = fs::read_to_string(log.path()).unwrap();
            assert!(
                process.try_wait().unwrap().is_none(),
                "the service stopped: {text}"
            );
            let (_, rest) = text.split_once("http://")?;
            rest.split_once('\n')
                .map(|(address, _)| format!("http://{address}"))
        });
        Self {
            admin: Caller::new(&url, ADMIN_KEY),
            database,
            process,
            log,
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.id() as i32), signal).unwrap();
    }

    pub fn await_exit(&mut self) -> bool {
        self.process.wait().unwrap().success()
    }

    /// Kills the service, and gives back its database.
    pub fn kill(self) -> Database {
        self.database.clone()
    }
}

impl Deref for Service {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.admin
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        if std::thread::panicking() {
            self.log()
                .lines()
                .filter(|line| !line.contains("DEBUG"))
                .for_each(|line| eprintln!("{line}"));
        }
    }
}
