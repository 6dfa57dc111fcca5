//! The state of the fake, and how it follows the git repositories.

use std::collections::BTreeMap;
use std::path::Path;

use tempfile::TempDir;

use super::store::Store;
use super::{GitHub, Role, Token, patch, records::*};

pub(super) const OWNER: &str = "acme";
pub(super) const NAME: &str = "widgets";
pub(super) const DEFAULT_BRANCH: &str = "main";

/// Everything that the fake knows. Reach it through [`GitHub::world`].
pub struct World {
    /// A public repository can be read without a token.
    pub private: bool,
    /// "Allow GitHub Actions to create and approve pull requests". Off, as in a new repository.
    pub actions_may_approve: bool,
    /// Checks that a ruleset requires on the default branch.
    pub ruleset_checks: Vec<String>,
    /// Approvals that a ruleset requires on the default branch.
    pub required_approvals: u64,
    /// Checks that classic protection requires on the default branch.
    pub protection_checks: Vec<String>,
    /// Branches besides the default one that are protected.
    pub protected_branches: Vec<String>,
    pub roles: BTreeMap<String, Role>,
    pub issues: BTreeMap<u64, Issue>,
    pub pulls: BTreeMap<u64, Pull>,
    pub comments: Vec<Comment>,
    pub reviews: Vec<Review>,
    pub review_comments: Vec<ReviewComment>,
    pub reactions: Vec<Reaction>,
    pub statuses: Vec<Status>,
    pub check_runs: Vec<CheckRun>,
    pub runs: Vec<WorkflowRun>,
    pub(super) tokens: BTreeMap<String, Token>,
    pub(super) urls: Urls,
    /// The repository and its forks, by owner.
    pub(super) stores: BTreeMap<String, Store>,
    folder: TempDir,
    last_id: u64,
}

#[derive(Default)]
pub(super) struct Urls {
    pub enterprise: bool,
    pub web: String,
    pub api_origin: String,
    pub storage: String,
}

impl Urls {
    pub fn api(&self) -> String {
        if self.enterprise { format!("{}/api/v3", self.web) } else { self.api_origin.clone() }
    }

    pub fn graphql(&self) -> String {
        format!("{}/graphql", self.api().trim_end_matches("/v3"))
    }

    /// The API URL of something in the repository.
    pub fn rest(&self, path: impl std::fmt::Display) -> String {
        format!("{}/repos/{OWNER}/{NAME}/{path}", self.api())
    }

    /// The web page of something in the repository.
    pub fn page(&self, path: impl std::fmt::Display) -> String {
        format!("{}/{OWNER}/{NAME}/{path}", self.web)
    }
}

pub(super) fn now() -> String {
    chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true)
}

impl World {
    pub(super) fn new() -> Self {
        let roles = [("admin", Role::Admin), ("maintainer", Role::Maintain), ("author", Role::Write)];
        let mut world = Self {
            private: true,
            actions_may_approve: false,
            ruleset_checks: Vec::new(),
            required_approvals: 0,
            protection_checks: Vec::new(),
            protected_branches: Vec::new(),
            roles: roles.map(|(login, role)| (login.to_owned(), role)).into(),
            issues: BTreeMap::new(),
            pulls: BTreeMap::new(),
            comments: Vec::new(),
            reviews: Vec::new(),
            review_comments: Vec::new(),
            reactions: Vec::new(),
            statuses: Vec::new(),
            check_runs: Vec::new(),
            runs: Vec::new(),
            tokens: [(GitHub::TOKEN.to_owned(), Token::workflow())].into(),
            urls: Urls::default(),
            stores: BTreeMap::new(),
            folder: TempDir::new().expect("create a temporary folder"),
            // Real ids no longer fit in 32 bits.
            last_id: 5_000_000_000,
        };
        world.store_of(OWNER);
        world
    }

    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub(super) fn role(&self, login: &str) -> Role {
        let everyone = if self.private { Role::None } else { Role::Read };
        let known = self.roles.iter().find(|(name, _)| name.eq_ignore_ascii_case(login));
        known.map_or(everyone, |(_, role)| everyone.max(*role))
    }

