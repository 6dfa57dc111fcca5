//! One API request as a handler sees it, and its answer.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Access, Scope, Token, World};

/// The limit on the body of a comment, a review, an issue or a pull request.
const MAX_BODY_CHARS: usize = 65_536;
const DOCUMENTATION: &str = "https://docs.github.com/rest";

pub struct Call {
    pub method: String,
    /// Without the Enterprise prefix.
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub accept: String,
    pub body: Value,
    pub token: Option<Token>,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// A string is sent as plain text, and null as nothing.
    pub body: Value,
}

/// A handler leaves early with a rejection.
pub type Handled<T = Answer> = Result<T, Answer>;

impl Call {
    pub fn login(&self) -> &str {
        self.token.as_ref().map_or("", |token| &token.login)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    /// Whether a filter is absent, or asks for this value.
    pub fn admits(&self, filter: &str, value: &str) -> bool {
        self.param(filter).is_none_or(|wanted| wanted == value)
    }

    /// Whether the `state` filter, which defaults to `open`, lets an issue through.
    pub fn admits_state(&self, closed: bool) -> bool {
        let wanted = self.param("state").unwrap_or("open");
        wanted == "all" || (wanted == "closed") == closed
    }

    pub fn input<T: DeserializeOwned>(&self) -> Handled<T> {
        T::deserialize(&self.body).map_err(|error| Answer::error(422, &format!("Invalid request.\n\n{error}")))
    }

    pub fn needs(&self, world: &World, scope: Scope, access: Access) -> Handled<()> {
        if access == Access::Read && !world.private {
            return Ok(());
        }
        let Some(token) = &self.token else {
            return Err(Answer::error(401, "Requires authentication"));
        };
        if token.allows(world.role(&token.login), scope, access) {
            Ok(())
        } else if token.is_personal() {
            Err(Answer::error(403, "Resource not accessible by personal access token"))
        } else {
            Err(Answer::error(403, "Resource not accessible by integration"))
        }
    }

    /// One page of a list, with its `Link` header.
    pub fn page(&self, world: &World, items: impl IntoIterator<Item = Value>) -> Answer {
        let number = |name| self.param(name)?.parse::<usize>().ok().filter(|it| *it > 0);
        let size = number("per_page").unwrap_or(30).min(100);
        let page = number("page").unwrap_or(1);
        let items: Vec<_> = items.into_iter().collect();
        let last = items.len().div_ceil(size).max(1);

        let mut links = Vec::new();
        if page < last {
            links.extend([("next", page + 1), ("last", last)]);
        }
        if page > 1 {
            links.extend([("prev", page - 1), ("first", 1)]);
        }
        let links: Vec<_> = links
            .into_iter()
            .map(|(relation, page)| {
                let query = url::form_urlencoded::Serializer::new(String::new())
                    .extend_pairs(self.query.iter().filter(|(name, _)| *name != "page"))
                    .append_pair("page", &page.to_string())
                    .finish();
                format!("<{}{}?{query}>; rel=\"{relation}\"", world.urls.api(), self.path)
            })
            .collect();

        let answer = Answer::ok(items.into_iter().skip((page - 1) * size).take(size).collect());
        if links.is_empty() { answer } else { answer.header("link", &links.join(", ")) }
    }

    /// One page of a list that comes as `{ total_count, <key>: [...] }`.
    pub fn counted_page(&self, world: &World, key: &str, items: Vec<Value>) -> Answer {
        let total = items.len();
        let mut answer = self.page(world, items);
        answer.body = json!({ "total_count": total, key: answer.body });
        answer
    }
}

impl Answer {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: Vec::new(), body }
    }

    pub fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    pub fn created(body: Value) -> Self {
        Self::new(201, body)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn error(status: u16, message: &str) -> Self {
        let code = status.to_string();
        Self::new(status, json!({ "message": message, "documentation_url": DOCUMENTATION, "status": code }))
    }

    pub fn not_found() -> Self {
        Self::error(404, "Not Found")
    }

    /// The 422 of the review endpoints, whose errors are strings.
    pub fn unprocessable(reason: &str) -> Self {
        let mut answer = Self::error(422, "Unprocessable Entity");
        answer.body["errors"] = json!([reason]);
        answer
    }

    /// The 422 of the other endpoints, whose errors are objects.
    pub fn invalid(resource: &str, field: &str, reason: &str) -> Self {
        let mut answer = Self::error(422, "Validation Failed");
        answer.body["errors"] = json!([{ "resource": resource, "code": "custom", "field": field, "message": reason }]);
        answer
    }
}

/// Why GitHub would refuse this as the body of a comment.
pub fn fault_in_body(body: &str) -> Option<&'static str> {
    if body.trim().is_empty() {
        Some("Body cannot be blank")
    } else if body.chars().count() > MAX_BODY_CHARS {
        Some("Body is too long (maximum is 65536 characters)")
    } else {
        None
    }
}

pub fn one_of(field: &str, value: &str, allowed: &[&str]) -> Handled<()> {
    if allowed.contains(&value) {
        return Ok(());
    }
    let message = format!("Invalid request.\n\nFor '{field}', {value:?} is not one of {allowed:?}.");
    Err(Answer::error(422, &message))
}

pub fn at_most(field: &str, text: Option<&str>, limit: usize) -> Handled<()> {
    let length = text.unwrap_or_default().chars().count();
    if length <= limit {
        return Ok(());
    }
    let message =
        format!("Invalid request.\n\nFor '{field}', only {limit} characters are allowed; {length} were supplied.");
    Err(Answer::error(422, &message))
}
