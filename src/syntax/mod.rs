//! Source code as a tree, for the languages that have a grammar here.

mod definitions;
pub mod errors;
mod here_documents;
mod language;
mod layout;
mod nesting;
pub mod signatures;
pub mod words;

pub use definitions::{Allowance, Definition, Outline};
pub use language::{Language, MAX_SOURCE_BYTES, parse};
