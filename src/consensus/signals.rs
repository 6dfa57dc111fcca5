//! What a result means to GitHub and to the shell: the review's event, the check run's conclusion,
//! the commit status and the exit code.

use crate::keyword::keywords;
use crate::report::{Report, Status, Verdict};

keywords! {
    /// The mildest verdict that fails the run. `never` is a trial mode that blocks no one.
    #[derive(Default)]
    pub enum FailOn {
        #[default]
        Block = "block",
        Hold = "hold",
        Never = "never",
    }
}

keywords! {
    pub enum ReviewEvent { Comment = "comment", Approve = "approve", RequestChanges = "request-changes" }
}

keywords! {
    pub enum Conclusion {
        Success = "success",
        Neutral = "neutral",
        ActionRequired = "action_required",
        Failure = "failure",
        Cancelled = "cancelled",
    }
}

keywords! {
    pub enum CommitState { Pending = "pending", Success = "success", Failure = "failure", Error = "error" }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    VerdictFailed = 1,
    BadInput = 2,
    Incomplete = 3,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Signals {
    pub event: ReviewEvent,
    pub conclusion: Conclusion,
    pub state: CommitState,
    pub exit: Exit,
}

impl Signals {
    pub fn of(report: &Report, fail_on: FailOn) -> Self {
        use {CommitState as State, Conclusion as Check, ReviewEvent::*};
        let (event, conclusion, state, exit) = match (report.status, report.verdict) {
            (Status::Skipped, _) => (Comment, Check::Cancelled, State::Error, Exit::Done),
            _ if report.overridden.is_some() => (Comment, Check::Neutral, State::Success, Exit::Done),
            (Status::Failed, _) | (_, None) => (Comment, Check::Failure, State::Error, Exit::Incomplete),
            (_, Some(Verdict::Block)) => (RequestChanges, Check::Failure, State::Failure, Exit::VerdictFailed),
            (_, Some(Verdict::Hold)) if fail_on == FailOn::Hold => {
                (Comment, Check::Failure, State::Failure, Exit::VerdictFailed)
            }
            (Status::Partial, _) => (Comment, Check::ActionRequired, State::Error, Exit::Incomplete),
            (Status::Complete, Some(Verdict::Hold)) => (Comment, Check::Neutral, State::Success, Exit::Done),
            (Status::Complete, Some(Verdict::Ship)) => {
                // An author with write access could otherwise approve their own change by dismissing its findings.
                let is_the_panels_word =
                    report.not_reviewed.is_none() && report.findings.iter().all(|finding| finding.settled_by.is_none());
                let approves = report.presentation.approve_on_ship && is_the_panels_word;
                (if approves { Approve } else { Comment }, Check::Success, State::Success, Exit::Done)
            }
        };
        let signals = Self { event, conclusion, state, exit };
        if report.status == Status::Skipped { signals } else { signals.softened(fail_on) }
    }

    /// For a result that did not reach the pull request in full, which must not pass for that reason.
    pub fn undelivered(self, fail_on: FailOn) -> Self {
        match self.exit {
            Exit::VerdictFailed => self,
            _ => Self { conclusion: Conclusion::Failure, state: CommitState::Error, exit: Exit::Incomplete, ..self }
                .softened(fail_on),
        }
    }

    fn softened(self, fail_on: FailOn) -> Self {
        if fail_on != FailOn::Never {
            return self;
        }
        let conclusion = self.conclusion.min(Conclusion::Neutral);
        Self { event: ReviewEvent::Comment, conclusion, state: CommitState::Success, exit: Exit::Done }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(status: Status, verdict: Option<Verdict>, fail_on: FailOn) -> String {
        let report = Report { status, verdict, ..Report::new("a".repeat(40).parse().unwrap()) };
        let Signals { event, conclusion, state, exit } = Signals::of(&report, fail_on);
        format!("{event} {conclusion} {state} {}", exit as u8)
    }

    #[test]
    fn signals_follow_the_table() {
        use Status::*;
        let (ship, hold, block) = (Some(Verdict::Ship), Some(Verdict::Hold), Some(Verdict::Block));
        assert_eq!(row(Complete, block, FailOn::Block), "request-changes failure failure 1");
        assert_eq!(row(Partial, block, FailOn::Block), "request-changes failure failure 1");
        assert_eq!(row(Partial, hold, FailOn::Block), "comment action_required error 3");
        assert_eq!(row(Complete, hold, FailOn::Block), "comment neutral success 0");
        assert_eq!(row(Complete, ship, FailOn::Block), "comment success success 0");
        assert_eq!(row(Failed, None, FailOn::Block), "comment failure error 3");
        assert_eq!(row(Complete, hold, FailOn::Hold), "comment failure failure 1");
        assert_eq!(row(Complete, block, FailOn::Never), "comment neutral success 0");
        assert_eq!(row(Failed, None, FailOn::Never), "comment neutral success 0");
        assert_eq!(row(Skipped, None, FailOn::Never), "comment cancelled error 0");
    }
}
