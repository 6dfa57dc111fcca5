//! The hidden first line by which curiam knows its own comments. Anyone can type one, so a marker
//! means nothing until the comment's author has been checked.

use std::fmt;

use serde::de::DeserializeOwned;

use super::{Finding, packed};
use crate::keyword::keywords;

pub const VERSION: u32 = 1;

keywords! {
    pub enum MarkerKind {
        Summary = "summary",
        Review = "review",
        Diagnosis = "diagnosis",
        Finding = "finding",
        Answer = "answer",
    }
}

/// `<!-- curiam:KIND v1 PAYLOAD -->`
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Marker<'a> {
    pub kind: MarkerKind,
    pub version: u32,
    pub payload: &'a str,
}

impl<'a> Marker<'a> {
    pub fn new(kind: MarkerKind, payload: &'a str) -> Self {
        Self { kind, version: VERSION, payload }
    }

    /// Only the very start of a body counts, so quoted or echoed markers do nothing.
    pub fn parse(body: &'a str) -> Option<Self> {
        let line = body.strip_prefix("<!-- curiam:")?.lines().next()?;
        let mut words = line.trim_end().trim_end_matches("-->").splitn(3, ' ');
        Some(Self {
            kind: words.next()?.parse().ok()?,
            version: words.next()?.strip_prefix('v')?.parse().ok()?,
            payload: words.next().unwrap_or_default().trim(),
        })
    }

    /// The value in the payload, unless it is damaged or of a version that we do not know.
    pub fn unpack<T: DeserializeOwned>(&self) -> Option<T> {
        packed::unpack(self.payload).filter(|_| self.version == VERSION)
    }

    /// A body as its readers see it.
    pub fn strip(body: &str) -> &str {
        Marker::parse(body).and(body.split_once('\n')).map_or(body, |(_, shown)| shown)
    }

    pub fn above(self, body: &str) -> String {
        format!("{self}\n{body}")
    }
}

/// The first line of a finding's thread. It holds enough to know the finding again without the summary.
pub fn for_thread(finding: &Finding) -> String {
    let bare =
        Finding { suggested_code: None, replacement: None, votes: Vec::new(), ratings: Vec::new(), ..finding.clone() };
    Marker::new(MarkerKind::Finding, &packed::pack(&bare)).to_string()
}

pub fn finding_in(comment: &str) -> Option<Finding> {
    Marker::parse(comment).filter(|marker| marker.kind == MarkerKind::Finding)?.unpack()
}

impl fmt::Display for Marker<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "<!-- curiam:{} v{} {} -->", self.kind, self.version, self.payload)
    }
}
