//! Finds what failed in a CI log, and where. Pure and synchronous: bytes in, values out.
//!
//! 1. Push a log through an [`Extractor`], in chunks of any size. It may be a GitHub Actions job
//!    log, of which only the failed steps count, or a tool's bare output. Memory stays bounded.
//!    [`Extractor::finish`] gives an [`Extraction`], or says why the input is [`NotALog`].
//! 2. [`Extraction::failures`] lists each [`Failure`], root cause first. Given a [`Tree`] it names
//!    only files in that tree; without one it names them as the log printed them.
//! 3. [`merge`] joins the equal failures of several jobs, and [`digest`] writes the lines worth
//!    reading within a token budget.
//!
//! ```
//! use curiam::logs::{Extractor, Tree};
//!
//! let mut extractor = Extractor::new();
//! extractor.feed(b"D:\\a\\app\\app\\src\\x.cs(7,1): error CS1002: ; expected\r\n");
//! let extraction = extractor.finish()?;
//!
//! let failures = extraction.failures(Some(&Tree::from_iter(["src/x.cs"])));
//! assert_eq!(failures[0].path.as_deref(), Some("src/x.cs"));
//! assert_eq!(failures[0].line, Some(7));
//! assert!(extraction.digest(100).contains("CS1002"));
//! # Ok::<(), curiam::logs::NotALog>(())
//! ```
//!
//! Every string that comes out is text from the log: untrusted, and not yet redacted.
//!
//! Inside, `lines` cleans the bytes and `extractor` splits them into steps. A step's latest lines
//! wait in a `window`, where `scan` shows them to the `tools` and to the generic scorer in `clues`;
//! `conclude` then decides which findings explain the failure.

/// A regular expression with ASCII classes, compiled when first used.
macro_rules! regex {
    ($pattern:expr) => {
        $crate::text::regex!(&$crate::logs::text::in_ascii($pattern))
    };
}

mod clues;
mod conclude;
mod digest;
mod ending;
mod excerpt;
mod extraction;
mod extractor;
mod failure;
mod finding;
mod frames;
mod infrastructure;
mod jvm;
mod lines;
mod place;
mod prefix;
mod scan;
mod sniff;
mod text;
mod tools;
mod window;

pub use digest::{BYTES_PER_TOKEN, digest};
pub use extraction::Extraction;
pub use extractor::Extractor;
pub use failure::{Failure, Severity, merge};
pub use infrastructure::{Infrastructure, Outage};
pub use sniff::NotALog;

pub use crate::tree::Tree;

/// Whoever feeds an [`Extractor`] refuses a longer log.
pub const MAX_LOG_BYTES: u64 = 2 << 30;
