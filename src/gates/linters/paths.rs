//! Finds the file of the repository that a linter's URI means.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use percent_encoding::percent_decode_str;

use crate::change::file_name;
use crate::gates::Input;
use crate::text::regex;

const DEPENDENCY_FOLDERS: [&str; 4] = ["/node_modules/", "/site-packages/", "/.cargo/", "/pkg/mod/"];

pub struct Paths<'a> {
    /// The top of the checkout, as this process sees it, with a trailing slash.
    root: String,
    /// Every file of the head, not only the changed ones: a result about another file must find that file.
    by_name: HashMap<&'a str, Vec<&'a str>>,
    resolved: HashMap<&'a str, Option<&'a str>>,
}

impl<'a> Paths<'a> {
    pub fn new(input: &Input<'a>) -> Result<Self> {
        let head = &input.subject.head;
        let root = std::path::absolute(head.repo().work_dir()?.as_deref().unwrap_or(input.workspace))?;
        Ok(Self::among(&root.to_string_lossy(), head.files()?.iter().map(|file| file.path.as_str())))
    }

    fn among(root: &str, files: impl Iterator<Item = &'a str>) -> Self {
        let by_name = files.into_group_map_by(|path| file_name(path));
        Self { root: format!("{}/", normalised(root)), by_name, resolved: HashMap::new() }
    }

    pub fn resolve(&mut self, uri: &'a str) -> Option<&'a str> {
        if let Some(known) = self.resolved.get(uri) {
            return *known;
        }
        let written = uri.strip_prefix("file://").or(uri.strip_prefix("file:")).unwrap_or(uri);
        // Not every tool encodes its paths.
        let spellings = [percent_decode_str(written).decode_utf8_lossy(), written.into()];
        let found = spellings.iter().find_map(|path| self.find(&normalised(path)));
        self.resolved.insert(uri, found);
        found
    }

    fn find(&self, path: &str) -> Option<&'a str> {
        let namesakes = self.by_name.get(file_name(path))?.iter().copied();
        let exactly = |wanted: &str| namesakes.clone().find(|file| *file == wanted);
        if let Some(inside) = path.strip_prefix(&self.root) {
            return exactly(inside);
        }
        if !regex!("^(?:/|[A-Za-z]:/)").is_match(path) {
            // The linter may have run in a folder of the repository.
            return exactly(path).or_else(|| namesakes.clone().filter(|file| ends_with(file, path)).exactly_one().ok());
        }
        // The linter ran on the runner or in another container, where the checkout has another path.
        let on_the_runner = regex!("^.*?/(?:_?work|__w|a)/([^/]+)/([^/]+)/(.+)").captures(path);
        let inside = on_the_runner.filter(|parts| parts[1] == parts[2]).and_then(|parts| exactly(&parts[3]));
        inside.or_else(|| {
            let file = namesakes.clone().filter(|file| ends_with(path, file)).max_by_key(|file| file.len())?;
            let above = &path[..path.len() - file.len()];
            (!DEPENDENCY_FOLDERS.iter().any(|folder| above.contains(folder))).then_some(file)
        })
    }
}

fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|folder| folder.ends_with('/'))
}

/// With forward slashes, and without `.`, `..` and empty parts.
fn normalised(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            ".." => drop(parts.pop()),
            "." | "" => {}
            name => parts.push(name),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_finds_its_file_or_none() {
        let files = ["main.py", "app/main.py", "docs/my café.md", "50%25.js", "web/src/a.js", "x/b.js", "y/b.js"];
        let mut paths = Paths::among("/github/workspace/", files.into_iter());
        for (uri, file) in [
            ("main.py", Some("main.py")),
            ("./web/../app//main.py", Some("app/main.py")),
            ("docs/my%20caf%C3%A9.md", Some("docs/my café.md")),
            ("50%25.js", Some("50%25.js")),
            ("src/a.js", Some("web/src/a.js")),
            ("b.js", None),
            ("file:///github/workspace/app/main.py", Some("app/main.py")),
            ("file:///github/workspace/build/main.py", None),
            ("file:///home/runner/work/app/app/main.py", Some("main.py")),
            ("file:///home/runner/work/app/app/app/main.py", Some("app/main.py")),
            ("file:///D:/a/app/app/main.py", Some("main.py")),
            (r"D:\a\app\app\web\src\a.js", Some("web/src/a.js")),
            ("/src/app/main.py", Some("app/main.py")),
            ("/usr/lib/python3/site-packages/other/main.py", None),
            ("/src/domain.py", None),
        ] {
            assert_eq!(paths.resolve(uri), file, "{uri}");
        }
    }
}
