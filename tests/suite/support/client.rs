use reqwest::blocking::{Client, ClientBuilder};
use reqwest::header::{HeaderMap, HeaderName};
use serde_json::{Value, json};

use super::{Row, each, eventually, rows};

#[derive(Clone)]
pub struct Caller {
    pub url: String,
    pub key: String,
    client: Client,
    headers: HeaderMap,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub content_type: String,
    pub request_id: String,
    pub retry_after: String,
    pub text: String,
}

impl Reply {
    /// The JSON of a successful answer.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status < 300, "{self:?}");
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// Checks for a problem document whose detail mentions `cause`.
    #[track_caller]
    pub fn refused(self, status: u16, cause: &str) {
        assert_eq!(
            (self.status, self.content_type.as_str()),
            (status, "application/problem+json"),
            "{self:?}"
        );
        let problem: Value = serde_json::from_str(&self.text).unwrap();
        assert!(
            problem["detail"].as_str().unwrap().contains(cause),
            "{problem} does not mention {cause}"
        );
    }
}

impl Caller {
    pub fn new(url: &str, key: &str) -> Self {
        let client = ClientBuilder::from(pramana::client::builder())
            .timeout(None)
            .build()
            .unwrap();
        Self {
            url: url.into(),
            key: key.into(),
            client,
            headers: HeaderMap::new(),
        }
    }

    pub fn using(&self, key: &str) -> Self {
        Self {
            key: key.into(),
            ..self.clone()
        }
    }

    pub fn with_header(&self, name: &str, value: &str) -> Self {
        let mut caller = self.clone();
        caller
            .headers
            .insert(name.parse::<HeaderName>().unwrap(), value.parse().unwrap());
        caller
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: impl Into<Vec<u8>>,
    ) -> Reply {
        self.try_send(method, path, content_type, body)
            .expect("the service answers")
    }

    /// `None` if the connection fails.
    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        content_type: &str,
        body: impl Into<Vec<u8>>,
    ) -> Option<Reply> {
        let request = self
            .client
            .request(method.parse().unwrap(), format!("{}{path}", self.url));
        let request = request
            .bearer_auth(&self.key)
            .headers(self.headers.clone())
            .header("Content-Type", content_type);
        let response = request.body(body.into()).send().ok()?;
        let header = |name| {
            response
                .headers()
                .get(name)
                .map_or("", |value| value.to_str().unwrap())
                .to_owned()
        };
        Some(Reply {
            status: response.status().as_u16(),
            content_type: header("Content-Type"),
            request_id: header("X-Request-Id"),
            retry_after: header("Retry-After"),
            text: response.text().ok()?,
        })
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "application/json", "")
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "application/json", "")
    }

    pub fn put(&self, path: &str, body: Value) -> Reply {
        self.send("PUT", path, "application/json", body.to_string())
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, "application/json", body.to_string())
    }

    pub fn post_csv(&self, path: &str, csv: impl Into<Vec<u8>>) -> Reply {
        self.send("POST", path, "text/csv", csv)
    }

    #[track_caller]
    pub fn download(&self, path: &str) -> Vec<Row> {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{reply:?}");
        rows(&reply.text)
    }

    /// Loads records given as JSON, which may leave columns out.
    #[track_caller]
    pub fn load(&self, source: &str, records: Value) -> Value {
        self.post(&format!("/v1/sources/{source}/records"), records)
            .ok()
    }

    #[track_caller]
    pub fn farmer(&self, id: &str) -> Value {
        self.get(&format!("/v1/farmers/{id}")).ok()
    }

    #[track_caller]
    pub fn value(&self, farmer: &str, field: &str) -> Value {
        self.farmer(farmer)["fields"][field]["value"].clone()
    }

    pub fn run(&self) -> Value {
        self.published(self.post("/v1/runs", json!({})).ok())
    }

    pub fn run_and_relink(&self) {
        self.run();
        eventually("the pass ends", || {
            (self.get("/v1/linking").ok()["pass_running"] == false).then_some(())
        });
    }

    #[track_caller]
    pub fn merge(&self, survivor: &str, absorbed: &str) -> String {
        let merge = json!({"survivor": survivor, "absorbed": absorbed});
        format!("/v1/merges/{}", self.post("/v1/merges", merge).ok()["id"])
    }

    pub fn roll_back(&self, load: &Value) -> Reply {
        self.post(&format!("/v1/loads/{}/rollback", load["id"]), json!({}))
    }

    #[track_caller]
    pub fn correct(&self, farmer: &str, field: &str, value: Value) -> Value {
        let correction = json!({"field": field, "value": value, "evidence": "papers seen"});
        self.post(&format!("/v1/farmers/{farmer}/corrections"), correction)
            .ok()
    }

    /// The farmer who has a record.
    #[track_caller]
    pub fn holder(&self, source: &str, record_id: &str) -> String {
        let lookup = json!({"source": source, "record_id": record_id});
        let found = each(&self.post("/v1/lookups", lookup).ok(), "id");
        assert_eq!(found.len(), 1, "a record belongs to exactly one farmer");
        found[0].clone()
    }

    pub fn run_model(&self, model: &str) -> Value {
        self.published(self.post("/v1/runs", json!({"model": model})).ok())
    }

    pub fn published(&self, run: Value) -> Value {
        eventually("the run is published", || {
            let run = self.get(&format!("/v1/runs/{}", run["id"])).ok();
            assert_ne!(run["status"], "failed", "{run}");
            (run["status"] == "published").then_some(run)
        })
    }

    /// A caller with a new key; `key` holds its role and scope.
    pub fn with_key(&self, mut key: Value) -> Self {
        key["name"] = json!("a test");
        self.using(self.post("/v1/keys", key).ok()["key"].as_str().unwrap())
    }
}
