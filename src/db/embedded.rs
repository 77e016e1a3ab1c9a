//! Runs the machine's Postgres as a child, on a private Unix socket.

use std::fs::{self, File};
use std::io::{self, PipeWriter, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::unistd::{Uid, User};

const OLDEST_VERSION: u32 = 15;
const USER: &str = "pramana";
const POLL: Duration = Duration::from_millis(20);
/// A predecessor that was killed needs a moment to stop its Postgres.
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// Row values stay out of the log, and the memory and log sizes suit bulk loads on a small machine.
const SETTINGS: [&str; 11] = [
    "listen_addresses=",
    "max_connections=200",
    "shared_buffers=1GB",
    "work_mem=64MB",
    "maintenance_work_mem=256MB",
    "max_wal_size=4GB",
    "wal_level=minimal",
    "max_wal_senders=0",
    "random_page_cost=1.1",
    "log_error_verbosity=terse",
    "log_min_error_statement=panic",
];

/// Stops Postgres when a pipe from the parent closes, which it does even if the parent is killed. Until
/// then, starts it again if it dies after it was ready.
/// The pipe comes in as descriptor 1, because a shell's background jobs lose descriptor 0.
const WATCHDOG: &str = r#"
    scratch=$1; shift
    { read -r _ <&1; rm -f "$scratch/ready"; : >"$scratch/stop"; kill -INT "$(cat "$scratch/pid")"; } &
    while
        "$@" >&2 &
        echo $! >"$scratch/pid"
        [ -e "$scratch/stop" ] && sleep 0.1 && kill -INT $!
        wait $!
        [ -e "$scratch/ready" ] && sleep 0.2 && [ -e "$scratch/ready" ]
    do :; done
    rm -rf "$scratch"
"#;

/// Where a cluster's files live.
pub enum Keep<'a> {
    In(&'a Path),
    /// In a temporary directory, which goes when the cluster stops.
    Nothing,
}

pub struct EmbeddedPostgres {
    watchdog: Child,
    lifeline: Option<PipeWriter>,
    socket_directory: PathBuf,
}

impl EmbeddedPostgres {
    /// Blocks until the cluster accepts connections.
    pub fn start(keep: Keep) -> anyhow::Result<Self> {
        let launcher = Launcher {
            programs: find_programs()?,
            user: unprivileged_user()?,
        };
        // A socket's path must be under 107 bytes, which $TMPDIR need not be.
        let scratch = tempfile::Builder::new()
            .prefix("pramana-")
            .tempdir_in("/tmp")?;
        launcher.make_private(scratch.path())?;
        // systemd clears old files out of /tmp, except from a locked directory.
        let _scratch_lock = lock(scratch.path())?;
        let home = match keep {
            Keep::In(directory) => directory.join("postgres"),
            Keep::Nothing => scratch.path().join("postgres"),
        };
        launcher.make_private(&home)?;
        let lock = lock(&home)?;
        let reachable_home = launcher.way_to(&home, &lock)?;
        if !home.join("data").exists() {
            launcher.create_cluster(&home, &reachable_home)?;
        }

        let mut log = File::options()
            .create(true)
            .read(true)
            .append(true)
            .open(home.join("postgres.log"))?;
        let (watched_end, lifeline) = io::pipe()?;
        let watchdog = launcher
            .command(Path::new("/bin/sh"))
            .args(["-c", WATCHDOG, "watchdog"])
            .arg(scratch.path())
            .arg(launcher.programs.join("postgres"))
            .arg("-D")
            .arg(reachable_home.join("data"))
            .arg("-k")
            .arg(scratch.path())
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .stdin(Stdio::null())
            .stdout(watched_end)
            .stderr(log.try_clone()?)
            // Ctrl-C must reach the service first, which then stops Postgres.
            .process_group(0)
            .spawn()?;
        let mut postgres = Self {
            watchdog,
            lifeline: Some(lifeline),
            socket_directory: scratch.keep(),
        };
        postgres
            .wait_until_ready(&home.join("data"))
            .with_context(|| last_lines(&mut log))?;
        File::create(postgres.socket_directory.join("ready"))?;
        Ok(postgres)
    }

    /// The address of the cluster that another process is running in this data directory, if one is.
    pub fn running_in(directory: &Path) -> Option<String> {
        let home = directory.join("postgres");
        File::open(&home).ok()?.try_lock().err()?;
        let status = fs::read_to_string(home.join("data/postmaster.pid")).ok()?;
        Some(socket_url(Path::new(status.lines().nth(4)?), "postgres"))
    }

    pub fn socket_directory(&self) -> &Path {
        &self.socket_directory
    }

    pub fn url(&self, database: &str) -> String {
        socket_url(&self.socket_directory, database)
    }

    fn wait_until_ready(&mut self, data: &Path) -> anyhow::Result<()> {
        // The file's fifth line names the socket's directory, and its eighth says how far start-up is.
        let is_ready = |status: String| {
            let lines: Vec<&str> = status.lines().map(str::trim).collect();
            lines.get(4).map(Path::new) == Some(&self.socket_directory)
                && lines.get(7) == Some(&"ready")
        };
        while !fs::read_to_string(data.join("postmaster.pid")).is_ok_and(is_ready) {
            if self.watchdog.try_wait()?.is_some() {
                bail!("Postgres stopped while starting");
            }
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

fn socket_url(directory: &Path, database: &str) -> String {
    format!(
        "postgres://{USER}@localhost:5432/{database}?host={}",
        directory.display()
    )
}

impl Drop for EmbeddedPostgres {
    fn drop(&mut self) {
        self.lifeline.take();
        let _ = self.watchdog.wait();
    }
}

struct Launcher {
    programs: PathBuf,
    /// Whom to run Postgres as, since it refuses to run as root.
    user: Option<User>,
}

impl Launcher {
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir("/")
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("LC_ALL", "C");
        if let Some(user) = &self.user {
            command.uid(user.uid.as_raw()).gid(user.gid.as_raw());
        }
        command
    }

    fn make_private(&self, directory: &Path) -> anyhow::Result<()> {
        fs::create_dir_all(directory)
            .with_context(|| format!("cannot create {}", directory.display()))?;
        fs::set_permissions(directory, fs::Permissions::from_mode(0o700))?;
        if let Some(user) = &self.user {
            chown(directory, Some(user.uid.as_raw()), Some(user.gid.as_raw()))?;
        }
        Ok(())
    }

    /// Another user may be unable to enter the directories above `home`, as with root's own home.
    /// Linux lets it come in through an inherited descriptor instead.
    fn way_to(&self, home: &Path, opened: &File) -> anyhow::Result<PathBuf> {
        if self.user.is_some() && cfg!(target_os = "linux") {
            return Ok(format!("/proc/self/fd/{}", opened.as_raw_fd()).into());
        }
        Ok(home.canonicalize()?)
    }

    /// Builds the cluster aside, so that an interruption leaves no half of one.
    fn create_cluster(&self, home: &Path, reachable_home: &Path) -> anyhow::Result<()> {
        let _ = fs::remove_dir_all(home.join("new"));
        let output = self
            .command(&self.programs.join("initdb"))
            .args([
                "--auth=trust",
                "--encoding=UTF8",
                "--locale=C",
                "--username",
                USER,
                "--pgdata",
            ])
            .arg(reachable_home.join("new"))
            .output()?;
        if !output.status.success() {
            bail!("initdb failed: {}", String::from_utf8_lossy(&output.stderr));
        }
        Ok(fs::rename(home.join("new"), home.join("data"))?)
    }
}

fn last_lines(log: &mut File) -> String {
    let text = log
        .rewind()
        .and_then(|()| io::read_to_string(log))
        .unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(5)..].join("\n")
}

/// Postgres inherits the lock, which so lasts exactly as long as the cluster runs.
fn lock(home: &Path) -> anyhow::Result<File> {
    let directory = File::open(home)?;
    let deadline = Instant::now() + LOCK_WAIT;
    while directory.try_lock().is_err() {
        if Instant::now() > deadline {
            bail!(
                "another Pramana is using {}; stop it, or choose another --data-dir",
                home.display()
            );
        }
        std::thread::sleep(POLL);
    }
    fcntl(&directory, FcntlArg::F_SETFD(FdFlag::empty()))?;
    Ok(directory)
}

fn unprivileged_user() -> anyhow::Result<Option<User>> {
    if !Uid::effective().is_root() {
        return Ok(None);
    }
    let user = ["postgres", "nobody"]
        .into_iter()
        .find_map(|name| User::from_name(name).ok().flatten());
    user.map(Some)
        .context("Postgres cannot run as root, and there is no user `postgres` or `nobody`")
}

/// Looks on the PATH, and then where Debian keeps each version.
pub fn find_programs() -> anyhow::Result<PathBuf> {
    let mut packaged: Vec<PathBuf> = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path().join("bin"))
        .collect();
    packaged.sort();
    let on_path: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    on_path
        .into_iter()
        .chain(packaged)
        .filter_map(|directory| directory.join("postgres").canonicalize().ok())
        .find(|postgres| major_version(postgres) >= Some(OLDEST_VERSION))
        .and_then(|postgres| postgres.parent().map(Path::to_owned))
        .with_context(|| {
            format!("found no PostgreSQL {OLDEST_VERSION} or later; install it (apt install postgresql), or set DATABASE_URL")
        })
}

fn major_version(postgres: &Path) -> Option<u32> {
    let output = String::from_utf8(
        Command::new(postgres)
            .arg("--version")
            .output()
            .ok()?
            .stdout,
    )
    .ok()?;
    output
        .split(|letter: char| !letter.is_ascii_digit())
        .find_map(|digits| digits.parse().ok())
}
