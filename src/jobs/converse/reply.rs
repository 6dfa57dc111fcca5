//! Has the lead answer a question, or an objection to a finding.

use anyhow::Result;

use super::Exchange;
use crate::jobs::pin;
use crate::jobs::setup::first_look;
use crate::local::Progress;
use crate::panel::{Bench, Budget, Question, Remark};
use crate::render::markdown;
use crate::report::marker::Marker;
use crate::settings::LEAD;

impl Exchange<'_> {
    /// `asked` is the text of `/curiam ask`. Without it, the thread's latest comment is the question.
    pub(super) async fn reply(&self, asked: Option<&str>) -> Result<String> {
        let Self { setup, github, comment, .. } = *self;
        let pull = first_look(github, comment.number).await?;
        let (pinned, _) = pin::pull_request(setup, github, &pull).await?;
        let lead = setup.seat(LEAD, &pinned.settings)?;
        let subject = pinned.subject(setup).await?;
        let background = pinned.background(&subject).await?;
        let bench = Bench::new(subject, &pinned.settings, Budget::new(setup.max_cost).into(), Progress::on_terminal());

        let question = Question {
            finding: self.finding.clone().filter(|finding| finding.stands()),
            path: self.thread.first().map(|opening| opening.path.clone()),
            remarks: self.remarks(asked),
        };
        let answer = question.put_to(&lead, &bench, &background).await?;
        let text = markdown::block(&answer.body);
        Ok(match (answer.withdraws, answer.evidence) {
            (false, _) => text,
            (true, None) => format!(
                "{text}\n\nThe finding stands for now, because no code was quoted against it. `/curiam dismiss` settles it."
            ),
            (true, Some(evidence)) => {
                let reason = format!("Withdrawn at the objection of {}. See `{}`.", comment.author, evidence.path);
                let (finding, outcome) = self.settle(None, reason).await?;
                format!("{text}\n\n{} is withdrawn. {outcome}", finding.id)
            }
        })
    }

    /// The thread up to the comment that we answer, without our markers.
    fn remarks(&self, asked: Option<&str>) -> Vec<Remark> {
        let before = self.thread.iter().filter(|earlier| earlier.id <= self.comment.comment_id);
        let said = before
            .map(|earlier| (earlier.user.as_ref().map_or("ghost", |user| &user.login), Marker::strip(&earlier.body)));
        let asked = asked.filter(|_| self.thread.is_empty()).map(|question| (self.comment.author.as_str(), question));
        said.chain(asked)
            .map(|(author, text)| Remark {
                author: author.to_owned(),
                text: self.setup.redactor.redact(text).into_owned(),
            })
            .collect()
    }
}
