//! Raises the same defects in the fewest turns that each reviewer's protocol allows: curiam's,
//! open-code-review's and PR-Agent's.

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use curiam_testkit::{Finding, Panel, Reply, Request, Value, json};
use parking_lot::Mutex;
use regex::Regex;

use crate::defects::Defect;

const FILES_PER_GROUP: usize = 10;

static LISTED_FILE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^\[([0-9]+)\] ").expect("a regex"));

pub struct Script {
    defects: Vec<Defect>,
    panel: Panel,
    delay: Duration,
    started: Instant,
    /// What open-code-review has been told, so that its second pass adds nothing.
    raised: Mutex<BTreeSet<&'static str>>,
    calls: Mutex<Vec<Value>>,
}

impl Script {
    pub fn new(defects: Vec<Defect>, delay: Duration) -> Self {
        let panel = defects.iter().fold(Panel::default(), |panel, it| {
            panel.raises("engineer", Finding::new(&it.path, it.line, &it.code, it.title))
        });
        Self { defects, panel, delay, started: Instant::now(), raised: Mutex::default(), calls: Mutex::default() }
    }

    /// Each call's prompt, and its start and end in seconds.
    pub fn calls(&self) -> Vec<Value> {
        self.calls.lock().clone()
    }

    pub fn reply(&self, request: &Request) -> Reply {
        let (start, prompt) = (self.started.elapsed(), request.text());
        let reply = if request.task.is_empty() {
            let as_pr_agent = self.for_pr_agent(&request.conversation.system);
            as_pr_agent.unwrap_or_else(|| self.for_open_code_review(request, &prompt))
        } else {
            self.panel.reply(request)
        };
        self.calls.lock().push(json!({
            "task": request.task, "seat": request.seat, "prompt": prompt,
            "start": start.as_secs_f64(), "end": (start + self.delay).as_secs_f64(),
        }));
        reply.after(self.delay)
    }

    /// Its system prompts name the fields that they want back.
    fn for_pr_agent(&self, system: &str) -> Option<Reply> {
        let each = |shape: fn(&Defect) -> Value| self.defects.iter().map(shape).collect::<Value>();
        let answer = if system.contains("key_issues_to_review") {
            json!({ "review": { "key_issues_to_review": each(|it| json!({
                "relevant_file": it.path, "issue_header": "Possible bug", "issue_content": it.title,
                "start_line": it.line, "end_line": it.line,
            })) } })
        } else if system.contains("suggestion_score") {
            json!({ "code_suggestions": each(|it| json!({
                "suggestion_summary": it.title, "relevant_file": it.path, "suggestion_score": 9,
                "relevant_lines_start": it.line, "relevant_lines_end": it.line, "why": it.title,
            })) })
        } else if system.contains("code_suggestions") {
            json!({ "code_suggestions": each(|it| json!({
                "relevant_file": it.path, "language": "text", "label": "possible issue",
                "existing_code": it.code, "improved_code": format!("{} # checked", it.code),
                "suggestion_content": it.title, "one_sentence_summary": it.title,
            })) })
        } else {
            return None;
        };
        Some(Reply::prose(&answer.to_string()))
    }

    fn for_open_code_review(&self, request: &Request, prompt: &str) -> Reply {
        if request.offers("approve_all_comments") {
            return Reply::call("approve_all_comments", json!({}));
        }
        if !request.offers("task_done") {
            // Grouping, or planning, which takes any text.
            return Reply::prose(&groups(prompt).to_string());
        }
        let due = self.defects.iter().filter(|it| {
            let is_shown = prompt.contains(&it.path) && prompt.contains(&format!("+{}", it.code));
            is_shown && self.raised.lock().insert(it.title)
        });
        let comments: Vec<_> = due
            .map(|it| {
                json!({
                    "path": it.path, "content": it.title, "existing_code": it.code,
                    "category": "bug", "severity": "high",
                })
            })
            .collect();
        let reply = if comments.is_empty() {
            Reply::default()
        } else {
            Reply::call("code_comment", json!({ "comments": comments }))
        };
        reply.and_call("task_done", json!({ "state": "DONE" }))
    }
}

fn groups(prompt: &str) -> Value {
    let listed = LISTED_FILE.captures_iter(prompt);
    let files: Vec<u64> = listed.filter_map(|line| line[1].parse().ok()).collect();
    let groups = files.chunks(FILES_PER_GROUP).enumerate();
    groups.map(|(number, files)| json!({ "label": format!("group {number}"), "files": files })).collect()
}
