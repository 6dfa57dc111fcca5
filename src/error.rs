//! The one distinction between errors that the exit code needs.

/// A fault in what the user gave us: usage, input or configuration. Its text names the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Builds an [`anyhow::Error`] that ends the run with the exit code for bad input.
macro_rules! bad_input {
    ($($message:tt)+) => {
        anyhow::Error::new($crate::error::BadInput(format!($($message)+)))
    };
}
pub(crate) use bad_input;
