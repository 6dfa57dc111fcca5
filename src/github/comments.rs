//! Comments in a pull request's conversation.

use http::Method;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Call;
use super::{GitHub, Post, Result, User};
use crate::report::marker::{Marker, MarkerKind};

const WRITE: &str = "pull-requests: write";

#[derive(Debug, Clone, Deserialize)]
pub struct Comment {
    pub id: u64,
    #[serde(default)]
    pub body: String,
    pub user: Option<User>,
}

impl Post for Comment {
    fn body(&self) -> &str {
        &self.body
    }

    fn author(&self) -> Option<&User> {
        self.user.as_ref()
    }
}

impl GitHub {
    /// Oldest first.
    pub async fn comments(&self, number: u64) -> Result<Vec<Comment>> {
        self.list(Call::get(format!("/issues/{number}/comments")).to("read the comments", "pull-requests: read")).await
    }

    /// Adds a comment. `occasion` names what is answered, and tells this comment from our others.
    pub async fn answer(&self, number: u64, occasion: &str, body: &str) -> Result<()> {
        let marker = Marker::new(MarkerKind::Answer, occasion);
        let arrived = || async {
            Ok(self.comments(number).await?.into_iter().find(|it| Marker::parse(&it.body) == Some(marker)))
        };
        let call =
            Call::write(Method::POST, format!("/issues/{number}/comments"), json!({ "body": marker.above(body) }));
        self.send_once(call.to("post the answer", WRITE), arrived).await.map(drop)
    }

    /// Our comments of this kind, oldest first.
    pub async fn own_comments(&self, number: u64, kind: MarkerKind) -> Result<Vec<Comment>> {
        self.ours_among(self.comments(number).await?, kind).await
    }

    /// Shows a comment's writer that it was seen. A second reaction of the same kind adds none.
    pub async fn react(&self, comment: u64, in_thread: bool) -> Result<()> {
        let path = format!("/{}/comments/{comment}/reactions", if in_thread { "pulls" } else { "issues" });
        let call = Call::write(Method::POST, path, json!({ "content": "eyes" }));
        self.send::<IgnoredAny>(call.to("react to the comment", WRITE)).await.map(drop)
    }

    pub async fn edit_comment(&self, id: u64, body: &str) -> Result<()> {
        let call = Call::write(Method::PATCH, format!("/issues/comments/{id}"), json!({ "body": body }));
        self.send::<IgnoredAny>(call.to("edit the comment", WRITE)).await.map(drop)
    }

    pub async fn delete_comment(&self, id: u64) -> Result<()> {
        let call = Call::delete(format!("/issues/comments/{id}"));
        self.delete(call.to("delete a comment", WRITE)).await
    }

    /// Edits our one comment of this kind in place, or writes it if there is none.
    pub async fn put_comment(
        &self,
        number: u64,
        kind: MarkerKind,
        existing: Option<&Comment>,
        body: &str,
    ) -> Result<()> {
        if let Some(existing) = existing {
            if existing.body == body {
                return Ok(());
            }
            match self.edit_comment(existing.id, body).await {
                // Someone deleted it in the meantime.
                Err(error) if error.is_status(404) => {}
                result => return result,
            }
        }
        let call = Call::write(Method::POST, format!("/issues/{number}/comments"), json!({ "body": body }));
        let arrived = || async { Ok(self.own_comments(number, kind).await?.into_iter().next()) };
        self.send_once(call.to("post the comment", WRITE), arrived).await.map(drop)
    }
}
