//! Backing up, restoring, and changing the secret key.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use percent_encoding::percent_decode_str;
use sqlx::{Connection, PgConnection};

use super::database::Location;
use super::secrets::{self, SECRET_FILE, SECRET_KEY, from_environment};
use crate::db;
use crate::outreach;
use crate::vault::{self, Vault};

const NEW_SECRET_KEY: &str = "PRAMANA_NEW_SECRET_KEY";

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    #[command(flatten)]
    location: Location,
}

/// The file appears only once it is whole, and only its owner can read it.
pub fn backup(args: Args) -> anyhow::Result<()> {
    ensure!(
        !args.file.exists(),
        "{} exists; choose another name",
        args.file.display()
    );
    // Copying needs no secret key, so whoever makes the backups need not hold it.
    let own_database;
    let url = match from_environment("DATABASE_URL") {
        Some(url) => url,
        None => {
            own_database = args.location.reach()?;
            own_database.url.clone()
        }
    };
    let folder = std::path::absolute(&args.file)?.with_file_name("");
    let partial = tempfile::NamedTempFile::new_in(&folder)
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    run_client(
        "pg_dump",
        &url,
        &[
            "--format=custom",
            "--compress=1",
            "--exclude-table=profiles_next",
            "--file",
        ],
        partial.path(),
    )?;
    partial.persist_noclobber(&args.file)?;
    eprintln!(
        "Wrote {}. It does not hold the secret key, without which it cannot be restored.",
        args.file.display()
    );
    Ok(())
}

pub async fn restore(args: Args) -> anyhow::Result<()> {
    let has_key = from_environment(SECRET_KEY).is_some()
        || args.location.data_dir()?.join(SECRET_FILE).exists();
    ensure!(
        has_key,
        "set {SECRET_KEY} to the key that the backup was made under, or put its secret.key in the data directory"
    );
    let database = args.location.start()?;
    let mut connection = PgConnection::connect_with(&database.options()?)
        .await
        .context("cannot connect to Postgres")?;
    let query = sqlx::query_scalar(
        "SELECT NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema())",
    );
    let is_empty: bool = query.fetch_one(&mut connection).await?;
    ensure!(
        is_empty,
        "this database is in use; restore into an empty database, or a new data directory"
    );
    run_client(
        "pg_restore",
        &database.url,
        &["--single-transaction", "--no-owner", "--no-privileges"],
        &args.file,
    )?;
    let pool = db::connect(database.options()?).await?;
    sqlx::raw_sql("ANALYZE").execute(&pool).await?;
    if outreach::pause_all(&pool).await? {
        eprintln!(
            "Campaigns with messages waiting are paused, since those may have been sent after the backup."
        );
    }
    Vault::open(&pool, &database.secret)
        .await
        .context("the data is restored, but cannot be served yet")?;
    eprintln!("Restored {}.", args.file.display());
    Ok(())
}

/// The password goes in the environment, where other users cannot see it.
fn run_client(program: &str, url: &str, options: &[&str], file: &Path) -> anyhow::Result<()> {
    let mut url: reqwest::Url = url.parse().context("DATABASE_URL is not a URL")?;
    let mut command = Command::new(match from_environment("DATABASE_URL") {
        Some(_) => program.into(),
        None => db::find_programs()?.join(program),
    });
    command.envs(url.password().map(|password| {
        (
            "PGPASSWORD",
            percent_decode_str(password)
                .decode_utf8_lossy()
                .into_owned(),
        )
    }));
    let _ = url.set_password(None);
    let status = command
        .args(["--no-password", "--dbname", url.as_str()])
        .args(options)
        .arg(file)
        .status();
    ensure!(
        status
            .with_context(|| format!("cannot run {program}; install postgresql-client"))?
            .success(),
        "{program} failed, and nothing was changed"
    );
    Ok(())
}

/// A key that is kept in a file is written beside it first, so that running this again finishes an interrupted change.
pub async fn rotate_secret_key(location: Location) -> anyhow::Result<()> {
    let database = location.reach()?;
    let pool = db::connect(database.options()?).await?;
    let Some(file) = &database.secret_file else {
        let new = from_environment(NEW_SECRET_KEY)
            .with_context(|| format!("set {NEW_SECRET_KEY} to 64 new hex digits"))?;
        vault::rewrap(
            &pool,
            &database.secret,
            &new.parse().context(NEW_SECRET_KEY)?,
        )
        .await?;
        eprintln!(
            "Changed. Set {SECRET_KEY} to the new key before any replica next starts. Older backups need the old key."
        );
        return Ok(());
    };
    ensure!(
        from_environment(NEW_SECRET_KEY).is_none(),
        "this registry keeps its own key in {}; unset {NEW_SECRET_KEY}",
        file.display()
    );
    let (next, old) = (
        file.with_extension("next"),
        file.with_extension(format!(
            "until-{}",
            chrono::Utc::now().format("%Y%m%d%H%M%S")
        )),
    );
    vault::rewrap(&pool, &database.secret, &secrets::kept_in(&next)?.parse()?).await?;
    std::fs::copy(file, &old)?;
    std::fs::rename(next, file)?;
    eprintln!(
        "Changed {}. Older backups need {}; move it somewhere safe.",
        file.display(),
        old.display()
    );
    Ok(())
}
