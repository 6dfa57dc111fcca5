//! Turns chunks of bytes into clean lines: no timestamp, colour or byte-order mark.

use memchr::{memchr, memchr2, memchr2_iter, memchr3};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The rest of a longer line is dropped.
const MAX_LINE_BYTES: usize = 4096;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const ESCAPE: u8 = 0x1b;

#[derive(Default)]
pub struct Lines {
    /// The start of a line whose end has not arrived.
    pending: Vec<u8>,
    after_carriage_return: bool,
    scratch: Vec<u8>,
}

impl Lines {
    /// A lone carriage return ends a line too: progress bars print nothing else.
    pub fn feed(&mut self, chunk: &[u8], mut each: impl FnMut(&str)) {
        let mut start = 0;
        for end in memchr2_iter(b'\n', b'\r', chunk) {
            let mut line = &chunk[start..end];
            start = end + 1;
            if !self.pending.is_empty() {
                self.hold(line);
                line = &self.pending;
            }
            if !(line.is_empty() && self.after_carriage_return) {
                clean(line, &mut self.scratch, &mut each);
            }
            self.after_carriage_return = chunk[end] == b'\r';
            self.pending.clear();
        }
        self.hold(&chunk[start..]);
    }

    pub fn finish(mut self, mut each: impl FnMut(&str)) {
        if !self.pending.is_empty() {
            clean(&self.pending, &mut self.scratch, &mut each);
        }
    }

    fn hold(&mut self, bytes: &[u8]) {
        let room = MAX_LINE_BYTES - self.pending.len();
        self.pending.extend(&bytes[..bytes.len().min(room)]);
    }
}

fn clean(line: &[u8], scratch: &mut Vec<u8>, each: &mut impl FnMut(&str)) {
    let line = &line[..line.len().min(MAX_LINE_BYTES)];
    let line = without_timestamp(line).or_else(|| without_columns(line)).unwrap_or(line);
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    let line = without_escapes(line, scratch).trim_ascii_end();
    // Strict decoding has a fast path for ASCII that lossy decoding lacks.
    match std::str::from_utf8(line) {
        Ok(text) if text.starts_with(r#"{"Time":""#) => unwrap_go_event(text, each),
        Ok(text) => each(text),
        Err(_) => each(&String::from_utf8_lossy(line)),
    }
}

/// `go test -json` wraps each line of its ordinary output in an event.
fn unwrap_go_event(line: &str, each: &mut impl FnMut(&str)) {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Event {
        #[serde(rename = "Action")]
        _action: IgnoredAny,
        output: Option<String>,
    }
    match serde_json::from_str::<Event>(line) {
        Ok(event) => event.output.iter().flat_map(|text| text.lines()).for_each(|text| each(text.trim_end())),
        Err(_) => each(line),
    }
}

/// What follows `2027-01-02T10:00:00.1234567Z `.
fn without_timestamp(line: &[u8]) -> Option<&[u8]> {
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
    let (stamp, rest) = line.split_at_checked(19)?;
    if [stamp[4], stamp[7], stamp[10], stamp[13], stamp[16]] != *b"--T::" {
        return None;
    }
    let fraction = rest.iter().take_while(|b| matches!(b, b'.' | b'0'..=b'9'));
    let rest = rest[fraction.count()..].strip_prefix(b"Z")?;
    Some(rest.strip_prefix(b" ").unwrap_or(rest))
}

/// `gh run view --log` puts the job and the step before the timestamp.
fn without_columns(line: &[u8]) -> Option<&[u8]> {
    let after_job = &line[memchr(b'\t', line)? + 1..];
    without_timestamp(&after_job[memchr(b'\t', after_job)? + 1..])
}

/// Drops NULs and terminal escapes, also where the escape character is spelled `^[`.
fn without_escapes<'a>(line: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    let mut rest = line;
    scratch.clear();
    while let Some(at) = memchr3(ESCAPE, b'^', 0, rest) {
        scratch.extend(&rest[..at]);
        rest = match &rest[at..] {
            [ESCAPE, after @ ..] => after_sequence(after),
            [b'^', b'[', after @ ..] if matches!(after, [b'[', b'0'..=b'9' | b'm' | b'K', ..]) => after_sequence(after),
            [b'^', after @ ..] => {
                scratch.push(b'^');
                after
            }
            nul => &nul[1..],
        };
    }
    if rest.len() == line.len() {
        return line;
    }
    scratch.extend(rest);
    scratch
}

/// What follows the escape sequence whose body starts `bytes`.
fn after_sequence(bytes: &[u8]) -> &[u8] {
    match bytes {
        [b'[', body @ ..] => {
            let last = body.iter().position(|byte| (b'@'..=b'~').contains(byte));
            last.map_or(&[], |last| &body[last + 1..])
        }
        // A title or a link, ended by a bell or by another escape.
        [b']', body @ ..] => match memchr2(0x07, ESCAPE, body) {
            Some(end) => body[end..].strip_prefix(b"\x07").unwrap_or(&body[end..]),
            None => &[],
        },
        [b'(' | b')', _, rest @ ..] | [_, rest @ ..] => rest,
        [] => bytes,
    }
}
