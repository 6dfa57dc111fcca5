//! Finds the tracked file that a tool means by a path. The tool may have run in any folder, on another
//! system, or in a container that has the checkout somewhere else.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::change::file_name;
use crate::text::regex;

/// Folders of build output: a copy of a file in there has other line numbers.
const GENERATED: &[&str] = &["build", "dist", "out", "target", "obj", "gen", "generated", ".next"];

/// The tracked files of a repository. Collect it from their paths, with forward slashes.
#[derive(Debug, Default)]
pub struct Tree {
    /// Sorted from their last byte, so that those with one ending stand together.
    files: Vec<String>,
    /// Where the checkout is on this machine, with a trailing slash.
    root: Option<String>,
}

impl<P: Into<String>> FromIterator<P> for Tree {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut files: Vec<String> = paths.into_iter().map(Into::into).collect();
        files.sort_unstable_by(|a, b| by_ending(a, b));
        Self { files, root: None }
    }
}

impl Tree {
    /// A path under `root` then means exactly one place, tracked or not.
    pub fn checked_out_at(self, root: &str) -> Self {
        Self { root: Some(format!("{}/", normalize(root))), ..self }
    }

    /// The files that `printed` could mean. `directory` is where the tool ran, or a Go package.
    pub fn candidates(&self, printed: &str, directory: Option<&str>) -> Vec<&str> {
        let path = normalize(printed);
        if let Some(inside) = self.root.as_ref().and_then(|root| path.strip_prefix(root)) {
            return self.exactly(inside).into_iter().collect();
        }
        if !is_absolute(&path) && !is_dependency(&path) {
            return self.relative(&path, directory);
        }
        // A repository may track a folder such as `vendor`, so only what lies above the file counts.
        let mut files = if is_absolute(&path) { self.under_some_root(&path) } else { self.relative(&path, None) };
        files.retain(|file| ends_with(file, &path) || !is_dependency(path.strip_suffix(file).unwrap_or(&path)));
        if files.is_empty() { self.installed_copy(&path) } else { files }
    }

    /// The files that a JVM frame could mean. `package` has slashes, and ends in one.
    pub fn in_package(&self, package: &str, name: &str, directory: Option<&str>) -> Vec<&str> {
        let full = format!("{package}{name}");
        let mut files: Vec<&str> = self.ending_in(&full).collect();
        if files.is_empty() {
            // Kotlin and Scala may leave the start of the package out of the folders.
            files.extend(self.ending_in(name).filter(|file| {
                let below_root = file.split_once("/kotlin/").or(file.split_once("/scala/"));
                below_root.is_some_and(|(_, rest)| ends_with(&full, rest))
            }));
        }
        nearest(files, directory)
    }

    /// The files whose last components are those of `tail`.
    pub fn ending_in<'a>(&'a self, tail: &str) -> impl Iterator<Item = &'a str> {
        let first = self.files.partition_point(|file| by_ending(file, tail).is_lt());
        let files = self.files[first..].iter().map(String::as_str);
        files.take_while(move |file| file.ends_with(tail)).filter(move |file| ends_with(file, tail))
    }

    fn exactly(&self, path: &str) -> Option<&str> {
        self.files.binary_search_by(|file| by_ending(file, path)).ok().map(|index| self.files[index].as_str())
    }

    fn longest_suffix(&self, path: &str) -> Option<&str> {
        let tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        [path].into_iter().chain(tails).find_map(|tail| self.exactly(tail))
    }

    fn relative(&self, path: &str, directory: Option<&str>) -> Vec<&str> {
        let from_above = path.trim_start_matches("../");
        if let Some(directory) = directory {
            let joined = normalize(&format!("{directory}/{path}"));
            // The directory may itself be known only by its last components.
            let below = || self.ending_in(&joined).exactly_one().ok();
            let found = self.exactly(&joined).or_else(below).or_else(|| self.longest_suffix(&joined));
            if let Some(file) = found.filter(|file| ends_with(file, from_above)) {
                return vec![file];
            }
        }
        match self.exactly(from_above) {
            Some(file) => vec![file],
            None => nearest(self.ending_in(from_above).collect(), directory),
        }
    }

    fn under_some_root(&self, path: &str) -> Vec<&str> {
        let in_workspace = in_runner_workspace(path);
        let inside = in_workspace.unwrap_or(path);
        if let Some(file) = self.longest_suffix(inside) {
            let folders: Vec<&str> = inside[..inside.len() - file.len()].split_terminator('/').collect();
            let is_elsewhere = match in_workspace {
                // Only a checkout with a `path` adds a folder.
                Some(_) => folders.len() > 1 || folders.iter().any(|folder| GENERATED.contains(folder)),
                None => folders.iter().skip(2).any(|folder| GENERATED.contains(folder)),
            };
            return if is_elsewhere { Vec::new() } else { vec![file] };
        }
        // A container holds one folder of the repository under a name of its own, such as `/app`.
        let below_mount = path.strip_prefix("/usr/src").unwrap_or(path).splitn(3, '/').nth(2);
        let below_mount = below_mount.filter(|_| in_workspace.is_none() && !path.starts_with("/tmp/"));
        below_mount.map(|rest| self.ending_in(rest).collect()).unwrap_or_default()
    }

    /// A Python project under test is often installed beside its dependencies.
    fn installed_copy(&self, path: &str) -> Vec<&str> {
        let module = path.rsplit_once("-packages/").map(|(_, module)| module).filter(|module| module.contains('/'));
        let roots = ["", "src/", "lib/", "python/"];
        roots.iter().filter_map(|root| self.exactly(&format!("{root}{}", module?))).collect()
    }
}

