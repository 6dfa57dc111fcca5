//! What people and CI do on GitHub. None of it shows in the request log.

use serde_json::{Value, json};

use super::rest::{reviews, threads};
use super::world::{DEFAULT_BRANCH, OWNER, now};
use super::{GitHub, Issue, Job, Pull, WorkflowRun, World};
use crate::Repo;

/// A pull request to open with [`GitHub::open`].
#[derive(Clone)]
pub struct NewPull {
    issue: Issue,
    pull: Pull,
}

impl NewPull {
    /// By `author`, from this branch into `main`.
    pub fn from_branch(head: &str) -> Self {
        Self {
            issue: Issue { author: "author".into(), title: format!("Merge {head}"), ..Issue::default() },
            pull: Pull { base: DEFAULT_BRANCH.into(), head: head.into(), head_owner: OWNER.into(), ..Pull::default() },
        }
    }

    /// By the fork's owner, from a branch sent with [`GitHub::push_to_fork`].
    pub fn from_fork(owner: &str, head: &str) -> Self {
        let mut new = Self::from_branch(head).author(owner);
        new.pull.head_owner = owner.into();
        new
    }

    pub fn author(mut self, login: &str) -> Self {
        self.issue.author = login.into();
        self
    }

    pub fn title(mut self, title: &str) -> Self {
        self.issue.title = title.into();
        self
    }

    pub fn body(mut self, body: &str) -> Self {
        self.issue.body = Some(body.into());
        self
    }

    pub fn label(mut self, name: &str) -> Self {
        self.issue.labels.push(name.into());
        self
    }

    pub fn base(mut self, branch: &str) -> Self {
        self.pull.base = branch.into();
        self
    }

    pub fn draft(mut self) -> Self {
        self.pull.draft = true;
        self
    }
}

impl GitHub {
    /// Force-pushes a local branch, which moves the head of its pull request.
    pub fn push(&self, repo: &Repo, branch: &str) {
        self.push_as(repo, branch, branch);
    }

    /// Force-pushes any local revision to a branch.
    pub fn push_as(&self, repo: &Repo, revision: &str, branch: &str) {
        self.receive(OWNER, repo, revision, branch);
    }

    /// Force-pushes a local branch to this person's fork, which is made if need be.
    pub fn push_to_fork(&self, owner: &str, repo: &Repo, branch: &str) {
        self.receive(owner, repo, branch, branch);
    }

    fn receive(&self, owner: &str, repo: &Repo, revision: &str, branch: &str) {
        let (sha, target) = (repo.sha(revision), format!("refs/heads/{branch}"));
        self.world(|world| {
            world.store_of(owner).import(repo.path(), &sha, &target);
            world.follow_pushes();
        });
    }

    /// Deletes a branch. Its commits stay, as does `refs/pull/N/head`.
    pub fn delete_branch(&self, branch: &str) {
        let deleted = self.world(|world| world.store().git(&["branch", "-D", branch]));
        deleted.expect("no such branch");
    }

    /// Opens an ordinary pull request from this branch, and returns its number.
    pub fn open_pull(&self, branch: &str) -> u64 {
        self.open(NewPull::from_branch(branch))
    }

    pub fn open(&self, NewPull { issue, pull }: NewPull) -> u64 {
        self.world(|world| {
            let tip = world.store_of(&pull.head_owner).tip(&pull.head);
            assert!(tip.is_some(), "push `{}` before opening it", pull.head);
            world.add_pull(issue, pull)
        })
    }

    /// Opens a pull request like this one, from the same commit. It runs no git, so hundreds are quick.
    pub fn open_twin(&self, of: u64) -> u64 {
        self.world(|world| {
            let number = world.add_issue(world.issues[&of].clone());
            world.pulls.insert(number, Pull { number, ..world.pulls[&of].clone() });
            number
        })
    }

    /// Records a pull request as merged. Its base stays where it is.
    pub fn mark_merged(&self, number: u64) {
        self.world(|world| (world.issue_mut(number).closed, world.pull_mut(number).merged) = (true, true));
    }

