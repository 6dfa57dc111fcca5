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
        self.send_once(call.to("post the answer", "pull-requests: write"), arrived).await.map(drop)
    }

    /// Our comments of this kind, oldest first.
    pub async fn own_comments(&self, number: u64, kind: MarkerKind) -> Result<Vec<Comment>> {
        let mut own = Vec::new();
        for comment in self.comments(number).await? {
            if self.is_ours(&comment.body, comment.user.as_ref(), kind).await? {
                own.push(comment);
            }
        }
        Ok(own)
    }

    pub async fn own_comment(&self, number: u64, kind: MarkerKind) -> Result<Option<Comment>> {
        Ok(self.own_comments(number, kind).await?.into_iter().next())
    }

    /// Shows a comment's writer that it was seen. A second reaction of the same kind adds none.
    pub async fn react(&self, comment: u64, in_thread: bool) -> Result<()> {
        let path = format!("/{}/comments/{comment}/reactions", if in_thread { "pulls" } else { "issues" });
        let call = Call::write(Method::POST, path, json!({ "content": "eyes" }));
        self.send::<serde::de::IgnoredAny>(call.to("react to the comment", "pull-requests: write")).await.map(drop)
    }

    /// Whether we wrote this body, as a comment of this kind.
    pub async fn is_ours(&self, body: &str, author: Option<&User>, kind: MarkerKind) -> Result<bool> {
        Ok(Marker::parse(body).is_some_and(|marker| marker.kind == kind) && self.is_us(author).await?)
    }

    pub async fn delete_comment(&self, id: u64) -> Result<()> {
        let call = Call::get(format!("/issues/comments/{id}"));
        self.delete(call.to("delete a comment", "pull-requests: write")).await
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
