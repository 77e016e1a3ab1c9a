//! The two keys that a service starts with: from the environment, or kept in the data directory.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, ensure};

use crate::vault::random_secret;

pub const ADMIN_KEY: &str = "PRAMANA_ADMIN_KEY";
pub const SECRET_FILE: &str = "secret.key";
pub const SECRET_KEY: &str = "PRAMANA_SECRET_KEY";
const SHORTEST_ADMIN_KEY: usize = 32;

/// An empty variable counts as unset.
pub fn from_environment(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

pub fn admin_key(data_dir: &Path) -> anyhow::Result<String> {
    let key = match from_environment(ADMIN_KEY) {
        Some(key) => key,
        None => {
            let path = data_dir.join("admin.key");
            let key = kept_in(&path)?;
            eprintln!("The admin key is in {}", path.display());
            key
        }
    };
    ensure!(
        key.chars().count() >= SHORTEST_ADMIN_KEY,
        "{ADMIN_KEY} must have {SHORTEST_ADMIN_KEY} characters or more; `openssl rand -hex 32` makes one"
    );
    Ok(key)
}

/// Reads a key, or makes one in a file that only its owner can read.
pub fn kept_in(path: &Path) -> anyhow::Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            create(path).with_context(|| format!("cannot create {}", path.display()))
        }
        read => Ok(read
            .with_context(|| format!("cannot read {}", path.display()))?
            .trim()
            .to_owned()),
    }
}

/// The file is whole and on disk before the key protects anything.
fn create(path: &Path) -> std::io::Result<String> {
    let (directory, key) = (path.parent().unwrap_or(path), random_secret());
    fs::create_dir_all(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    writeln!(file, "{key}")?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    fs::File::open(directory)?.sync_all()?;
    Ok(key)
}
