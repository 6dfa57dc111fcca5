//! The context as text and as Markdown.

use itertools::Itertools;

use super::Context;
use crate::render::{markdown, plain};
use crate::text::printable_path;

impl Context {
    pub fn text(&self) -> String {
        let cohorts = self
            .cohorts
            .iter()
            .map(|cohort| format!("  {}", cohort.iter().map(|path| printable_path(path)).join(", ")));
        let related = self.related.iter().map(|file| format!("  {}: {}", printable_path(&file.path), file.reason));
        let excerpts = self
            .excerpts
            .iter()
            .map(|it| format!("\n{}: {}\n{}", printable_path(&it.path), it.reason, it.text.trim_end()));
        self.page(
            "",
            cohorts.collect(),
            related.collect(),
            excerpts.collect(),
            self.notices.iter().map(|it| format!("  {it}")).collect(),
        )
    }

    pub fn markdown(&self) -> String {
        let item = |path: &str, reason: &str| format!("{}: {}", markdown::code(path), markdown::inline(reason));
        let cohorts = self
            .cohorts
            .iter()
            .map(|cohort| format!("- {}", cohort.iter().map(|path| markdown::code(path)).join(", ")));
        let related = self.related.iter().map(|file| format!("1. {}", item(&file.path, &file.reason)));
        let excerpts = self
            .excerpts
            .iter()
            .map(|it| format!("\n{}\n\n{}", item(&it.path, &it.reason), markdown::fenced(&it.text, "")));
        let notices = self.notices.iter().map(|notice| format!("- {}", markdown::inline(notice)));
        self.page("## ", cohorts.collect(), related.collect(), excerpts.collect(), notices.collect())
    }

    fn page(
        &self,
        mark: &str,
        cohorts: Vec<String>,
        related: Vec<String>,
        excerpts: Vec<String>,
        notices: Vec<String>,
    ) -> String {
        let nothing = self.cohorts.is_empty().then(|| "The change has no file to review.".to_owned());
        let sections = [
            ("Cohorts, riskiest first", cohorts),
            ("Related files", related),
            ("Excerpts", excerpts),
            ("Notices", notices),
        ];
        let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
        let written = filled.map(|(title, lines)| format!("{mark}{title}\n{}", lines.join("\n")));
        plain::inert(&nothing.into_iter().chain(written).join("\n\n"))
    }
}
