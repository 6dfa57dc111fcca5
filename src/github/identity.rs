//! Who wrote something, and what they may do.

use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;

use super::client::Call;
use super::{GitHub, Result, segment};
use crate::report::marker::{Marker, MarkerKind};

#[derive(Debug, Clone, Default, Deserialize)]
pub struct User {
    pub login: String,
}

impl User {
    pub fn is_bot(&self) -> bool {
        self.login.ends_with("[bot]")
    }
}

/// A comment or a review.
pub trait Post {
    fn body(&self) -> &str;
    fn author(&self) -> Option<&User>;
}

impl GitHub {
    /// The posts that we wrote, with a marker of this kind.
    pub async fn ours_among<T: Post>(&self, posts: impl IntoIterator<Item = T>, kind: MarkerKind) -> Result<Vec<T>> {
        let mut ours = Vec::new();
        for post in posts {
            if Marker::parse(post.body()).is_some_and(|marker| marker.kind == kind) && self.is_us(post.author()).await?
            {
                ours.push(post);
            }
        }
        Ok(ours)
    }

    /// Whether `author` is the identity behind our token. A deleted account has no author.
    pub async fn is_us(&self, author: Option<&User>) -> Result<bool> {
        let Some(author) = author else { return Ok(false) };
        let viewer = self.viewer.get_or_try_init(|| self.viewer_login()).await?;
        if author.is_bot() {
            // GraphQL may leave the suffix out.
            return Ok(author.login.trim_end_matches("[bot]").eq_ignore_ascii_case(viewer.trim_end_matches("[bot]")));
        }
        // A person can register the name of an app.
        let is_app = self.access.token.as_ref().is_some_and(|token| token.expose_secret().starts_with("ghs_"));
        Ok(!is_app && author.login.eq_ignore_ascii_case(viewer))
    }

    /// `GET /user` is refused to a workflow's token, and GraphQL is not.
    async fn viewer_login(&self) -> Result<String> {
        #[derive(Deserialize)]
        struct Answer {
            viewer: User,
        }
        let purpose = ("find out whose token this is", "contents: read");
        Ok(self.graphql::<Answer>("query { viewer { login } }", json!({}), purpose).await?.viewer.login)
    }

    pub async fn can_write(&self, login: &str) -> Result<bool> {
        #[derive(Deserialize)]
        struct Answer {
            permission: String,
        }
        let call = Call::get(format!("/collaborators/{}/permission", segment(login)));
        match self.send::<Answer>(call.to("check a user's access", "contents: read")).await {
            Ok(answer) => Ok(matches!(answer.permission.as_str(), "admin" | "maintain" | "write")),
            Err(error) if error.is_status(404) => Ok(false),
            Err(error) => Err(error),
        }
    }
}
