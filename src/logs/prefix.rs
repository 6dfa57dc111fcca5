//! The prefixes that runners and build tools put before another tool's output.

use super::failure::Severity;
use super::text::leading_number;

/// What the prefixes of a line say.
#[derive(Clone, Copy, Default)]
pub struct Prefix {
    pub length: u16,
    pub severity: Option<Severity>,
    /// Tells apart the commands that print at the same time; 0 if the line does not say.
    pub stream: u8,
    /// Where the innermost such command's name starts.
    name_start: u16,
}

impl Prefix {
    /// The package of a monorepo that printed `line`.
    pub fn package(self, line: &str) -> Option<&str> {
        package(&line[usize::from(self.name_start)..])?.0.split(':').next()
    }
}

pub fn parse(line: &str) -> Prefix {
    let (mut rest, mut prefix) = (line, Prefix::default());
    for _ in 0..3 {
        if let Some((tag, after)) = tag(rest) {
            prefix.severity = severity_of(tag).or(prefix.severity);
            rest = after;
        } else if let Some(after) = counter(rest) {
            rest = after;
        } else if let Some((name, after)) = build_step(rest).or_else(|| package(rest)) {
            prefix.name_start = (line.len() - rest.len()) as u16;
            if prefix.stream == 0 {
                let hash = name.bytes().fold(0u8, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte));
                prefix.stream = hash.max(1);
            }
            rest = after;
        } else {
            break;
        }
    }
    prefix.length = (line.len() - rest.len()) as u16;
    prefix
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
fn build_step(line: &str) -> Option<(&str, &str)> {
    let (_, after_name) = leading_number(line.strip_prefix('#')?)?;
    let (_, rest) = leading_number(after_name.strip_prefix(' ')?)?;
    let rest = after_space(leading_number(rest.strip_prefix('.')?)?.1)?;
    Some((&line[..line.len() - after_name.len()], rest))
}

/// The time that Maven can be told to print before `[INFO]`, or MSBuild's node, as in `2>`.
fn counter(line: &str) -> Option<&str> {
    let in_time = |b: &u8| matches!(b, b'0'..=b':' | b',' | b'-' | b'.' | b'T' | b'Z' | b' ');
    let (time, rest) = line.split_at(line.bytes().take_while(in_time).count());
    match rest.strip_prefix('>') {
        Some(after_node) => time.trim_start().parse::<u8>().is_ok().then_some(after_node),
        None => (rest.starts_with('[') && time.contains(':')).then_some(rest),
    }
}

/// Turborepo's `web:build: `, Lerna's `@app/web: `, pnpm's `packages/web test: `, Compose's
/// `web-1  | `.
fn package(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_name(line);
    if !name.starts_with(|c: char| c == '@' || c.is_ascii_lowercase()) {
        return None;
    }
    if let Some(name) = name.strip_suffix(':') {
        let ends_in_line_number = name.ends_with(|c: char| c.is_ascii_digit()) && name.contains(':');
        // Ruff labels a syntax error with a name that could be a package's.
        let is_package = name.contains(['-', '/', ':']) && !ends_in_line_number && name != "invalid-syntax";
        return Some((name, after_space(rest).filter(|_| is_package)?));
    }
    if name.ends_with("-1") || name.ends_with("_1") {
        return Some((name, after_space(rest.trim_ascii_start().strip_prefix('|')?)?));
    }
    let (script, rest) = split_name(rest.strip_prefix(' ')?);
    let is_package = script.ends_with(':') && name.contains('/');
    Some((name, after_space(rest).filter(|_| is_package)?))
}

fn split_name(text: &str) -> (&str, &str) {
    let in_name = |b: &u8| matches!(b, b'a'..=b'z' | b'/'..=b':' | b'@' | b'-' | b'_');
    text.split_at(text.bytes().take_while(in_name).count())
}

/// A prefix ends with a space, unless the line ends there.
fn after_space(text: &str) -> Option<&str> {
    text.strip_prefix(' ').or(text.is_empty().then_some(text))
}
