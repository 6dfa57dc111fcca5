//! A change as plain values: its files, their hunks, and places in them. Knows nothing of git or HTTP.

pub mod anchor;
pub mod commentable;
pub mod edit;
pub mod evidence;
mod file_kind;
mod hunk;
pub mod patch_lines;
pub mod quote;
pub mod set_aside;
pub mod suggestion;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::BadInput;
pub use file_kind::{Checklist, FileKind, extension, file_name, folder, folders_above, stem, subject_of_test};
pub use hunk::{Hunk, Line, LineKind};

/// The full id of a git object. Being hexadecimal, it is safe in a URL or a refspec.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Sha(String);

impl Sha {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        &self.0[..7]
    }
}

impl TryFrom<String> for Sha {
    type Error = BadInput;

    fn try_from(id: String) -> Result<Self, BadInput> {
        if matches!(id.len(), 40 | 64) && id.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            Ok(Self(id.to_ascii_lowercase()))
        } else {
            Err(BadInput(format!("`{id}` is not a full commit id")))
        }
    }
}

impl FromStr for Sha {
    type Err = BadInput;

    fn from_str(id: &str) -> Result<Self, BadInput> {
        id.to_owned().try_into()
    }
}

impl fmt::Display for Sha {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

/// A file as one commit has it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub path: String,
    pub id: Sha,
    pub mode: Mode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Content {
    #[default]
    Text,
    Binary,
    Submodule,
    /// Past the size limit, so never loaded.
    Oversized,
}

/// Whether the panel reads a file, and if not, why.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Treatment {
    #[default]
    Review,
    /// Nobody needs to read it.
    Ignore(String),
    /// Somebody should read it, and the panel cannot.
    Miss(String),
}

#[derive(Debug, Clone, Default)]
pub struct FileChange {
    /// At least one of the two versions exists.
    pub old: Option<Version>,
    pub new: Option<Version>,
    pub content: Content,
    pub treatment: Treatment,
    /// Either version holds something that looks like a credential.
    pub has_credentials: bool,
    /// With credentials hidden.
    pub hunks: Vec<Hunk>,
}

impl FileChange {
    /// The path at the head, or the last path of a deleted file.
    pub fn path(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |version| &version.path)
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.hunks.iter().flat_map(Hunk::lines)
    }

    /// The numbers of the added lines at the head, or of the removed lines at the base, rising.
    pub fn numbers(&self, kind: LineKind) -> Vec<u32> {
        self.lines().filter(|line| line.kind == kind).map(|line| line.number()).collect()
    }

    /// The commit that a submodule points to at the head.
    pub fn pointer(&self) -> Option<String> {
        self.new.as_ref().filter(|version| version.mode == Mode::Submodule).map(|version| version.id.to_string())
    }

    /// What happened to the file, in a few words.
    pub fn status(&self) -> String {
        let status = match (&self.old, &self.new) {
            (Some(old), Some(new)) if old.path != new.path => {
                format!("renamed from {}", crate::text::printable_path(&old.path))
            }
            (Some(_), Some(_)) => "modified".to_owned(),
            (None, _) => "added".to_owned(),
            (_, None) => "deleted".to_owned(),
        };
        let mode = |version: &Option<Version>| version.as_ref().map(|version| version.mode);
        let id = |version: &Option<Version>| version.as_ref().map_or("none", |it| it.id.short()).to_owned();
        match (mode(&self.old), mode(&self.new)) {
            (_, Some(Mode::Submodule)) | (Some(Mode::Submodule), None) => {
                format!("{status}, submodule pointer {} to {}", id(&self.old), id(&self.new))
            }
            (_, Some(Mode::Symlink)) => format!("{status}, symbolic link"),
            (Some(Mode::File), Some(Mode::Executable)) => format!("{status}, now executable"),
            (Some(Mode::Executable), Some(Mode::File)) => format!("{status}, no longer executable"),
            _ => status,
        }
    }
}

/// Everything between the merge base and the head, in path order.
#[derive(Debug, Clone, Default)]
pub struct Change {
    pub files: Vec<FileChange>,
}

impl Change {
    /// The file that has this path at the head or, failing that, had it at the base.
    pub fn file(&self, path: &str) -> Option<&FileChange> {
        let had_path = |file: &&FileChange| file.old.as_ref().is_some_and(|old| old.path == path);
        self.files.iter().find(|file| file.path() == path).or_else(|| self.files.iter().find(had_path))
    }

    pub fn to_review(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| file.treatment == Treatment::Review)
    }
}
