//! How much there is to read.

use super::{ChangedFile, OpenPull};
use crate::change::set_aside::is_lock_file;
use crate::globs::Globs;
use crate::keyword::keywords;

keywords! {
    pub enum Size { Tiny = "XS", Small = "S", Medium = "M", Large = "L", Huge = "XL" }
}

impl Size {
    pub fn of(lines: u64) -> Self {
        match lines {
            0..10 => Self::Tiny,
            10..50 => Self::Small,
            50..250 => Self::Medium,
            250..1_000 => Self::Large,
            _ => Self::Huge,
        }
    }
}

pub fn lines_to_read(pull: &OpenPull, ignore: &Globs) -> u64 {
    let unread = |file: &&ChangedFile| is_lock_file(&file.path) || ignore.matches(&file.path);
    pull.lines.saturating_sub(pull.files.iter().filter(unread).map(|file| file.additions + file.deletions).sum())
}
