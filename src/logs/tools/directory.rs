//! Lines that say where a tool runs, which tells files of the same name apart.

use super::prelude::*;

pub struct Directory;

impl Tool for Directory {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Starts("rootdir: "),
            Cue::Starts("RUN  v"),
            Cue::Starts("make"),
            Cue::Starts("npm error location "),
            Cue::Starts("npm ERR!   at location: "),
            Cue::Starts("ninja: Entering"),
            Cue::Starts("> Task :"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        if let Some(task) = text.strip_prefix("> Task :") {
            let project = task.rsplit_once(':').map(|(project, _)| project.replace(':', "/"));
            report.enter(project.as_deref());
        } else if let Some(root) = text.strip_prefix("rootdir: ") {
            report.enter(root.split(", ").next());
        } else if let Some(version_and_root) = text.strip_prefix("RUN  v") {
            report.enter(version_and_root.split_once(' ').map(|(_, root)| root));
        } else if let Some((_, quoted)) = text.split_once(": Entering directory ") {
            report.enter(Some(quoted.trim_matches(['\'', '`'])));
        } else if text.starts_with("npm ") {
            report.failed_in(text.rsplit(' ').next()?);
        } else if text.contains(": Leaving directory ") {
            report.enter(None);
        }
        None
    }
}
