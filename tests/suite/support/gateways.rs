//! SMS gateways on loopback: real Kannel, and a mock of CDAC's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use axum::{Router, routing};
use axum_extra::extract::Form;
use serde_json::json;
use tempfile::TempDir;

use super::{Caller, Database, Service, eventually};

pub type Posted = BTreeMap<String, String>;

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// Killed when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn with_gateway(database: Database, kind: &str, url: &str) -> Service {
    let mut command = database.serve_command();
    command.args([
        "--sms-gateway",
        kind,
        "--sms-url",
        url,
        "--sms-username",
        "dafe",
        "--sms-sender",
        "ODAGRI",
    ]);
    command
        .env("PRAMANA_SMS_PASSWORD", "gateway-password")
        .env("PRAMANA_SMS_SECURE_KEY", "secure-key");
    Service::from_command(&mut command, database)
}

/// Registers the default texts, and lifts the quiet hours and most of the rate limit.
pub fn allow_sending(admin: &Caller) {
    let mut templates = admin.get("/v1/outreach").ok()["templates"].take();
    for (id, template) in (1..).zip(templates.as_object_mut().unwrap().values_mut()) {
        template["id"] = json!(format!("100{id}"));
    }
    let settings = json!({"templates": templates, "send_from": 0, "send_until": 24, "messages_per_minute": 12000});
    admin.put("/v1/outreach", settings).ok();
}

pub struct MobileSeva {
    url: String,
    posted: Arc<Mutex<Vec<Posted>>>,
    _runtime: tokio::runtime::Runtime,
}

impl MobileSeva {
    /// `reply` gives the body of the answer, or `None` to leave the caller waiting.
    pub fn start(
        reply: impl Fn(&Posted) -> Option<String> + Clone + Send + Sync + 'static,
    ) -> Self {
        let (runtime, posted) = (
            tokio::runtime::Runtime::new().unwrap(),
            Arc::<Mutex<Vec<Posted>>>::default(),
        );
        let log = posted.clone();
        let answer = async move |Form(form): Form<Posted>| {
            let body = reply(&form);
            log.lock().unwrap().push(form);
            match body {
                Some(body) => body,
                None => std::future::pending().await,
            }
        };
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .unwrap();
        let url = format!(
            "http://{}/esms/sendsmsrequestDLT",
            listener.local_addr().unwrap()
        );
        let router = Router::new().route("/esms/sendsmsrequestDLT", routing::post(answer));
        runtime.spawn(axum::serve(listener, router).into_future());
        Self {
            url,
            posted,
            _runtime: runtime,
        }
    }

    pub fn accepting() -> Self {
        Self::start(|_| Some("402,MsgID = 1".into()))
    }

    pub fn service(&self, database: Database) -> Service {
        with_gateway(database, "cdac", &self.url)
    }

    pub fn posted(&self) -> Vec<Posted> {
        self.posted.lock().unwrap().clone()
    }

    pub fn sent_to(&self, mobile: &str) -> usize {
        self.posted()
            .iter()
            .filter(|form| form["mobileno"] == mobile)
            .count()
    }
}

/// bearerbox, smsbox, and `fakesmsc` in place of an operator.
pub struct Kannel {
    url: String,
    _processes: Vec<Process>,
    folder: TempDir,
}

impl Kannel {
    pub fn start() -> Self {
        let (folder, [admin, boxes, smsc, sendsms]) =
            (TempDir::new().unwrap(), [(); 4].map(|()| free_port()));
        let settings = format!(
            "group = core\nadmin-port = {admin}\nadmin-interface = 127.0.0.1\nadmin-password = unused\n\
             smsbox-port = {boxes}\nsmsbox-interface = 127.0.0.1\ndlr-storage = internal\n\n\
             group = smsc\nsmsc = fake\nsmsc-id = fake\nport = {smsc}\nconnect-allow-ip = 127.0.0.1\n\n\
             group = smsbox\nbearerbox-host = 127.0.0.1\nsendsms-port = {sendsms}\nsendsms-interface = 127.0.0.1\n\n\
             group = sendsms-user\nusername = dafe\npassword = gateway-password\nmax-messages = 5\nconcatenation = true\n\n\
             group = sms-service\nkeyword = default\nmax-messages = 0\ntext = none\n"
        );
        fs::write(folder.path().join("kannel.conf"), settings).unwrap();
        let start = |program: &str, arguments: &[&str], port: Option<u16>| {
            let log =
                File::create(folder.path().join(program.rsplit('/').next().unwrap())).unwrap();
            let mut command = Command::new(program);
            command
                .args(arguments)
                .current_dir(folder.path())
                .stdin(Stdio::piped())
                .stderr(log);
            let process = Process(command.spawn().expect("Kannel is not installed"));
            port.inspect(|port| {
                _ = eventually("Kannel listens", || {
                    TcpStream::connect(("127.0.0.1", *port)).ok()
                })
            });
            process
        };
        let processes = vec![
            start("/usr/sbin/bearerbox", &["kannel.conf"], Some(boxes)),
            start("/usr/sbin/smsbox", &["kannel.conf"], Some(sendsms)),
            start(
                "/usr/lib/kannel/test/fakesmsc",
                &[
                    "-H",
                    "127.0.0.1",
                    "-r",
                    &smsc.to_string(),
                    "-m",
                    "0",
                    "1 2 text unused",
                ],
                None,
            ),
        ];
        Self {
            url: format!("http://127.0.0.1:{sendsms}/cgi-bin/sendsms"),
            _processes: processes,
            folder,
        }
    }

    pub fn service(&self, database: Database) -> Service {
        with_gateway(database, "kannel", &self.url)
    }

    /// The text that a phone with this number would put together from the segments so far.
    pub fn received_by(&self, mobile: &str) -> String {
        let log = String::from_utf8_lossy(&fs::read(self.folder.path().join("fakesmsc")).unwrap())
            .into_owned();
        let segments = log
            .lines()
            .filter(|line| line.contains("Got message") && line.contains(mobile));
        let payloads = segments.map(|line| {
            line.trim_end_matches('>')
                .rsplit(' ')
                .next()
                .unwrap()
                .replace('+', " ")
        });
        let bytes: Vec<u8> = payloads
            .flat_map(|payload| percent_encoding::percent_decode_str(&payload).collect::<Vec<_>>())
            .collect();
        encoding_rs::UTF_16BE.decode(&bytes).0.into()
    }
}
