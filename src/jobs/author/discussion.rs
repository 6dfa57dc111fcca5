//! Whose word counts in a thread or on an issue, and a thread as a writer reads it.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::future::try_join_all;
use itertools::Itertools;
use serde_json::{Value, json};

use super::landing;
use super::workshop::Order;
use crate::github::{GitHub, ReviewComment, User};
use crate::jobs::Setup;
use crate::report::marker::Marker;
use crate::text;

const MAX_COMMENTS: usize = 12;
const MAX_COMMENT_BYTES: usize = 3_000;

/// The logins that have write access.
pub struct Writers(BTreeSet<String>);

pub async fn writers<'a>(
    setup: &Setup,
    github: &GitHub,
    users: impl Iterator<Item = &'a Option<User>>,
) -> Result<Writers> {
    let logins = users.flatten().filter(|user| !user.is_bot()).map(|user| &user.login).unique();
    let asked = logins.map(async |login| match github.can_write(login).await {
        // GitHub does not tell an outside contributor, who gets a diff to look at and posts nothing.
        Err(error) if landing::is_local(setup) && (error.is_status(403) || error.is_status(401)) => {
            Ok(Some(login.clone()))
        }
        access => access.map(|can_write| can_write.then(|| login.clone())),
    });
    Ok(Writers(try_join_all(asked).await?.into_iter().flatten().collect()))
}

impl Writers {
    pub fn include(&self, user: &Option<User>) -> bool {
        user.as_ref().is_some_and(|user| self.0.contains(&user.login))
    }

    /// A comment for `order.md`, without a marker of ours.
    pub fn remark(&self, user: &Option<User>, body: &str) -> Value {
        let login = user.as_ref().map_or("ghost", |user| &user.login);
        json!({ "author": login, "can_write": self.include(user), "text": text::clip(Marker::strip(body).trim(), MAX_COMMENT_BYTES) })
    }
}

/// The first comment of a thread, and its latest ones.
pub fn order(comments: &[ReviewComment], writers: &Writers) -> Order {
    let first = &comments[0];
    let shown = [first].into_iter().chain(comments[1..].iter().tail(MAX_COMMENTS - 1));
    let remarks = shown.map(|it| writers.remark(&it.user, &it.body)).collect_vec();
    let hunk = first.diff_hunk.lines().tail(12).map(|line| text::clip(line, 300)).collect_vec();
    let path = text::printable_path(&first.path);
    Order::new("thread", json!({ "path": path, "line": first.line, "hunk": hunk, "remarks": remarks }))
}
