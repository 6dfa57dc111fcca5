//! One run of changed lines with its context.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

impl LineKind {
    pub fn sign(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Added => '+',
            Self::Removed => '-',
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    pub kind: LineKind,
    /// The line's number at the base; for an added line, that of the next line there.
    pub old: u32,
    /// The line's number at the head; for a removed line, that of the next line there.
    pub new: u32,
    pub text: &'a str,
}

impl Line<'_> {
    /// The number in the version that has the line, the head first.
    pub fn number(&self) -> u32 {
        if self.kind == LineKind::Removed { self.old } else { self.new }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Hunk {
    old_start: u32,
    new_start: u32,
    /// Each line behind its sign, in one allocation: a large change has very many lines.
    text: String,
}

impl Hunk {
    pub fn starting_at(old_start: u32, new_start: u32) -> Self {
        Self { old_start, new_start, text: String::new() }
    }

    pub fn push(&mut self, kind: LineKind, line: &str) {
        self.text.push(kind.sign());
        self.text.push_str(line.trim_end_matches(['\r', '\n']));
        self.text.push('\n');
    }

    /// The same for a hunk wherever it moves to.
    pub fn signed_lines(&self) -> &str {
        &self.text
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let (mut old, mut new) = (self.old_start, self.new_start);
        self.text.split_terminator('\n').map(move |signed| {
            let (sign, text) = signed.split_at(1);
            let kind = match sign {
                "+" => LineKind::Added,
                "-" => LineKind::Removed,
                _ => LineKind::Context,
            };
            let line = Line { kind, old, new, text };
            old += u32::from(kind != LineKind::Added);
            new += u32::from(kind != LineKind::Removed);
            line
        })
    }

    /// The same hunk with the text of its lines taken from other copies of the two versions.
    pub fn with_text_of(&self, old: &[&str], new: &[&str]) -> Self {
        let mut hunk = Self::starting_at(self.old_start, self.new_start);
        for line in self.lines() {
            let version = if line.kind == LineKind::Removed { old } else { new };
            hunk.push(line.kind, version.get(line.number() as usize - 1).unwrap_or(&""));
        }
        hunk
    }
}
