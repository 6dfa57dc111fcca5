//! Tells a log from what a failed download leaves behind.

/// How much of the input decides.
pub const SAMPLE_BYTES: usize = 4096;

/// Why the input cannot be diagnosed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NotALog {
    #[error("the log is empty")]
    Empty,
    #[error("this is binary data, not a log in UTF-8 text")]
    Binary,
    #[error("this is a web page or a server's error response, not a log")]
    ErrorPage,
}

/// Judges the first [`SAMPLE_BYTES`] of the input.
pub fn check(sample: &[u8]) -> Result<(), NotALog> {
    // Real logs hold the odd NUL; compressed data is one tenth control bytes.
    let is_control = |byte: &&u8| matches!(byte, 0..=6 | 14..=26 | 28..=31);
    if sample.iter().filter(is_control).count() * 20 > sample.len() {
        return Err(NotALog::Binary);
    }
    let text = String::from_utf8_lossy(sample).to_ascii_lowercase();
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let is_markup = super::text::starts_with_any(text, &["<!doctype", "<html", "<head", "<?xml", "<error>"]);
    let is_api_error = text.starts_with('{') && text.contains("\"documentation_url\"");
    if is_markup || is_api_error {
        return Err(NotALog::ErrorPage);
    }
    Ok(())
}
