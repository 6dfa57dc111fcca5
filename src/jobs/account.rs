//! What the automatic runs on a pull request have cost, and what the next one may.

use super::posting;
use crate::github::{GitHub, Result};
use crate::panel::Budget;
use crate::report::State;
use crate::report::board::Board;
use crate::report::marker::{Marker, MarkerKind};
use crate::settings::Settings;

/// Reviews and diagnoses each record their cost in their own comment, so that neither overwrites the other.
#[derive(Default)]
pub struct Account {
    pub state: State,
    diagnoses_usd: f64,
}

impl Account {
    pub async fn read(github: &GitHub, number: u64) -> Result<Self> {
        let comments = github.comments(number).await?;
        let summaries = github.ours_among(comments.clone(), MarkerKind::Summary).await?;
        let diagnoses = github.ours_among(comments, MarkerKind::Diagnosis).await?;
        let boards = diagnoses.iter().filter_map(|comment| Marker::parse(&comment.body)?.unpack::<Board>());
        Ok(Self {
            state: posting::state_in(&summaries, github, number),
            diagnoses_usd: boards.map(|board| board.spent_usd()).sum(),
        })
    }

    /// For an automatic run. `remedy` is for when `max_cost_per_pr` is the tighter limit.
    pub fn budget(&self, settings: &Settings, max_cost: f64, remedy: &'static str) -> Budget {
        let left = (settings.max_cost_per_pr - self.state.spent_usd - self.diagnoses_usd).max(0.0);
        if left < max_cost { Budget::new(left).with_remedy(remedy) } else { Budget::new(max_cost) }
    }
}
