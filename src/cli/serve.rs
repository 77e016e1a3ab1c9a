use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use axum::serve::ListenerExt;
use sqlx::postgres::PgConnectOptions;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use super::secrets::{self, SECRET_KEY, from_environment};
use crate::console;
use crate::db::{self, EmbeddedPostgres, Keep};
use crate::http::{self, App};
use crate::outreach::{GatewayOptions, Sender};
use crate::registry::Registry;
use crate::runs::{Schedule, Worker};
use crate::vault::SecretKey;

const BULK_NICENESS: i32 = 15;
/// How long requests in progress get to finish.
const DRAIN: Duration = Duration::from_secs(25);

#[derive(clap::Args)]
#[command(after_help = "Environment:
  DATABASE_URL        A Postgres to use; without it, the service runs its own in the data directory
  PRAMANA_ADMIN_KEY   An admin key of 32 characters or more; without it, one is kept in the data directory
  PRAMANA_SECRET_KEY  64 hex digits that protect Aadhaar and account numbers; required with DATABASE_URL
  PRAMANA_SMS_PASSWORD, PRAMANA_SMS_SECURE_KEY  The SMS gateway's secrets
  PRAMANA_LOG         What to log, such as `debug`")]
pub struct Args {
    #[arg(
        long,
        value_name = "ADDR",
        env = "PRAMANA_LISTEN",
        default_value = "127.0.0.1:8080"
    )]
    listen: String,
    /// [default: ~/.local/share/pramana, or /var/lib/pramana for root]
    #[arg(long, value_name = "DIR", env = "PRAMANA_DATA_DIR")]
    data_dir: Option<PathBuf>,
    /// When runs start by themselves: a cron expression in India's time, or `off`
    #[arg(
        long,
        value_name = "CRON",
        env = "PRAMANA_SCHEDULE",
        default_value = "0 2 1 * *"
    )]
    schedule: Schedule,
    #[command(flatten)]
    gateway: GatewayOptions,
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let data_dir = args.data_dir.map_or_else(default_data_dir, Ok)?;
    let admin_key = secrets::admin_key(&data_dir)?;
    let listener = listen(&args.listen).await?;
    let url = format!("http://{}", listener.local_addr()?);
    let gateway = args.gateway.connect(&url, from_environment)?;
    let database = match from_environment("DATABASE_URL") {
        Some(url) => Database::external(&url)?,
        None => Database::embedded(&data_dir)?,
    };
    let app = database.open(&admin_key, args.schedule).await?;
    if let Some(gateway) = gateway {
        tokio::spawn(
            Sender {
                registry: app.registry.clone(),
                gateway,
            }
            .run(),
        );
    }
    eprintln!("Listening on {url}");
    serve(listener, app).await
}

fn default_data_dir() -> anyhow::Result<PathBuf> {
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

pub async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; choose another address with --listen")
    })
}

/// An embedded Postgres runs for as long as this is kept.
pub struct Database {
    options: PgConnectOptions,
    secret: SecretKey,
    _embedded: Option<EmbeddedPostgres>,
}

impl Database {
    fn external(url: &str) -> anyhow::Result<Self> {
        let Some(secret) = from_environment(SECRET_KEY) else {
            bail!(
                "with DATABASE_URL, set {SECRET_KEY} to 64 hex digits, and keep them safe; `openssl rand -hex 32` makes some"
            );
        };
        let options = url
            .parse()
            .context("DATABASE_URL should look like postgres://user:password@host/database")?;
        Ok(Self {
            options,
            secret: secret.parse().context(SECRET_KEY)?,
            _embedded: None,
        })
    }

    pub fn embedded(data_dir: &Path) -> anyhow::Result<Self> {
        let secret = from_environment(SECRET_KEY)
            .map_or_else(|| secrets::kept_in(&data_dir.join("secret.key")), Ok)?;
        Self::start(secret.parse().context(SECRET_KEY)?, Keep::In(data_dir))
    }

    pub fn temporary() -> anyhow::Result<Self> {
        Self::start(crate::vault::random_secret().parse()?, Keep::Nothing)
    }

    fn start(secret: SecretKey, keep: Keep) -> anyhow::Result<Self> {
        let postgres = EmbeddedPostgres::start(keep)?;
        Ok(Self {
            options: postgres.url("postgres").parse()?,
            secret,
            _embedded: Some(postgres),
        })
    }

    /// Also starts the background worker.
    pub async fn open(&self, admin_key: &str, schedule: Schedule) -> anyhow::Result<Arc<App>> {
        yield_bulk_work_to_requests()?;
        let registry =
            Arc::new(Registry::open(db::connect(self.options.clone()).await?, &self.secret).await?);
        tokio::spawn(
            Worker {
                registry: registry.clone(),
                schedule,
            }
            .run(),
        );
        Ok(Arc::new(App::new(registry, admin_key)))
    }
}

/// Runs, loads and exports do their computing on rayon's threads. On Linux, each thread has its own priority.
fn yield_bulk_work_to_requests() -> anyhow::Result<()> {
    let threads =
        rayon::ThreadPoolBuilder::new().start_handler(|_| _ = rustix::process::nice(BULK_NICENESS));
    Ok(threads.build_global()?)
}

/// Serves until SIGINT or SIGTERM, and then lets requests in progress finish.
pub async fn serve(listener: TcpListener, app: Arc<App>) -> anyhow::Result<()> {
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    let stopping = CancellationToken::new();
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let server = axum::serve(
        listener,
        http::router(app.clone(), console::router(app.clone())),
    )
    .with_graceful_shutdown(stopping.clone().cancelled_owned());
    let deadline = async {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        stopping.cancel();
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        served = server => served?,
        () = deadline => tracing::warn!("stopped with requests still in progress"),
    }
    app.registry.stop();
    Ok(())
}
