//! Finds the first syntax error of a file, and stays silent where the parser may be the one at fault.

mod data;
mod gaps;
mod source;

pub use data::DataFormat;
pub use source::in_source;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    pub line: u32,
    /// A clause in lower case, with no full stop.
    pub message: String,
}
