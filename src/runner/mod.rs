//! The files through which a step talks to the Actions runner.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::render::check::{Annotation, AnnotationLevel};
use crate::text;

/// The runner rejects a larger step summary whole.
pub const MAX_SUMMARY_BYTES: usize = 1024 * 1024 - 1024;

#[derive(Debug, Clone)]
pub struct Runner {
    pub workspace: PathBuf,
    pub outputs_file: Option<PathBuf>,
    pub summary_file: Option<PathBuf>,
}

impl Runner {
    /// A later value for the same name wins.
    pub fn set_outputs(&self, outputs: &[(&str, String)]) -> Result<()> {
        let lines: String = outputs.iter().map(|(name, value)| format!("{name}={}\n", text::one_line(value))).collect();
        self.outputs_file.as_deref().map_or(Ok(()), |path| append(path, &lines))
    }

    pub fn add_to_summary(&self, markdown: &str) -> Result<()> {
        self.summary_file.as_deref().map_or(Ok(()), |path| append(path, &format!("{markdown}\n\n")))
    }

    /// Saves a file in the workspace for later steps, and returns its path from there.
    pub fn save(&self, name: &str, content: &str) -> Result<String> {
        // A checked-out pull request can have put a link or a folder there, so nothing is written through the name.
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.workspace)?;
            file.write_all(content.as_bytes())?;
            #[cfg(unix)]
            file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
            let taken = self.workspace.join(name).is_dir();
            let name = if taken { format!("{}-{name}", uuid::Uuid::new_v4().simple()) } else { name.to_owned() };
            file.persist(self.workspace.join(&name))?;
            anyhow::Ok(name)
        };
        write().with_context(|| format!("cannot save {name} in {}", self.workspace.display()))
    }
}

fn append(path: &Path, content: &str) -> Result<()> {
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(content.as_bytes()))
        .with_context(|| format!("cannot write to {}", path.display()))
}

/// The workflow command that shows `message` as an error of the step.
pub fn error_command(message: &str) -> String {
    format!("::error title=curiam::{}", escape_data(message))
}

/// The workflow command for an annotation. It needs no token, so it works in a fork's run.
pub fn annotation_command(annotation: &Annotation) -> String {
    let command = match annotation.level {
        AnnotationLevel::Notice => "notice",
        AnnotationLevel::Warning => "warning",
        AnnotationLevel::Failure => "error",
    };
    let property = |value: &str| escape_data(value).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{command} file={},line={},endLine={},title={}::{}",
        property(&annotation.path),
        annotation.lines.start(),
        annotation.lines.end(),
        property(&text::clip(&annotation.title, 255)),
        escape_data(&text::clip(&annotation.message, 4_000)),
    )
}

fn escape_data(data: &str) -> String {
    crate::render::plain::inert(data).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
