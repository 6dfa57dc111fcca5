//! Decides which files the panel does not read. A change cannot hide its own code: what counts is
//! what a file was at the merge base, and what the trusted settings say.

use super::{Content, FileChange, FileKind, LineKind, Treatment, file_name};
use crate::globs::Globs;
use crate::text::regex;

/// A changed line longer than this is not something that a person wrote.
pub const MAX_LINE_BYTES: usize = 20_000;

const LOCK_FILES: &str = "Cargo.lock package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb \
    deno.lock poetry.lock Pipfile.lock uv.lock pdm.lock pixi.lock go.sum go.work.sum Gemfile.lock composer.lock \
    packages.lock.json gradle.lockfile Podfile.lock Package.resolved pubspec.lock mix.lock flake.lock \
    .terraform.lock.hcl MODULE.bazel.lock";
const VENDOR_FOLDERS: [&str; 5] = ["vendor", "node_modules", "third_party", "third-party", "bower_components"];
const GENERATED_ENDINGS: [&str; 8] =
    [".min.js", ".min.css", ".js.map", ".css.map", ".pb.go", "_pb2.py", ".pb.cc", ".pb.h"];

#[derive(Default)]
pub struct Rules {
    ignore: Globs,
    /// `linguist-generated` and `linguist-vendored` at the merge base. The last match decides.
    attributes: Vec<(Globs, bool)>,
}

impl Rules {
    pub fn new(ignore: Globs) -> Self {
        Self { ignore, attributes: Vec::new() }
    }

    /// Takes in the `.gitattributes` of `folder` (empty, or ending in a slash). Parents come first.
    pub fn add_attributes(&mut self, folder: &str, file: &str) {
        for line in file.lines().filter(|line| !line.starts_with('#')) {
            let mut words = line.split_whitespace();
            let Some(pattern) = words.next() else { continue };
            let marked = words.filter(|word| word.contains("linguist-generated") || word.contains("linguist-vendored"));
            let Some(set) = marked.map(|word| !word.starts_with(['-', '!']) && !word.ends_with("=false")).max() else {
                continue;
            };
            let depth = if pattern.contains('/') { "" } else { "**/" };
            let rooted = format!("/{}{depth}{}", globset::escape(folder), pattern.trim_start_matches('/'));
            self.attributes.extend(Globs::new([rooted]).map(|globs| (globs, set)));
        }
    }

    pub fn treatment(&self, file: &FileChange, old_text: &str, new_start: &[u8]) -> Treatment {
        // A rename out of a reviewed place is part of the change, so both paths must qualify.
        let every_path = |test: &dyn Fn(&str) -> bool| file.old.iter().chain(&file.new).all(|it| test(&it.path));
        let attribute = |path: &str| self.attributes.iter().rfind(|(globs, _)| globs.matches(path)).map(|rule| rule.1);
        let judged_by_origin = file.old.is_some() && attribute(file.path()) != Some(false);
        let kind = FileKind::of(file.path());
        let is_code = kind <= FileKind::Configuration || new_start.starts_with(b"#!");
        let has_long_line =
            || file.lines().any(|line| line.kind == LineKind::Added && line.text.len() > MAX_LINE_BYTES);

        let ignore = |reason: &str| Treatment::Ignore(reason.to_owned());
        if every_path(&|path| self.ignore.matches(path)) {
            ignore("ignored by the settings")
        } else if every_path(&is_lock_file) {
            ignore("lock file")
        } else if every_path(&|path| attribute(path) == Some(true)) {
            ignore("generated or vendored, by `.gitattributes`")
        } else if judged_by_origin && every_path(&is_vendored) {
            ignore("vendored")
        } else if judged_by_origin && (every_path(&has_generated_name) || says_generated(old_text)) {
            ignore("generated")
        } else if matches!(file.content, Content::Binary | Content::Oversized) {
            let miss = |reason: &str| Treatment::Miss(reason.to_owned());
            match (file.content, is_code && file.new.is_some()) {
                (Content::Binary, true) => {
                    miss("source that is not readable as text; save it as UTF-8, or add it to `ignore`")
                }
                (Content::Binary, false) => ignore("binary"),
                (_, true) => miss("too large to read; add it to `ignore` if nobody reviews it"),
                (_, false) => ignore("too large to read, and not source"),
            }
        } else if !has_long_line() {
            Treatment::Review
        } else if !is_code && kind != FileKind::Other {
            ignore("data with very long lines")
        } else {
            Treatment::Miss(format!("has a line of over {MAX_LINE_BYTES} bytes; add it to `ignore` if it is generated"))
        }
    }
}

pub fn is_lock_file(path: &str) -> bool {
    let name = file_name(path);
    LOCK_FILES.split(' ').any(|known| known == name)
}

fn is_vendored(path: &str) -> bool {
    path.split('/').rev().skip(1).any(|folder| VENDOR_FOLDERS.contains(&folder))
}

fn has_generated_name(path: &str) -> bool {
    GENERATED_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

fn says_generated(text: &str) -> bool {
    let header =
        || regex!(r"(?i)^\s*(?://|#|/?\*|--|<!--|;).*(?:@generated|<auto-generated|generated.*do not (?:edit|modify))");
    let mut opening = text.lines().take(10).filter(|line| line.contains("enerated") || line.contains("ENERATED"));
    opening.any(|line| header().is_match(line))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::{Mode, Version};

    fn treatment(rules: &Rules, old: Option<&str>, new: &str, old_text: &str) -> Treatment {
        let version = |path: &str| Version { path: path.into(), id: "a".repeat(40).parse().unwrap(), mode: Mode::File };
        rules.treatment(
            &FileChange { old: old.map(version), new: Some(version(new)), ..FileChange::default() },
            old_text,
            b"",
        )
    }

    #[test]
    fn only_what_was_generated_or_vendored_at_the_base_is_set_aside() {
        let rules = Rules::default();
        let header = "// Code generated by stringer. DO NOT EDIT.\n";
        assert_eq!(treatment(&rules, Some("a.go"), "a.go", header), Treatment::Ignore("generated".into()));
        assert_eq!(treatment(&rules, Some("vendor/a.go"), "vendor/a.go", ""), Treatment::Ignore("vendored".into()));
        assert_eq!(treatment(&rules, None, "vendor/a.go", ""), Treatment::Review);
        assert_eq!(treatment(&rules, Some("a.go"), "vendor/a.go", ""), Treatment::Review);
        assert_eq!(treatment(&rules, None, "app.min.js", ""), Treatment::Review);
        assert_eq!(treatment(&rules, None, "src/deadlock.lock", ""), Treatment::Review);
        assert_eq!(treatment(&rules, None, "web/yarn.lock", ""), Treatment::Ignore("lock file".into()));
    }

    #[test]
    fn the_last_matching_attribute_decides() {
        let mut rules = Rules::default();
        rules.add_attributes("", "*.gen.ts linguist-generated=true\r\nvendor/** -linguist-vendored\r\n");
        rules.add_attributes("api/", "keep.gen.ts -linguist-generated\n");
        assert!(matches!(treatment(&rules, None, "api/a.gen.ts", ""), Treatment::Ignore(_)));
        assert_eq!(treatment(&rules, None, "api/keep.gen.ts", ""), Treatment::Review);
        assert_eq!(treatment(&rules, Some("vendor/a.go"), "vendor/a.go", ""), Treatment::Review);
    }
}
