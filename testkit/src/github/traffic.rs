//! The log of requests, and its copy on disk for the schema check.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;

use serde::Serialize;
use serde_json::{Value, json};

/// Names a folder that gets one file of JSON lines for each fake.
const FOLDER_VARIABLE: &str = "CURIAM_TEST_TRAFFIC";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// REST and GraphQL.
    Api,
    Git,
    /// Where a job's log is redirected to. No token should arrive there.
    Storage,
}

/// A request and its answer.
#[derive(Clone, Debug, Serialize)]
pub struct Exchange {
    pub origin: Origin,
    pub method: String,
    /// Without the query and the Enterprise prefix.
    pub path: String,
    pub query: BTreeMap<String, String>,
    #[serde(skip)]
    pub headers: BTreeMap<String, String>,
    /// The JSON body, the text of a git fetch, or null.
    pub request: Value,
    /// `None` if it is in flight, stalled or was cut.
    pub status: Option<u16>,
    pub response: Value,
    /// Whether a fault replaced the answer.
    pub injected: bool,
}

impl Exchange {
    /// Whether it has this method, and a path that holds the text.
    pub fn is(&self, method: &str, path: &str) -> bool {
        self.method == method && self.path.contains(path)
    }

    pub fn is_write(&self) -> bool {
        if self.path == "/graphql" {
            return crate::text(&self.request["query"]).trim_start().starts_with("mutation");
        }
        self.origin == Origin::Api && self.method != "GET"
    }

    pub fn authorization(&self) -> Option<&str> {
        self.headers.get("authorization").map(String::as_str)
    }
}

pub(super) struct Traffic {
    pub exchanges: Vec<Exchange>,
    file: Option<File>,
}

impl Traffic {
    pub fn new() -> Self {
        let file = std::env::var_os(FOLDER_VARIABLE).map(|folder| {
            std::fs::create_dir_all(&folder).expect("create the traffic folder");
            let file = tempfile::Builder::new().prefix("traffic-").suffix(".jsonl").tempfile_in(folder);
            file.expect("create a traffic file").keep().expect("keep the file").0
        });
        Self { exchanges: Vec::new(), file }
    }

    /// Logs a request on arrival, and returns its place for [`Self::finish`].
    pub fn begin(&mut self, exchange: &Exchange) -> usize {
        self.exchanges.push(exchange.clone());
        self.exchanges.len() - 1
    }

    pub fn finish(&mut self, place: usize, exchange: Exchange) {
        if let Some(file) = self.file.as_mut().filter(|_| exchange.origin == Origin::Api) {
            let mut line = json!(exchange);
            line["client"] = json!(exchange.headers.get("user-agent"));
            file.write_all(format!("{line}\n").as_bytes()).expect("record traffic");
        }
        if let Some(slot) = self.exchanges.get_mut(place) {
            *slot = exchange;
        }
    }
}
