//! Resolves the paths in a log to the files of a repository.

use std::collections::HashMap;

use super::place::{Place, is_absolute};
use crate::change::file_name;

/// Folders of build output: a copy of a file in there has other line numbers.
const GENERATED: &[&str] = &["build", "dist", "out", "target", "obj", "gen", "generated", ".next"];

/// The tracked files of a repository. Collect it from their paths, with forward slashes.
#[derive(Debug, Default)]
pub struct Tree {
    by_name: HashMap<String, Vec<String>>,
}

impl<P: Into<String>> FromIterator<P> for Tree {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for path in paths.into_iter().map(Into::into) {
            by_name.entry(file_name(&path).to_owned()).or_default().push(path);
        }
        Self { by_name }
    }
}

impl Tree {
    /// The first of `places` that is the repository's own, under its path in the repository.
    /// `directory` is where the tool ran, or a Go package. A place that could be either of two
    /// files ends the search: the next frame would be the wrong line.
    pub(super) fn locate(&self, places: &[Place], directory: Option<&str>) -> Option<Place> {
        let mut matches = places.iter().map(|place| (place, self.candidates(place, directory)));
        let (place, files) = matches.find(|(_, files)| !files.is_empty())?;
        match files[..] {
            [file] => Some(Place::new(file, place.line, place.column)),
            _ => None,
        }
    }

    fn candidates(&self, place: &Place, directory: Option<&str>) -> Vec<&str> {
        let path = normalize(&place.path);
        let files = self.by_name.get(file_name(&path)).into_iter().flatten();
        let files: Vec<&str> = files.map(String::as_str).collect();
        if let Some(package) = &place.package {
            return nearest(in_package(&files, package, &path), directory);
        }
        if place.is_dependency() {
            return installed_copy(&files, &path);
        }
        if is_absolute(&path) {
            return under_some_root(&files, &path);
        }
        if let Some(directory) = directory {
            let joined = normalize(&format!("{directory}/{path}"));
            let found = longest_suffix(&files, &joined);
            if let Some(file) = found.filter(|file| ends_with(file, without_parents(&path))) {
                return vec![file];
            }
        }
        let path = without_parents(&path);
        match files.iter().find(|file| **file == path) {
            Some(file) => vec![file],
            None => nearest(filter(&files, |file| ends_with(file, path)), directory),
        }
    }
}

fn in_package<'a>(files: &[&'a str], package: &str, name: &str) -> Vec<&'a str> {
    let full = format!("{package}{name}");
    let found = filter(files, |file| ends_with(file, &full));
    if !found.is_empty() {
        return found;
    }
    // Kotlin and Scala may leave the start of the package out of the folders.
    filter(files, |file| {
        let below_root = file.split_once("/kotlin/").or(file.split_once("/scala/"));
        below_root.is_some_and(|(_, rest)| ends_with(&full, rest))
    })
}

/// A Python project under test is often installed beside its dependencies.
fn installed_copy<'a>(files: &[&'a str], path: &str) -> Vec<&'a str> {
    let Some((_, module)) = path.rsplit_once("-packages/") else {
        return Vec::new();
    };
    filter(files, |file| {
        let root = file.strip_suffix(module).filter(|_| module.contains('/'));
        matches!(root, Some("" | "src/" | "lib/" | "python/"))
    })
}

fn under_some_root<'a>(files: &[&'a str], path: &str) -> Vec<&'a str> {
    let workspace = regex!(r"^(?:.*?/_?work|/__w|\w:/a)/([^/]+)/([^/]+)/").captures(path);
    let workspace = workspace.filter(|root| root[1] == root[2]);
    let inside = workspace.as_ref().map_or(path, |root| &path[root[0].len()..]);
    if let Some(file) = longest_suffix(files, inside) {
        let above = &inside[..inside.len() - file.len()];
        let folders: Vec<&str> = above.split_terminator('/').collect();
        // In the workspace, only a checkout with a `path` adds a folder.
        let is_elsewhere = workspace.is_some() && folders.len() > 1
            || folders.iter().skip(usize::from(workspace.is_none()) * 2).any(|f| GENERATED.contains(f));
        return if is_elsewhere { Vec::new() } else { vec![file] };
    }
    // A container holds one folder of the repository under a name of its own, such as `/app`.
    let below_mount = path.strip_prefix("/usr/src").unwrap_or(path).splitn(3, '/').nth(2);
    match below_mount.filter(|_| workspace.is_none() && !path.starts_with("/tmp/")) {
        Some(rest) => filter(files, |file| ends_with(file, rest)),
        None => Vec::new(),
    }
}

/// Of several files, those in a folder with the same name as `directory`, if there are any.
fn nearest<'a>(files: Vec<&'a str>, directory: Option<&str>) -> Vec<&'a str> {
    let directory = directory.map(normalize).unwrap_or_default();
    let near = filter(&files, |file| file.split('/').any(|f| f == file_name(&directory)));
    if near.is_empty() { files } else { near }
}

fn filter<'a>(files: &[&'a str], keep: impl Fn(&str) -> bool) -> Vec<&'a str> {
    files.iter().copied().filter(|file| keep(file)).collect()
}

fn longest_suffix<'a>(files: &[&'a str], path: &str) -> Option<&'a str> {
    let suffixes = files.iter().copied().filter(|file| ends_with(path, file));
    suffixes.max_by_key(|file| file.len())
}

/// By whole components.
fn ends_with(path: &str, suffix: &str) -> bool {
    path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

fn without_parents(path: &str) -> &str {
    path.trim_start_matches("../")
}

/// With forward slashes, and without `.` and inner `..`. `std::path` follows the rules of the
/// machine that reads the log, not of the one that wrote it.
fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "." => {}
            "" if !parts.is_empty() => {}
            ".." if parts.last().is_some_and(|last| !["..", ""].contains(last)) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
