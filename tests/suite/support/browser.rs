//! Headless Chromium, driven through ChromeDriver. It can reach nothing but this machine.

use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, Uid};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::{Caller, eventually, free_port};

const AXE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/tools/node_modules/axe-core/axe.min.js"
);
const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
pub const PASSWORD: &str = "only the tests know this";

pub struct Browser {
    url: String,
    client: Client,
    runtime: Runtime,
    driver: Child,
    _profile: TempDir,
}

impl Browser {
    pub fn at(url: &str) -> Self {
        let (port, profile, runtime) = (
            free_port(),
            TempDir::new().unwrap(),
            Runtime::new().unwrap(),
        );
        let mut command = Command::new("chromedriver");
        command
            .arg(format!("--port={port}"))
            .env("TMPDIR", profile.path())
            .stdout(Stdio::null())
            .process_group(0);
        let driver = command
            .spawn()
            .expect("ChromeDriver is not installed; scripts/test installs it");
        eventually("ChromeDriver listens", || {
            TcpStream::connect(("127.0.0.1", port)).ok()
        });
        // Chromium will not start as root with its sandbox on.
        let flags: Vec<&str> = FLAGS
            .into_iter()
            .chain(Uid::effective().is_root().then_some("--no-sandbox"))
            .collect();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(
            [("goog:chromeOptions".to_owned(), json!({"args": flags}))]
                .into_iter()
                .collect(),
        );
        let client = runtime
            .block_on(builder.connect(&format!("http://127.0.0.1:{port}")))
            .unwrap();
        let browser = Self {
            url: url.into(),
            client,
            runtime,
            driver,
            _profile: profile,
        };
        browser.resize(1366, 768);
        browser
    }

    /// Makes an account with the role and scope in `user`, and goes through its first sign-in.
    pub fn enter_as(&self, admin: &Caller, mut user: Value) {
        (user["username"], user["name"]) = (
            json!(format!("first-{}", user["role"].as_str().unwrap())),
            json!("A tester"),
        );
        let issued = admin.post("/v1/users", user).ok();
        let first_password = issued["password"].as_str().unwrap();
        self.sign_in(issued["username"].as_str().unwrap(), first_password);
        self.fill("Current password", first_password)
            .fill("New password", PASSWORD)
            .press("Change your password");
    }

    pub fn sign_in(&self, username: &str, password: &str) -> &Self {
        self.open("/console/sign-in");
        self.type_into("//input[@name='username']", username)
            .type_into("//input[@name='password']", password);
        self.await_new_page(|| self.click("//main//button"))
    }

    pub fn open(&self, path: &str) -> &Self {
        self.runtime
            .block_on(self.client.goto(&format!("{}{path}", self.url)))
            .unwrap();
        self
    }

    #[track_caller]
    fn find(&self, xpath: &str) -> Element {
        let found = self
            .runtime
            .block_on(self.client.find_all(Locator::XPath(xpath)))
            .unwrap();
        let is_shown = |element: &Element| self.runtime.block_on(element.is_displayed()).unwrap();
        found
            .into_iter()
            .find(is_shown)
            .unwrap_or_else(|| panic!("there is no {xpath} in:\n{}", self.text()))
    }

    #[track_caller]
    pub fn click(&self, xpath: &str) {
        self.runtime.block_on(self.find(xpath).click()).unwrap();
    }

