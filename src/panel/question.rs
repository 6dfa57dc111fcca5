//! Answers a maintainer: a question about the change, or an objection to a finding.

use itertools::Itertools;
use pulldown_cmark::{Event, Parser, Tag};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tasks::Task;
use super::{Background, Bench, Failure, Opening, Seat, brief, first_shard};
use crate::change::FileChange;
use crate::context::{Subject, cohorts};
use crate::report::{Evidence, Finding};
use crate::{templates, text};

const MAX_REMARKS: usize = 20;
const MAX_REMARK_BYTES: usize = 4_000;

pub struct Remark {
    pub author: String,
    pub text: String,
}

pub struct Question {
    /// The standing finding that the thread is about. Nothing else can be withdrawn.
    pub finding: Option<Finding>,
    /// The file that the thread is on.
    pub path: Option<String>,
    /// The last one is to be answered.
    pub remarks: Vec<Remark>,
}

pub struct Answer {
    pub body: String,
    pub withdraws: bool,
    /// Code, found at the head, that shows the finding to be wrong.
    pub evidence: Option<Evidence>,
}

/// Ends your answer.
#[derive(Deserialize, JsonSchema)]
struct Reply {
    body: String,
    /// True when the finding under discussion was wrong.
    withdraw: Option<bool>,
    /// With `withdraw`: the code that shows it to be wrong.
    evidence: Option<Evidence>,
}

impl Task for Reply {
    const NAME: &'static str = "reply";
    const ACTIVITY: &'static str = "answering";
}

impl Question {
    pub async fn put_to(&self, seat: &Seat, bench: &Bench, background: &Background) -> Result<Answer, Failure> {
        let opening = self.opening(seat, &bench.subject, background);
        let remarks = self
            .remarks
            .iter()
            .tail(MAX_REMARKS)
            .map(|it| json!({ "author": it.author, "text": text::clip(&it.text, MAX_REMARK_BYTES) }));
        let task = templates::render(
            "prompts/reply.md",
            json!({ "finding": self.finding, "path": self.path, "remarks": remarks.collect_vec() }),
        );
        let mut conversation = bench.converse(seat, &opening, task).await;
        let answer = self.check(conversation.submission().await?, bench).await;
        if !answer.withdraws || answer.evidence.is_some() {
            return Ok(answer);
        }
        conversation.send_back(templates::render("prompts/corrections.md", json!({ "case": "no_evidence" })));
        Ok(match conversation.submission().await {
            Ok(again) => self.check(again, bench).await,
            Err(_) => answer,
        })
    }

    /// As much of the diff as fits, beginning with the cohort that the thread is in.
    fn opening(&self, seat: &Seat, subject: &Subject, background: &Background) -> Opening {
        let mut groups = cohorts::group(subject.change.to_review());
        let is_elsewhere = |file: &&FileChange| Some(file.path()) != self.path.as_deref();
        groups.iter_mut().for_each(|cohort| cohort.sort_by_key(is_elsewhere));
        groups.sort_by_key(|cohort| is_elsewhere(&cohort[0]));
        let shard = first_shard(&groups, seat.model.spec.context);
        let (rules, material) = brief::texts(&shard, subject, background, seat.model.spec.context);
        Opening::new([Reply::tool()], rules, material)
    }

    async fn check(&self, reply: Reply, bench: &Bench) -> Answer {
        let body = bench.tidy(&reply.body, 4_000);
        let Some(finding) = self.finding.as_ref().filter(|_| reply.withdraw == Some(true)) else {
            return Answer { body, withdraws: false, evidence: None };
        };
        let in_body =
            quoted_code(&body, finding).into_iter().map(|quote| Evidence { path: finding.path.clone(), quote });
        let offered = reply.evidence.into_iter().chain(in_body).collect_vec();
        let evidence =
            bench.subject.run(|subject| offered.into_iter().find_map(|evidence| subject.verify(evidence))).await;
        Answer { body, withdraws: true, evidence }
    }
}

/// The code in a reply's text that is more than a name, or than a passing mention of the accused lines.
fn quoted_code(body: &str, finding: &Finding) -> Vec<String> {
    let quotes = Parser::new(body).tuple_windows().filter_map(|pair| match pair {
        (Event::Start(Tag::CodeBlock(_)), Event::Text(code)) => Some(code.trim().to_owned()),
        (_, Event::Code(code)) if !finding.original_code.contains(code.trim()) => Some(code.trim().to_owned()),
        _ => None,
    });
    quotes.filter(|code| code.contains(char::is_whitespace) || (code.contains('(') && !code.ends_with("()"))).collect()
}
