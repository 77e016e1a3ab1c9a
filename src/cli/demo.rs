use std::path::PathBuf;

use super::database::Database;
use super::secrets::{ADMIN_KEY, from_environment};
use super::serve;
use crate::demo;
use crate::vault::random_secret;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where to keep the demo's data, in a folder called `demo`; by default it is removed when the demo stops
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// How many farmers to simulate
    #[arg(long, default_value_t = 5000, value_parser = clap::value_parser!(u32).range(100..=200_000))]
    farmers: u32,
}

/// The demo ignores DATABASE_URL, so that made-up farmers never reach a real registry.
pub async fn run(args: Args) -> anyhow::Result<()> {
    let listener = serve::listen(&args.listen).await?;
    let admin_key = match (&args.data_dir, from_environment(ADMIN_KEY)) {
        (None, None) => random_secret(),
        (data_dir, _) => super::secrets::admin_key(&data_dir.clone().unwrap_or_default())?,
    };
    // Its own folder keeps it apart from a service that uses the same data directory.
    let database = args.data_dir.map_or_else(Database::temporary, |data_dir| {
        Database::embedded(&data_dir.join("demo"))
    })?;
    let app = serve::open(
        &database,
        &admin_key,
        "off".parse().map_err(anyhow::Error::msg)?,
    )
    .await?;

    eprintln!(
        "Simulating four months of work on {} farmers…",
        args.farmers
    );
    let tour = demo::prepare(&app.registry, args.farmers as usize).await?;
    let url = format!("http://{}", listener.local_addr()?);
    println!(
        "Pramana is serving a simulated registry. No real person is in it. Ctrl-C stops it.\n"
    );
    println!("  API           {url}");
    println!("  API reference {url}/docs");
    println!("  admin key     {admin_key}");
    for (role, key) in &tour.keys {
        println!("  {:13} {key}", format!("{role} key"));
    }
    println!("\nThe console is at {url}/console. Sign in as one of:\n");
    for demo::SignIn { username, password } in &tour.sign_ins {
        println!("  {username:13} password {password}");
    }
    println!("\nA farmer whose sources disagree, and why one mobile number won:\n");
    println!(
        "  curl -H 'Authorization: Bearer {admin_key}' {url}/v1/farmers/{}",
        tour.farmer
    );
    println!(
        "  curl -H 'Authorization: Bearer {admin_key}' {url}/v1/farmers/{}/fields/mobile",
        tour.farmer
    );
    serve::serve(listener, app).await
}