    #[track_caller]
    pub fn type_into(&self, xpath: &str, text: &str) -> &Self {
        let control = self.find(xpath);
        self.runtime
            .block_on(async { control.clear().await.and(control.send_keys(text).await) })
            .unwrap();
        self
    }

    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        self.type_into(&format!("//label[span[1]=\"{label}\"]/input"), text)
    }

    #[track_caller]
    pub fn choose(&self, label: &str, option: &str) -> &Self {
        self.click(&format!(
            "//label[span[1]=\"{label}\"]//option[.=\"{option}\"]"
        ));
        self
    }

    /// Clicks a check box, a radio button, or the summary of something folded.
    #[track_caller]
    pub fn toggle(&self, text: &str) -> &Self {
        self.click(&format!(
            "//label[span=\"{text}\"]/input | //summary[.=\"{text}\"]"
        ));
        self
    }

    /// `action` is the end of the form's address.
    #[track_caller]
    pub fn attach(&self, action: &str, file: &Path) -> &Self {
        self.type_into(
            &format!("//form[contains(@action, '{action}')]//input[@type='file']"),
            file.to_str().unwrap(),
        )
    }

    /// Presses a button or follows a link, and waits for the next page.
    #[track_caller]
    pub fn press(&self, text: &str) -> &Self {
        self.press_in("", text)
    }

    #[track_caller]
    pub fn press_in(&self, within: &str, text: &str) -> &Self {
        let element = self.find(&format!(
            "{within}//*[self::button or self::a][.=\"{text}\" or @aria-label=\"{text}\"]"
        ));
        self.await_new_page(|| self.runtime.block_on(element.click()).unwrap())
    }

    pub fn await_new_page(&self, cause: impl FnOnce()) -> &Self {
        self.script("document.body.dataset.old = 'yes'");
        cause();
        let is_new = "return document.readyState === 'complete' && !document.body.dataset.old";
        eventually("the next page shows", || {
            self.runtime
                .block_on(self.client.execute(is_new, vec![]))
                .ok()
                .filter(|is_new| is_new == true)
        });
        self
    }

    /// To whatever has the focus.
    pub fn keys(&self, keys: &str) {
        for key in keys.chars() {
            self.runtime
                .block_on(async {
                    self.client
                        .active_element()
                        .await?
                        .send_keys(&key.to_string())
                        .await
                })
                .unwrap();
        }
    }

    pub fn script(&self, script: &str) -> Value {
        self.runtime
            .block_on(self.client.execute(script, vec![]))
            .unwrap()
    }

    pub fn text(&self) -> String {
        self.script("return document.body.innerText")
            .as_str()
            .unwrap()
            .into()
    }

    pub fn path(&self) -> String {
        self.script("return location.pathname + location.search")
            .as_str()
            .unwrap()
            .into()
    }

    /// The address of the first link that holds `part`.
    pub fn link(&self, part: &str) -> String {
        let found = self.script(&format!(
            "return document.querySelector(`main a[href*='{part}']`)?.getAttribute('href')"
        ));
        found
            .as_str()
            .unwrap_or_else(|| panic!("no link holds {part} in:\n{}", self.text()))
            .into()
    }

    #[track_caller]
    pub fn sees(&self, wanted: &str) -> &Self {
        let text = self.text();
        assert!(
            text.contains(wanted) && !text.contains("[["),
            "`{wanted}` is not in:\n{text}"
        );
        self
    }

    /// Sets the size of the page itself, which can be narrower than a window can.
    pub fn resize(&self, width: u64, height: u64) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        let command =
            DevTools(json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": size}));
        self.runtime
            .block_on(self.client.issue_cmd(command))
            .unwrap();
    }

    pub fn screenshot(&self) -> Vec<u8> {
        self.runtime.block_on(self.client.screenshot()).unwrap()
    }

    pub fn pdf(&self) -> Vec<u8> {
        self.runtime
            .block_on(self.client.print(Default::default()))
            .unwrap()
    }

    /// What axe-core finds serious or critical, by WCAG 2.1 AA.
    pub fn violations(&self) -> Value {
        let axe = std::fs::read_to_string(AXE)
            .expect("axe-core is not installed; scripts/test installs it");
        self.script(&format!(
            "{axe}; return axe.run({{runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'], resultTypes: ['violations']}})
                .then(found => found.violations.filter(rule => ['serious', 'critical'].includes(rule.impact))
                .map(rule => [rule.id, rule.nodes[0].html, rule.nodes[0].failureSummary]))"
        ))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.driver.id() as i32), Signal::SIGKILL);
        let _ = self.driver.wait();
    }
}

#[derive(Debug)]
struct DevTools(Value);

impl fantoccini::wd::WebDriverCompatibleCommand for DevTools {
    fn endpoint(
        &self,
        base: &reqwest::Url,
        session: Option<&str>,
    ) -> Result<reqwest::Url, <reqwest::Url as std::str::FromStr>::Err> {
        base.join(&format!(
            "session/{}/goog/cdp/execute",
            session.unwrap_or_default()
        ))
    }

    fn method_and_body(&self, _: &reqwest::Url) -> (reqwest::Method, Option<String>) {
        (reqwest::Method::POST, Some(self.0.to_string()))
    }
}