    pub(super) fn git_root(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn store(&self) -> &Store {
        &self.stores[OWNER]
    }

    /// This owner's copy of the repository, made on first use.
    pub(super) fn store_of(&mut self, owner: &str) -> &Store {
        let path = self.git_root().join(format!("{owner}/{NAME}.git"));
        self.stores.entry(owner.to_owned()).or_insert_with(|| Store::create(path))
    }

    pub(super) fn add_issue(&mut self, issue: Issue) -> u64 {
        let number = self.issues.len() as u64 + 1;
        let issue = Issue { number, created_at: now(), updated_at: now(), ..issue };
        self.issues.insert(number, issue);
        number
    }

    pub(super) fn add_pull(&mut self, issue: Issue, pull: Pull) -> u64 {
        let number = self.add_issue(issue);
        self.pulls.insert(number, Pull { number, ..pull });
        self.follow_head(number);
        number
    }

    pub(super) fn add_comment(&mut self, issue: u64, author: &str, body: &str) -> Comment {
        let comment = Comment {
            id: self.next_id(),
            issue,
            author: author.to_owned(),
            body: body.to_owned(),
            edits: 0,
            created_at: now(),
            updated_at: now(),
        };
        self.comments.push(comment.clone());
        self.issue_mut(issue).updated_at = now();
        comment
    }

    #[track_caller]
    pub fn issue_mut(&mut self, number: u64) -> &mut Issue {
        self.issues.get_mut(&number).expect("no such issue")
    }

    #[track_caller]
    pub fn pull_mut(&mut self, number: u64) -> &mut Pull {
        self.pulls.get_mut(&number).expect("no such pull request")
    }

    /// Brings every open pull request up to date after a push.
    pub(super) fn follow_pushes(&mut self) {
        let open = self.pulls.keys().filter(|it| !self.issues[it].closed);
        for number in open.copied().collect::<Vec<_>>() {
            self.follow_head(number);
        }
    }

    fn follow_head(&mut self, number: u64) {
        let pull = &self.pulls[&number];
        let source = &self.stores[&pull.head_owner];
        let Some(tip) = source.tip(&pull.head).filter(|tip| *tip != pull.head_sha) else {
            return;
        };
        self.store().import(source.path(), &tip, &format!("refs/pull/{number}/head"));
        self.move_threads(number, &tip);
        let pull = self.pull_mut(number);
        pull.previous_sha = std::mem::replace(&mut pull.head_sha, tip);
        self.follow_base(number);
    }

    pub(super) fn follow_base(&mut self, number: u64) {
        let (store, pull) = (self.store(), &self.pulls[&number]);
        let base_sha = store.tip(&pull.base).expect("the base branch exists");
        let merge_sha = store.test_merge(&base_sha, &pull.head_sha);
        let merge_ref = format!("refs/pull/{number}/merge");
        match &merge_sha {
            Some(sha) => store.git(&["update-ref", &merge_ref, sha]),
            None => store.git(&["update-ref", "-d", &merge_ref]),
        };
        let pull = self.pull_mut(number);
        (pull.base_sha, pull.merge_sha) = (base_sha, merge_sha);
        self.issue_mut(number).updated_at = now();
    }

    pub(super) fn move_threads(&mut self, number: u64, head: &str) {
        let store = &self.stores[OWNER];
        let comments = self.review_comments.iter_mut();
        for comment in comments.filter(|it| it.pull == number && it.side == "RIGHT") {
            let edits = store.edits(&comment.original_commit_id, head, &comment.path);
            comment.line = patch::follow(&edits, comment.original_line);
            comment.start_line =
                comment.line.and(comment.original_start_line).and_then(|line| patch::follow(&edits, line));
        }
    }
}
