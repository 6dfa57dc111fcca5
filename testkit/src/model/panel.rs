//! The usual scripts: some seats raise findings, the others vote, the lead sums up.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Reply, Request};
use crate::merged;

/// A finding as `submit_findings` takes it.
#[derive(Clone, Debug, Serialize)]
pub struct Finding(Value);

impl Finding {
    /// A P1 correctness bug with confidence 0.9, which quotes `code`.
    pub fn new(path: &str, line: u64, code: &str, title: &str) -> Self {
        Self(json!({
            "kind": "bug", "priority": "P1", "category": "correctness", "confidence": 0.9,
            "path": path, "line": line, "original_code": code, "title": title, "body": format!("{title}."),
        }))
    }

    /// Sets any field, such as `kind`, `category` or `confidence`.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0[field] = value.into();
        self
    }

    pub fn priority(self, priority: &str) -> Self {
        self.with("priority", priority)
    }

    pub fn body(self, body: &str) -> Self {
        self.with("body", body)
    }

    pub fn suggests(self, code: &str) -> Self {
        self.with("suggested_code", code)
    }
}

/// A vote as `submit_votes` takes it, without the finding's id.
#[derive(Clone, Debug)]
pub struct Vote(Value);

impl Vote {
    pub fn confirm() -> Self {
        Self(json!({ "vote": "confirm", "reason": "I traced it, and it holds." }))
    }

    pub fn unsure() -> Self {
        Self(json!({ "vote": "unsure", "reason": "I could not tell." }))
    }

    /// A refutation that quotes code.
    pub fn refute(path: &str, quote: &str) -> Self {
        let evidence = json!({ "path": path, "quote": quote });
        Self(json!({ "vote": "refute", "reason": "This code rules it out.", "evidence": evidence }))
    }

    /// Sets any field, such as `reason` or `same_as`.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.0[field] = value.into();
        self
    }
}

impl Reply {
    pub fn findings(findings: &[Finding]) -> Self {
        Self::call("submit_findings", json!({ "findings": findings }))
    }

    /// Votes on every finding that the request lists; `decide` gets its title.
    pub fn votes(request: &Request, decide: impl Fn(&str) -> Vote) -> Self {
        let listed = request.listed_findings().into_iter();
        let votes = listed.map(|(id, title)| merged(json!({ "id": id }), decide(&title).0));
        Self::call("submit_votes", json!({ "votes": votes.collect::<Value>() }))
    }

    pub fn walkthrough(summary: &str) -> Self {
        Self::call("submit_walkthrough", json!({ "summary": summary }))
    }
}

/// Ends every task in its first turn. By default it finds nothing and confirms everything.
#[derive(Clone, Debug, Default)]
pub struct Panel {
    findings: Vec<(String, Finding)>,
    votes: Vec<(String, String, Vote)>,
}

impl Panel {
    pub const WALKTHROUGH: &str = "A scripted walkthrough of the change.";

    pub fn raises(mut self, seat: &str, finding: Finding) -> Self {
        self.findings.push((seat.to_owned(), finding));
        self
    }

    /// How a seat, or `*` for all, votes on findings whose title holds the text. The first match wins.
    pub fn votes(mut self, seat: &str, title: &str, vote: Vote) -> Self {
        self.votes.push((seat.to_owned(), title.to_owned(), vote));
        self
    }

    pub fn reply(&self, request: &Request) -> Reply {
        let arguments = match request.task.as_str() {
            "findings" => {
                let raised = self.findings.iter().filter(|(seat, _)| *seat == request.seat);
                return Reply::findings(&raised.map(|(_, it)| it.clone()).collect::<Vec<_>>());
            }
            "votes" => return Reply::votes(request, |title| self.vote(&request.seat, title)),
            "walkthrough" => return Reply::walkthrough(Self::WALKTHROUGH),
            "diagnosis" => {
                json!({ "explanation": "A scripted explanation.", "fix": "A scripted fix." })
            }
            "reply" => json!({ "body": "A scripted reply." }),
            "description" => json!({ "title": "Use a scripted title", "body": "A scripted body." }),
            "edits" => json!({ "summary": "No change is needed.", "edits": [] }),
            other => return Reply::status(400, &format!("X-Curiam-Task {other:?} names no task")),
        };
        Reply::call(&format!("submit_{}", request.task), arguments)
    }

    fn vote(&self, voter: &str, title: &str) -> Vote {
        let mut rules = self.votes.iter();
        let rule = rules.find(|(seat, text, _)| (seat == "*" || seat == voter) && title.contains(text));
        rule.map_or_else(Vote::confirm, |(_, _, vote)| vote.clone())
    }
}
