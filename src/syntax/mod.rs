//! Source code as a tree, for the languages that have a grammar here.

mod language;

pub use language::{Language, MAX_SOURCE_BYTES, parse};
