//! Follows earlier findings to where their code is now, and picks those that may have been fixed.

use crate::change::anchor::Side;
use crate::change::{FileChange, LineKind};
use crate::context::Subject;
use crate::report::{Due, Finding, FindingStatus, Report};
use crate::text::regex;

/// `news` is the part of the change that the panel has not read.
pub fn follow(subject: &Subject, earlier: Report, news: &[FileChange]) -> Vec<Finding> {
    let was_changed = |path: &str| earlier.memory.as_ref().is_some_and(|memory| memory.files.contains_key(path));
    let follow_one = |before: &Finding| {
        let mut finding = Finding { withheld: false, ..relocate(subject, before, news) };
        let file = subject.change.file(&finding.path);
        let is_gone = file.map_or(was_changed(&finding.path), |file| file.new.is_none() && before.side == Side::Right);
        let lost_its_code = before.line.is_some() && finding.line.is_none();
        if finding.stands() && is_gone {
            (finding.status, finding.due) = (FindingStatus::Resolved, None);
            finding.reason = Some("Its code is no longer part of the change.".into());
        } else if finding.stands() && (lost_its_code || news.iter().any(|file| bears_on(file, &finding))) {
            finding.due = Some(Due::Recheck);
        }
        finding
    };
    earlier.findings.iter().map(follow_one).collect()
}

/// In its own file, under any new name, or else in a file that its code was moved to.
fn relocate(subject: &Subject, before: &Finding, news: &[FileChange]) -> Finding {
    let look_in = |path: &str| subject.anchor(Finding { path: path.to_owned(), ..before.clone() }, before.line);
    // Code that is now found only among the removed lines is gone.
    let is_found =
        |finding: &Finding| finding.line.is_some() && (finding.side == Side::Right || before.side == Side::Left);
    let mut at_home = look_in(&before.path);
    if is_found(&at_home) {
        return at_home;
    }
    let is_added_there = |moved: &Finding, file: &FileChange| {
        moved.line.is_some_and(|line| file.numbers(LineKind::Added).contains(&line))
    };
    let mut elsewhere =
        news.iter().filter(|_| before.line.is_some() && before.stands()).map(|file| (look_in(file.path()), file));
    elsewhere
        .find(|(moved, file)| is_found(moved) && is_added_there(moved, file))
        .map(|(moved, _)| moved)
        .unwrap_or_else(|| {
            at_home.set_anchor(None);
            at_home
        })
}

/// A fix is usually in the finding's file. One that is not still touches a name that the finding cites.
fn bears_on(new: &FileChange, finding: &Finding) -> bool {
    let mut cited =
        regex!("`([A-Za-z_][A-Za-z0-9_.]{3,})").captures_iter(&finding.body).map(|name| name.extract::<1>().1[0]);
    let is_touched = |name: &str| new.lines().any(|line| line.kind != LineKind::Context && line.text.contains(name));
    new.path() == finding.path || (finding.priority.is_serious() && cited.any(is_touched))
}
