//! The hidden first line by which curiam knows its own comments. Anyone can type one, so a marker
//! means nothing until the comment's author has been checked.

use std::fmt;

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

    pub fn above(self, body: &str) -> String {
        format!("{self}\n{body}")
    }
}

impl fmt::Display for Marker<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "<!-- curiam:{} v{} {} -->", self.kind, self.version, self.payload)
    }
}
