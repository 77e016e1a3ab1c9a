//! Finds the database that a command is to work on, and its secret key.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use sqlx::postgres::PgConnectOptions;

use super::secrets::{self, SECRET_FILE, SECRET_KEY, from_environment};
use crate::db::{EmbeddedPostgres, Keep};
use crate::vault::{SecretKey, random_secret};

#[derive(clap::Args)]
pub struct Location {
    /// [default: ~/.local/share/pramana, or /var/lib/pramana for root]
    #[arg(long, value_name = "DIR", env = "PRAMANA_DATA_DIR")]
    data_dir: Option<PathBuf>,
}

/// An embedded Postgres runs for as long as this is kept.
pub struct Database {
    pub url: String,
    pub secret: SecretKey,
    /// Where the secret key is kept, unless the environment gives it.
    pub secret_file: Option<PathBuf>,
    _embedded: Option<EmbeddedPostgres>,
}

impl Location {
    pub fn data_dir(&self) -> anyhow::Result<PathBuf> {
        if let Some(given) = &self.data_dir {
            return Ok(given.clone());
        }
        if nix::unistd::Uid::effective().is_root() {
            return Ok("/var/lib/pramana".into());
        }
        let data_home = from_environment("XDG_DATA_HOME")
            .map(PathBuf::from)
            .or(std::env::home_dir().map(|home| home.join(".local/share")));
        Ok(data_home
            .context("there is no home directory; give --data-dir")?
            .join("pramana"))
    }

    pub fn start(&self) -> anyhow::Result<Database> {
        match from_environment("DATABASE_URL") {
            Some(url) => Database::external(url),
            None => Database::embedded(&self.data_dir()?),
        }
    }

    /// For work on a registry that exists, whether or not its service is running.
    pub fn reach(&self) -> anyhow::Result<Database> {
        if from_environment("DATABASE_URL").is_some() {
            return self.start();
        }
        let data_dir = self.data_dir()?;
        anyhow::ensure!(
            data_dir.join("postgres").exists(),
            "there is no registry in {}; give --data-dir, or set DATABASE_URL",
            data_dir.display()
        );
        match EmbeddedPostgres::running_in(&data_dir) {
            Some(url) => Database::with_kept_secret(&data_dir, url, None),
            None => self.start(),
        }
    }
}

impl Database {
    fn external(url: String) -> anyhow::Result<Self> {
        let Some(secret) = from_environment(SECRET_KEY) else {
            bail!(
                "with DATABASE_URL, set {SECRET_KEY} to 64 hex digits, and keep them safe; `openssl rand -hex 32` makes some"
            );
        };
        Ok(Self {
            url,
            secret: secret.parse().context(SECRET_KEY)?,
            secret_file: None,
            _embedded: None,
        })
    }

    pub fn embedded(data_dir: &Path) -> anyhow::Result<Self> {
        // Only a new registry gets a new key, and gets it first.
        if from_environment(SECRET_KEY).is_none() && !data_dir.join("postgres").exists() {
            secrets::kept_in(&data_dir.join(SECRET_FILE))?;
        }
        let postgres = EmbeddedPostgres::start(Keep::In(data_dir))?;
        Self::with_kept_secret(data_dir, postgres.url("postgres"), Some(postgres))
    }

    pub fn temporary() -> anyhow::Result<Self> {
        let postgres = EmbeddedPostgres::start(Keep::Nothing)?;
        Ok(Self {
            url: postgres.url("postgres"),
            secret: random_secret().parse()?,
            secret_file: None,
            _embedded: Some(postgres),
        })
    }

    fn with_kept_secret(
        data_dir: &Path,
        url: String,
        embedded: Option<EmbeddedPostgres>,
    ) -> anyhow::Result<Self> {
        let (secret, secret_file) = match from_environment(SECRET_KEY) {
            Some(secret) => (secret, None),
            None => {
                let file = data_dir.join(SECRET_FILE);
                let secret = std::fs::read_to_string(&file).with_context(|| {
                    format!(
                        "set {SECRET_KEY} to this registry's secret key, or put it in {}",
                        file.display()
                    )
                })?;
                (secret, Some(file))
            }
        };
        Ok(Self {
            url,
            secret: secret.parse().context(SECRET_KEY)?,
            secret_file,
            _embedded: embedded,
        })
    }

    pub fn options(&self) -> anyhow::Result<PgConnectOptions> {
        self.url
            .parse()
            .context("DATABASE_URL should look like postgres://user:password@host/database")
    }
}
