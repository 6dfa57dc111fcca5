//! Triage's labels. It knows its own by their exact names, and touches no other.

use serde::Serialize;

use super::{Risk, Size, Turn};

const STALE: &str = "curiam:stale";

#[derive(Debug, Default, Serialize)]
pub struct Relabelling {
    pub add: Vec<String>,
    pub remove: Vec<String>,
}

impl Relabelling {
    pub fn new(present: &[String], size: Size, risk: Risk, turn: Turn, stale: bool) -> Self {
        let mut wanted = vec![of_size(size), of_risk(risk), of_turn(turn)];
        wanted.extend(stale.then(|| STALE.to_owned()));
        Self {
            remove: present.iter().filter(|label| is_ours(label) && !holds(&wanted, label)).cloned().collect(),
            add: wanted.into_iter().filter(|label| !holds(present, label)).collect(),
        }
    }

    /// One request adds any number of labels, and one removes a single label.
    pub fn writes(&self) -> usize {
        usize::from(!self.add.is_empty()) + self.remove.len()
    }
}

/// How many of these changes, from the first on, can be made whole in `allowance` requests.
pub fn within_writes<'a>(changes: impl IntoIterator<Item = &'a Relabelling>, mut allowance: usize) -> usize {
    let fits = |change: &&Relabelling| allowance.checked_sub(change.writes()).map(|left| allowance = left).is_some();
    changes.into_iter().take_while(fits).count()
}

/// Whether these labels say that it is this turn.
pub fn show(labels: &[String], turn: Turn) -> bool {
    holds(labels, &of_turn(turn))
}

fn of_size(size: Size) -> String {
    format!("curiam:size/{size}")
}

fn of_risk(risk: Risk) -> String {
    format!("curiam:risk/{risk}")
}

fn of_turn(turn: Turn) -> String {
    format!("curiam:{turn}")
}

fn is_ours(label: &str) -> bool {
    let sizes = Size::ALL.iter().copied().map(of_size);
    let risks = Risk::ALL.iter().copied().map(of_risk);
    let turns = Turn::ALL.iter().copied().map(of_turn);
    sizes.chain(risks).chain(turns).chain([STALE.to_owned()]).any(|ours| ours.eq_ignore_ascii_case(label))
}

/// GitHub tells no two labels apart by letter case.
fn holds(labels: &[String], name: &str) -> bool {
    labels.iter().any(|label| label.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pull_request_is_left_half_relabelled_when_the_writes_run_out() {
        let from = |present: &[String]| Relabelling::new(present, Size::Tiny, Risk::Low, Turn::NeedsReview, false);
        let changes = [from(&[]), from(&[STALE.into(), of_size(Size::Huge)]), from(&[])];
        let affordable = [0, 1, 3, 4, 5, 400].map(|allowance| within_writes(&changes, allowance));
        assert_eq!(affordable, [0, 1, 1, 2, 3, 3]);
    }
}