    pub fn open_issue(&self, author: &str, title: &str, body: &str) -> u64 {
        let (author, title, body) = (author.into(), title.into(), Some(body.into()));
        self.world(|world| world.add_issue(Issue { author, title, body, ..Issue::default() }))
    }

    pub fn add_label(&self, number: u64, name: &str) {
        self.world(|world| world.issue_mut(number).labels.push(name.into()));
    }

    /// Comments in the conversation, and returns the comment's id.
    pub fn comment(&self, number: u64, author: &str, body: &str) -> u64 {
        self.world(|world| world.add_comment(number, author, body).id)
    }

    /// Submits a review given as the API's JSON, and returns its id. Without `event` it stays pending.
    pub fn review(&self, pull: u64, author: &str, review: Value) -> u64 {
        let submission = serde_json::from_value(review).expect("the JSON of a review");
        let review = self.world(|world| reviews::submit(world, pull, author, submission));
        review.expect("a review that GitHub accepts").id
    }

    /// Starts a thread on a line of the new code, and returns its comment's id.
    pub fn start_thread(&self, pull: u64, author: &str, path: &str, line: u64, body: &str) -> u64 {
        let comment = json!({ "path": path, "line": line, "body": body });
        let review = self.review(pull, author, json!({ "event": "COMMENT", "comments": [comment] }));
        let mut comments = self.review_comments(pull).into_iter();
        comments.find(|it| it.review == review).expect("the new comment").id
    }

    /// Replies to a thread's first comment, and returns the reply's id.
    pub fn reply(&self, first: u64, author: &str, body: &str) -> u64 {
        let reply = self.world(|world| threads::add_reply(world, first, author, body));
        reply.expect("the first comment of a thread").id
    }

    pub fn resolve_thread(&self, first: u64, by: &str) {
        self.world(|world| {
            threads::find_mut(world, first).expect("a thread").resolved_by = Some(by.into());
        });
    }

    /// Records a `pull_request` run of a workflow on the current head, and returns its id.
    pub fn run_on_pull(&self, number: u64, workflow: &str, jobs: Vec<Job>) -> u64 {
        let pull = self.pull(number);
        let run = WorkflowRun {
            event: "pull_request".into(),
            actor: self.issue(number).author,
            head_owner: pull.head_owner,
            head_branch: pull.head,
            head_sha: pull.head_sha,
            ..WorkflowRun::default()
        };
        self.add_run(run, workflow, jobs)
    }

    /// Records a `push` run of a workflow on a branch's tip, and returns its id.
    pub fn run_on_branch(&self, branch: &str, workflow: &str, jobs: Vec<Job>) -> u64 {
        let run = WorkflowRun {
            event: "push".into(),
            actor: "maintainer".into(),
            head_owner: OWNER.into(),
            head_branch: branch.into(),
            head_sha: self.tip(branch).expect("no such branch"),
            ..WorkflowRun::default()
        };
        self.add_run(run, workflow, jobs)
    }

    fn add_run(&self, run: WorkflowRun, workflow: &str, jobs: Vec<Job>) -> u64 {
        self.world(|world| {
            let (id, attempts) = (world.next_id(), vec![numbered(world, jobs)]);
            let workflow = workflow.into();
            world.runs.push(WorkflowRun { id, workflow, attempts, created_at: now(), ..run });
            id
        })
    }

    /// Adds an attempt to a run.
    pub fn rerun(&self, id: u64, jobs: Vec<Job>) {
        self.world(|world| {
            let jobs = numbered(world, jobs);
            let run = world.runs.iter_mut().find(|run| run.id == id);
            run.expect("no such run").attempts.push(jobs);
        });
    }
}

fn numbered(world: &mut World, jobs: Vec<Job>) -> Vec<Job> {
    jobs.into_iter().map(|job| Job { id: world.next_id(), ..job }).collect()
}
