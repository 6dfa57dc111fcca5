//! A bare repository, and the questions that the API asks of it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::git;

/// GitHub leaves out the patch of a larger file.
const MAX_PATCH_BYTES: usize = 500_000;

const CONFIG: &str = "
[uploadpack]
    allowAnySHA1InWant = true
    allowFilter = true
[receive]
    hideRefs = refs/pull
    autogc = false
[maintenance]
    auto = false
";

pub struct Store {
    path: PathBuf,
    /// Answers about SHAs, which never change.
    known: RefCell<HashMap<String, Option<String>>>,
}

pub struct FileChange {
    pub path: String,
    pub previous_path: Option<String>,
    pub status: &'static str,
    pub blob: String,
    pub additions: usize,
    pub deletions: usize,
    pub patch: Option<String>,
}

pub struct Commit {
    pub sha: String,
    pub tree: String,
    pub parents: Vec<String>,
    pub name: String,
    pub email: String,
    pub date: String,
    pub message: String,
}

impl Store {
    pub fn create(path: PathBuf) -> Self {
        std::fs::create_dir_all(&path).expect("create a folder");
        git::run(&path, &["init", "--bare", "--template=", "--initial-branch=main"]);
        let config = std::fs::read_to_string(path.join("config")).expect("read the config");
        std::fs::write(path.join("config"), config + CONFIG).expect("write the config");
        Self { path, known: RefCell::default() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn git(&self, args: &[&str]) -> Option<String> {
        git::attempt(&self.path, args).ok()
    }

    fn remembered(&self, args: &[&str]) -> Option<String> {
        let mut known = self.known.borrow_mut();
        let answer = known.entry(args.join(" ")).or_insert_with(|| self.git(args));
        answer.clone()
    }

    /// Copies history from a local repository, forcing the ref.
    pub fn import(&self, from: &Path, source: &str, target: &str) {
        let (from, refspec) = (from.to_string_lossy(), format!("+{source}:{target}"));
        git::run(&self.path, &["fetch", "--no-tags", "--update-shallow", &from, &refspec]);
    }

    pub fn resolve(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        self.git(&["rev-parse", "--verify", "--end-of-options", &commit])
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.resolve(&format!("refs/heads/{branch}"))
    }

    /// Names and tips.
    pub fn branches(&self) -> Vec<(String, String)> {
        let format = "--format=%(refname:lstrip=2) %(objectname)";
        let list = git::run(&self.path, &["for-each-ref", format, "refs/heads"]);
        let pairs = list.lines().filter_map(|line| line.split_once(' '));
        pairs.map(|(name, sha)| (name.into(), sha.into())).collect()
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.remembered(&["merge-base", one, other])
    }

    /// Commits the merge of the two, unless they conflict.
    pub fn test_merge(&self, base: &str, head: &str) -> Option<String> {
        let tree = self.git(&["merge-tree", "--write-tree", base, head])?;
        self.git(&["commit-tree", &tree, "-p", base, "-p", head, "-m", "Merge"])
    }

    pub fn blob(&self, sha: &str, path: &str) -> Option<Vec<u8>> {
        git::bytes(&self.path, &["cat-file", "blob", &format!("{sha}:{path}")]).ok()
    }

    pub fn commit(&self, sha: &str) -> Commit {
        self.log(&["-1", sha]).pop().expect("a known commit")
    }

    /// The commits that only `head` has, oldest first.
    pub fn commits_between(&self, base: &str, head: &str) -> Vec<Commit> {
        self.log(&["--reverse", &format!("{base}..{head}")])
    }

    fn log(&self, selection: &[&str]) -> Vec<Commit> {
        let format = "--format=%H%n%T%n%P%n%an%n%ae%n%aI%n%B";
        let log = self.remembered(&[&["log", "-z", format], selection].concat());
        let log = log.expect("known commits");
        let commits = log.split_terminator('\0').map(|entry| {
            let mut fields = entry.splitn(7, '\n');
            let mut next = || fields.next().unwrap_or_default().trim_end().to_owned();
            Commit {
                sha: next(),
                tree: next(),
                parents: next().split_whitespace().map(Into::into).collect(),
                name: next(),
                email: next(),
                date: next(),
                message: next(),
            }
        });
        commits.collect()
    }

    /// One file's patch between two commits, without context lines.
    pub fn edits(&self, old: &str, new: &str, path: &str) -> String {
        let args = ["--literal-pathspecs", "diff", "-U0", old, new, "--", path];
        self.remembered(&args).unwrap_or_default()
    }

    /// The whole diff from the merge base to `head`.
    pub fn diff(&self, base: &str, head: &str, flags: &[&str]) -> String {
        let range = format!("{base}...{head}");
        let args = [&["diff", "--find-renames", &range], flags].concat();
        self.remembered(&args).unwrap_or_default()
    }

    /// The files that differ between the merge base and `head`.
    pub fn changes(&self, base: &str, head: &str) -> Vec<FileChange> {
        let listing = self.diff(base, head, &["--raw", "-z", "--no-abbrev"]);
        let diff = self.diff(base, head, &[]);
        let mut fields = listing.split_terminator('\0');
        let mut sections = diff.split("\ndiff --git ");
        let mut changes = Vec::new();
        while let Some(entry) = fields.next() {
            let [_, _, _, blob, letter] = entry.split(' ').collect::<Vec<_>>()[..] else {
                panic!("unexpected raw diff entry {entry:?}");
            };
            let status = match &letter[..1] {
                "A" => "added",
                "D" => "removed",
                "R" => "renamed",
                "T" => "changed",
                _ => "modified",
            };
            let previous_path = (status == "renamed").then(|| fields.next()).flatten();
            // Git prints a change of type as a removal and an addition.
            let section = sections.nth(usize::from(status == "changed"));
            let patch = section.and_then(|text| Some(&text[text.find("\n@@")? + 1..]));
            let count = |sign| patch.unwrap_or_default().lines().filter(|it| it.starts_with(sign)).count();
            changes.push(FileChange {
                path: fields.next().expect("a path").to_owned(),
                previous_path: previous_path.map(Into::into),
                status,
                blob: blob.to_owned(),
                additions: count('+'),
                deletions: count('-'),
                patch: patch.filter(|it| it.len() <= MAX_PATCH_BYTES).map(Into::into),
            });
        }
        changes
    }
}
