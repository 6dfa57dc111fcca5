//! The prefixes that runners and build tools put before another tool's output.

use super::failure::Severity;
use super::text::leading_number;

/// `line` without its prefixes, and the severity that they gave it.
pub fn strip(line: &str) -> (&str, Option<Severity>) {
    let (mut rest, mut severity) = (line, None);
    for _ in 0..3 {
        if let Some((tag, after)) = tag(rest) {
            severity = severity_of(tag).or(severity);
            rest = after;
        } else if let Some(after) = build_step(rest).or_else(|| clock(rest)).or_else(|| package(rest)) {
            rest = after;
        } else {
            break;
        }
    }
    (rest, severity)
}

fn severity_of(tag: &str) -> Option<Severity> {
    match tag {
        "error" | "ERROR" | "FATAL" => Some(Severity::Error),
        "warn" | "warning" | "WARN" | "WARNING" => Some(Severity::Warning),
        _ => None,
    }
}

/// `##[error]`, `[ERROR] `, `    [junit] `, `[gw1] `, or act's `[CI/test]   | `.
fn tag(line: &str) -> Option<(&str, &str)> {
    if let Some(command) = line.strip_prefix("##[") {
        return command.split_once(']');
    }
    let inside = line.trim_ascii_start().strip_prefix('[')?;
    let length = inside.bytes().take(60).position(|byte| byte == b']')?;
    let (tag, after) = (&inside[..length], &inside[length + 1..]);
    if let Some(output) = after.trim_ascii_start().strip_prefix('|').and_then(after_space) {
        return Some((tag, output));
    }
    // `[a.go:12]` is a place.
    let is_place = tag.contains(':') && tag.contains('.') && !tag.starts_with(|c: char| c.is_ascii_digit());
    let is_name = !tag.contains(' ') && !is_place;
    is_name.then_some((tag, after_space(after)?))
}

/// BuildKit's `#12 0.014 `.
fn build_step(line: &str) -> Option<&str> {
    let (_, rest) = leading_number(line.strip_prefix('#')?)?;
    let (_, rest) = leading_number(rest.strip_prefix(' ')?)?;
    after_space(leading_number(rest.strip_prefix('.')?)?.1)
}

/// The time that Maven can be told to print before `[INFO]`.
fn clock(line: &str) -> Option<&str> {
    let in_time = |b: &u8| matches!(b, b'0'..=b':' | b',' | b'-' | b'.' | b'T' | b'Z' | b' ');
    let (time, rest) = line.split_at(line.bytes().take_while(in_time).count());
    (rest.starts_with('[') && time.contains(':')).then_some(rest)
}

/// Turborepo's `web:build: `, Lerna's `@app/web: `, pnpm's `packages/web test: `, Compose's
/// `web-1  | `.
fn package(line: &str) -> Option<&str> {
    let (name, rest) = split_name(line);
    if !name.starts_with(|c: char| c == '@' || c.is_ascii_lowercase()) {
        return None;
    }
    if let Some(name) = name.strip_suffix(':') {
        let ends_in_line_number = name.ends_with(|c: char| c.is_ascii_digit()) && name.contains(':');
        let is_package = name.contains(['-', '/', ':']) && !ends_in_line_number;
        return after_space(rest).filter(|_| is_package);
    }
    if name.ends_with("-1") || name.ends_with("_1") {
        return after_space(rest.trim_ascii_start().strip_prefix('|')?);
    }
    let (script, rest) = split_name(rest.strip_prefix(' ')?);
    after_space(rest).filter(|_| script.ends_with(':') && name.contains('/'))
}

fn split_name(text: &str) -> (&str, &str) {
    let in_name = |b: &u8| matches!(b, b'a'..=b'z' | b'/'..=b':' | b'@' | b'-' | b'_');
    text.split_at(text.bytes().take_while(in_name).count())
}

/// A prefix ends with a space, unless the line ends there.
fn after_space(text: &str) -> Option<&str> {
    text.strip_prefix(' ').or(text.is_empty().then_some(text))
}
