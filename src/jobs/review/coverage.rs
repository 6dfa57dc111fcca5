//! Accounts for every changed file: reviewed, set aside or missed.

use itertools::Itertools;

use super::rounds::Proceedings;
use crate::change::{Change, FileChange, Treatment};
use crate::panel::{Failure, Reading};
use crate::report::{Coverage, LeftOut};
use crate::text;

/// A file counts as reviewed when every seat that applies to it has read all of it.
pub fn of_proceedings(change: &Change, proceedings: &Proceedings) -> Coverage {
    let readings = &proceedings.readings;
    let read_earlier = |file: &FileChange| !proceedings.due.contains(file.path());
    let by_path = readings
        .iter()
        .flat_map(|reading| reading.paths.iter().map(move |path| (path.as_str(), reading)))
        .into_group_map();
    let mut coverage = account(change, |file| {
        if read_earlier(file) {
            return Treatment::Review;
        }
        let Some(due) = by_path.get(file.path()) else {
            return Treatment::Miss("no seat on the panel covers this path".into());
        };
        let failures =
            due.iter().filter_map(|reading| Some((&reading.seat, reading.result.as_ref().err()?))).collect_vec();
        let seats = text::and_list(&failures.iter().map(|(seat, _)| seat).unique().collect_vec());
        match failures.first() {
            None => Treatment::Review,
            Some((_, Failure::Budget(..))) => {
                Treatment::Miss(format!("the budget ran out before {seats} could read it"))
            }
            Some(_) => Treatment::Miss(format!("{seats} did not finish reading it")),
        }
    });
    let share_read =
        |due: &Vec<&Reading>| due.iter().filter(|reading| reading.result.is_ok()).count() as f64 / due.len() as f64;
    let files = (coverage.reviewed.len() + coverage.missed.len()).max(1);
    coverage.share = (change.to_review().filter(|file| read_earlier(file)).count() as f64
        + by_path.values().map(share_read).sum::<f64>())
        / files as f64;
    coverage
}

/// For a change that no model is meant to read.
pub fn excused(change: &Change) -> Coverage {
    let mut coverage = account(change, |_| Treatment::Ignore("not reviewed by a model".into()));
    coverage.ignored.append(&mut coverage.missed);
    coverage
}

pub fn unread(change: &Change, reason: &str) -> Coverage {
    account(change, |_| Treatment::Miss(reason.into()))
}

/// `fate` tells what became of a file that was there to be reviewed.
fn account(change: &Change, fate: impl Fn(&FileChange) -> Treatment) -> Coverage {
    let mut coverage = Coverage::default();
    for file in &change.files {
        let path = file.path().to_owned();
        match if file.treatment == Treatment::Review { fate(file) } else { file.treatment.clone() } {
            Treatment::Review => coverage.reviewed.push(path),
            Treatment::Ignore(reason) => coverage.ignored.push(LeftOut { path, reason }),
            Treatment::Miss(reason) => coverage.missed.push(LeftOut { path, reason }),
        }
    }
    coverage
}
