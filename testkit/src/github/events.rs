//! Event payloads, made from the state at the moment of asking, like the runner's snapshot.

use serde_json::{Value, json};

use super::rest::{actions, comments, issues, pulls, threads};
use super::world::{DEFAULT_BRANCH, OWNER};
use super::{GitHub, World, shapes};
use crate::{merged, text};

/// What starts a workflow. Change any field to make an odd one.
#[derive(Clone, Debug)]
pub struct Event {
    pub name: String,
    pub payload: Value,
    /// `GITHUB_SHA`
    pub sha: String,
    /// `GITHUB_REF`
    pub git_ref: String,
    /// `GITHUB_RUN_ID`
    pub run_id: u64,
}

impl Event {
    /// An event that runs on the default branch.
    fn new(world: &mut World, name: &str, sender: &str, fields: Value) -> Self {
        let common = json!({
            "repository": shapes::repository(world, OWNER),
            "sender": shapes::user(world, sender),
        });
        Self {
            name: name.to_owned(),
            payload: merged(fields, common),
            sha: world.store().tip(DEFAULT_BRANCH).unwrap_or_default(),
            git_ref: format!("refs/heads/{DEFAULT_BRANCH}"),
            run_id: world.next_id(),
        }
    }

    fn on_test_merge(mut self, world: &World, number: u64) -> Self {
        let pull = &world.pulls[&number];
        self.sha = pull.merge_sha.as_ref().unwrap_or(&pull.head_sha).clone();
        self.git_ref = format!("refs/pull/{number}/merge");
        self
    }

    /// The variables that describe the event to a job, apart from the payload's path.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let pull = &self.payload["pull_request"];
        vec![
            ("CI", "true".into()),
            ("GITHUB_ACTIONS", "true".into()),
            ("GITHUB_EVENT_NAME", self.name.clone()),
            ("GITHUB_SHA", self.sha.clone()),
            ("GITHUB_REF", self.git_ref.clone()),
            ("GITHUB_BASE_REF", text(&pull["base"]["ref"]).into()),
            ("GITHUB_HEAD_REF", text(&pull["head"]["ref"]).into()),
            ("GITHUB_ACTOR", text(&self.payload["sender"]["login"]).into()),
            ("GITHUB_RUN_ID", self.run_id.to_string()),
            ("GITHUB_RUN_ATTEMPT", "1".into()),
        ]
    }
}

impl GitHub {
    /// Any event, with `repository` and `sender` added to the fields.
    pub fn event(&self, name: &str, sender: &str, fields: Value) -> Event {
        self.world(|world| Event::new(world, name, sender, fields))
    }

    /// `pull_request` with an action such as `opened` or `synchronize`, sent by the author.
    pub fn pull_request_event(&self, number: u64, action: &str) -> Event {
        self.pull_event(number, action, &self.issue(number).author, json!({}))
    }

    fn pull_event(&self, number: u64, action: &str, sender: &str, more: Value) -> Event {
        self.world(|world| {
            let pull_request = pulls::shape(world, number);
            let mut fields = json!({ "action": action, "number": number, "pull_request": pull_request });
            if action == "synchronize" {
                fields["before"] = json!(world.pulls[&number].previous_sha);
                fields["after"] = json!(world.pulls[&number].head_sha);
            }
            Event::new(world, "pull_request", sender, merged(fields, more)).on_test_merge(world, number)
        })
    }

    pub fn pull_request_target_event(&self, number: u64, action: &str) -> Event {
        let Event { payload, .. } = self.pull_request_event(number, action);
        self.event("pull_request_target", &self.issue(number).author, payload)
    }

    /// Adds the label, and returns the `labeled` event.
    pub fn labeled_event(&self, number: u64, label: &str, sender: &str) -> Event {
        self.add_label(number, label);
        let label = self.world(|world| shapes::label(world, label));
        self.pull_event(number, "labeled", sender, json!({ "label": label }))
    }

    /// Changes the base, and returns the `edited` event.
    pub fn retargeted_event(&self, number: u64, base: &str) -> Event {
        let old = self.pull(number);
        self.world(|world| {
            world.pull_mut(number).base = base.to_owned();
            world.follow_base(number);
        });
        let base = json!({ "ref": { "from": old.base }, "sha": { "from": old.base_sha } });
        let changes = json!({ "changes": { "base": base } });
        self.pull_event(number, "edited", &self.issue(number).author, changes)
    }

    /// `issue_comment` for a comment that was just made.
    pub fn issue_comment_event(&self, id: u64) -> Event {
        self.world(|world| {
            let comment = comments::find(world, id).expect("no such comment").clone();
            let fields = json!({
                "action": "created", "issue": issues::shape(world, comment.issue),
                "comment": comments::shape(world, &comment),
            });
            Event::new(world, "issue_comment", &comment.author, fields)
        })
    }

    /// `pull_request_review_comment` for an inline comment or reply that was just made.
    pub fn review_comment_event(&self, id: u64) -> Event {
        self.world(|world| {
            let comment = threads::find(world, id).expect("no such comment").clone();
            let fields = json!({
                "action": "created", "comment": threads::shape(world, &comment),
                "pull_request": pulls::summary(world, &world.pulls[&comment.pull]),
            });
            Event::new(world, "pull_request_review_comment", &comment.author, fields).on_test_merge(world, comment.pull)
        })
    }

    /// `workflow_run` for the completion of a run's latest attempt.
    pub fn workflow_run_event(&self, id: u64) -> Event {
        self.world(|world| {
            let (run, attempt) = actions::find(world, id, None).expect("no such run");
            let (sender, run) = (run.actor.clone(), actions::shape(world, run, attempt));
            let workflow = json!({
                "id": run["workflow_id"], "name": run["name"], "path": run["path"],
                "state": "active", "url": run["workflow_url"],
            });
            let fields = json!({ "action": "completed", "workflow": workflow, "workflow_run": run });
            Event::new(world, "workflow_run", &sender, fields)
        })
    }

    pub fn dispatch_event(&self, inputs: Value) -> Event {
        let fields = json!({
            "inputs": inputs, "ref": format!("refs/heads/{DEFAULT_BRANCH}"),
            "workflow": ".github/workflows/curiam.yml",
        });
        self.event("workflow_dispatch", "maintainer", fields)
    }

    pub fn schedule_event(&self) -> Event {
        self.event("schedule", "maintainer", json!({ "schedule": "0 6 * * *" }))
    }

    /// Puts the pull request in the merge queue, and returns the `merge_group` event.
    pub fn merge_group_event(&self, number: u64) -> Event {
        self.world(|world| {
            let (store, pull) = (world.store(), &world.pulls[&number]);
            let base_sha = store.tip(&pull.base).expect("the base branch exists");
            let sha = store.test_merge(&base_sha, &pull.head_sha).expect("no conflict");
            let git_ref = format!("refs/heads/gh-readonly-queue/{}/pr-{number}-{base_sha}", pull.base);
            store.git(&["update-ref", &git_ref, &sha]);
            let group = json!({
                "head_sha": sha, "head_ref": git_ref,
                "base_sha": base_sha, "base_ref": format!("refs/heads/{}", pull.base),
            });
            let fields = json!({ "action": "checks_requested", "merge_group": group });
            Event { sha, git_ref, ..Event::new(world, "merge_group", "maintainer", fields) }
        })
    }
}