/// What follows the folder in which a GitHub runner has the checkout. `path` has forward slashes.
pub fn in_runner_workspace(path: &str) -> Option<&str> {
    let root = regex!("^(?:.*?/_?work|/__w|/?[A-Za-z]:/a)/([^/]+)/([^/]+)/").captures(path)?;
    (root[1] == root[2]).then(|| &path[root[0].len()..])
}

/// Whether the path alone shows that this is not the project's own code.
pub fn is_dependency(path: &str) -> bool {
    regex!(
        r"(?x)
        (?:^|[/\\])(?:
            node_modules | site-packages | dist-packages | vendor | gems | _deps | \.yarn | \.venv
          | pip-(?:install|build|wheel|req)-[^/\\]+ | \.cache | \.pnpm | \.gradle | \.conan2?
          | \.cargo | \.rustup | \.nuget | \.m2 | \.pyenv | hostedtoolcache | _actions | _temp
          | pkg[/\\]mod | lib[/\\](?:python|pypy)[0-9.]+ | Program\ Files[^/\\]* | sysdeps | libsanitizer
        )[/\\]
        | ^/usr/(?:lib|lib64|include|share|bin|local/(?:go|lib|include|bin))/
        | ^/(?:rustc|opt/homebrew|Library|Applications|nix/store)/
        | ^(?:node:|internal/[a-z_/]+\.js$|<|library/(?:core|std|alloc)/|_testmain\.go|\.\./csu/)"
    )
    .is_match(path)
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

/// Of several files, those in a folder with the same name as `directory`, if there are any.
fn nearest<'a>(mut files: Vec<&'a str>, directory: Option<&str>) -> Vec<&'a str> {
    let directory = directory.map(normalize).unwrap_or_default();
    let is_near = |file: &&str| file.split('/').any(|folder| folder == file_name(&directory));
    if !directory.is_empty() && files.iter().any(is_near) {
        files.retain(is_near);
    }
    files
}

fn by_ending(a: &str, b: &str) -> Ordering {
    a.bytes().rev().cmp(b.bytes().rev())
}

/// By whole components.
fn ends_with(path: &str, suffix: &str) -> bool {
    path.strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// With forward slashes, and without `.` and inner `..`. `std::path` follows the rules of this
/// machine, and not of the one that printed the path.
fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in path.split(['/', '\\']).enumerate() {
        match part {
            "." => {}
            "" if index > 0 => {}
            ".." if parts.last().is_some_and(|last| !["..", ""].contains(last)) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_finds_its_files() {
        let files = ["main.py", "app/main.py", "web/src/a.js", "x/b.js", "y/b.js", "vendor/c.go", "src/shop/d.py"];
        let tree = Tree::from_iter(files).checked_out_at("/github/workspace/");
        for (printed, expected) in [
            ("main.py", "main.py"),
            (".//web/../app//main.py", "app/main.py"),
            ("../app/main.py", "app/main.py"),
            ("src/a.js", "web/src/a.js"),
            ("b.js", "x/b.js y/b.js"),
            ("/github/workspace/app/main.py", "app/main.py"),
            ("/github/workspace/tools/main.py", ""),
            ("/home/runner/work/app/app/main.py", "main.py"),
            ("/home/runner/work/app/app/app/main.py", "app/main.py"),
            ("/home/runner/work/app/app/build/main.py", ""),
            ("/D:/a/app/app/main.py", "main.py"),
            (r"D:\a\app\app\web\src\a.js", "web/src/a.js"),
            ("/src/app/main.py", "app/main.py"),
            ("/src/domain.py", ""),
            ("vendor/c.go", "vendor/c.go"),
            ("/src/vendor/c.go", "vendor/c.go"),
            ("/src/node_modules/x/b.js", ""),
            ("/usr/lib/python3/site-packages/other/main.py", ""),
            ("/usr/lib/python3/site-packages/shop/d.py", "src/shop/d.py"),
        ] {
            assert_eq!(tree.candidates(printed, None).join(" "), expected, "{printed}");
        }
    }

    #[test]
    fn a_package_has_the_first_claim_to_a_path_that_the_root_has_too() {
        let tree = Tree::from_iter(["src/a.ts", "packages/web/src/a.ts"]);
        assert_eq!(tree.candidates("src/a.ts", Some("web")), ["packages/web/src/a.ts"]);
        assert_eq!(tree.candidates("src/a.ts", Some("/home/runner/work/web/web")), ["src/a.ts"]);
    }
}
