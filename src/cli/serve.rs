use std::sync::Arc;

use anyhow::Context;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use super::database::{Database, Location};
use super::secrets::{self, from_environment};
use crate::http::{self, App};
use crate::outreach::{GatewayOptions, Sender};
use crate::registry::Registry;
use crate::runs::Schedule;
use crate::worker::Worker;
use crate::{console, db, upgrade};

const BULK_NICENESS: i32 = 15;

#[derive(clap::Args)]
#[command(after_help = "Environment:
  DATABASE_URL            A Postgres to use; without it, the service runs its own in the data directory
  PRAMANA_ADMIN_KEY       An admin key of 32 characters or more; without it, one is kept in the data directory
  PRAMANA_SECRET_KEY      64 hex digits that protect Aadhaar and account numbers; required with DATABASE_URL
  PRAMANA_SMS_PASSWORD    The SMS gateway's password
  PRAMANA_SMS_SECURE_KEY  Mobile Seva's secure key
  PRAMANA_LOG             What to log, such as `debug`")]
pub struct Args {
    #[arg(
        long,
        value_name = "ADDR",
        env = "PRAMANA_LISTEN",
        default_value = "127.0.0.1:8080"
    )]
    listen: String,
    #[command(flatten)]
    location: Location,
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
    let admin_key = secrets::admin_key(&args.location.data_dir()?)?;
    let listener = listen(&args.listen).await?;
    let url = format!("http://{}", listener.local_addr()?);
    let gateway = args.gateway.connect(&url, from_environment)?;
    let database = args.location.start()?;
    let app = open(&database, &admin_key, args.schedule).await?;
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

pub async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; choose another address with --listen")
    })
}

/// Also starts the background worker.
pub async fn open(
    database: &Database,
    admin_key: &str,
    schedule: Schedule,
) -> anyhow::Result<Arc<App>> {
    yield_bulk_work_to_requests()?;
    allow_many_connections()?;
    let registry =
        Arc::new(Registry::open(db::connect(database.options()?).await?, &database.secret).await?);
    upgrade::finish(&registry)
        .await
        .context("cannot finish upgrading the database")?;
    tokio::spawn(Worker::new(registry.clone(), schedule).run());
    Ok(Arc::new(App::new(registry, admin_key)?))
}

/// Runs, loads and exports do their computing on rayon's threads. On Linux, each thread has its own priority.
fn yield_bulk_work_to_requests() -> anyhow::Result<()> {
    let threads =
        rayon::ThreadPoolBuilder::new().start_handler(|_| _ = rustix::process::nice(BULK_NICENESS));
    Ok(threads.build_global()?)
}

/// The usual limit of 1,024 open files is less than the requests that the service admits.
fn allow_many_connections() -> anyhow::Result<()> {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    Ok(setrlimit(Resource::Nofile, limit)?)
}

/// Serves until SIGINT or SIGTERM, and then lets requests in progress finish.
pub async fn serve(listener: TcpListener, app: Arc<App>) -> anyhow::Result<()> {
    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    let stop = async {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    };
    http::serve(
        listener,
        http::router(app.clone(), console::router(app.clone())),
        stop,
    )
    .await;
    app.registry.stop();
    Ok(())
}
