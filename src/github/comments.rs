//! Comments in a pull request's conversation.

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::Call;
use super::{GitHub, Result, User};
use crate::report::marker::{Marker, MarkerKind};

#[derive(Debug, Clone, Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(default)]
    pub body: String,
    pub user: Option<User>,
}

impl GitHub {
    /// Our oldest comment of this kind.
    pub async fn own_comment(&self, number: u64, kind: MarkerKind) -> Result<Option<Comment>> {
        let call = Call::get(format!("/issues/{number}/comments")).to("read the comments", "pull-requests: read");
        for comment in self.list::<Comment>(call).await? {
            if self.is_ours(&comment.body, comment.user.as_ref(), kind).await? {
                return Ok(Some(comment));
            }
        }
        Ok(None)
    }

    /// Whether we wrote this body, as a comment of this kind.
    pub(super) async fn is_ours(&self, body: &str, author: Option<&User>, kind: MarkerKind) -> Result<bool> {
        Ok(Marker::parse(body).is_some_and(|marker| marker.kind == kind) && self.is_us(author).await?)
    }

    /// Edits our one comment of this kind in place, or writes it if there is none.
    pub async fn put_comment(
        &self,
        number: u64,
        kind: MarkerKind,
        existing: Option<&Comment>,
        body: &str,
    ) -> Result<()> {
        let write = |method, path| {
            Call::write(method, path, json!({ "body": body })).to("post the comment", "pull-requests: write")
        };
        if let Some(existing) = existing {
            if existing.body == body {
                return Ok(());
            }
            match self.send::<Comment>(write(Method::PATCH, format!("/issues/comments/{}", existing.id))).await {
                // Someone deleted it in the meantime.
                Err(error) if error.is_status(404) => {}
                result => return result.map(drop),
            }
        }
        let create = write(Method::POST, format!("/issues/{number}/comments"));
        self.send_once(create, || self.own_comment(number, kind)).await.map(drop)
    }
}
