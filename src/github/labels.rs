//! A pull request's labels. They are never set as a whole, which would undo what a person did meanwhile.

use http::Method;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Call;
use super::{GitHub, Result, segment};

impl GitHub {
    /// GitHub makes any label that the repository lacks.
    pub async fn add_labels(&self, number: u64, names: &[String]) -> Result<()> {
        let call = Call::write(Method::POST, format!("/issues/{number}/labels"), json!({ "labels": names }));
        self.send::<IgnoredAny>(call.to("add labels", "pull-requests: write")).await.map(drop)
    }

    /// A label that is gone already is no error.
    pub async fn remove_label(&self, number: u64, name: &str) -> Result<()> {
        let label = Call::delete(format!("/issues/{number}/labels/{}", segment(name)));
        self.delete(label.to("remove a label", "pull-requests: write")).await
    }
}
