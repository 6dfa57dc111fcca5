//! Reviews the pull requests that no review has reached, all within one `max-cost`.

use anyhow::{Result, bail};
use itertools::Itertools;

use crate::consensus::signals::Exit;
use crate::error::bad_input;
use crate::github::{GitHub, PullRequest};
use crate::jobs::posting::stored_state;
use crate::jobs::review::admission;
use crate::jobs::shutdown::unless_cancelled;
use crate::jobs::{Review, Setup, Target, Trigger};
use crate::model;
use crate::report::Usage;
use crate::settings::Settings;
use crate::triage::OpenPull;

/// A review takes some twenty requests, of the thousand that a workflow's token has in an hour.
const MAX_REVIEWS: usize = 20;
/// Turning one away takes up to two.
const MAX_CONSIDERED: usize = 100;
/// A review that runs out of money leaves an error on its pull request, so none starts on a remnant.
const HEADROOM: f64 = 2.0;

#[derive(Default)]
pub struct Reviews {
    count: usize,
    pub usage: Usage,
    dearest_usd: f64,
}

impl Reviews {
    pub fn any(&self) -> bool {
        self.count > 0
    }

    /// Stops at the first failure, which would most likely be the next review's too.
    pub async fn run(&mut self, setup: &Setup, github: &GitHub, settings: &Settings, pulls: &[OpenPull]) -> Result<()> {
        if setup.models.lacks_key() {
            return Err(bad_input!("`review_unreviewed` needs a model. {}", model::HOW_TO_CHOOSE));
        }
        for pull in unless_cancelled(unreviewed(github, pulls)).await? {
            let left = setup.max_cost - self.usage.cost_usd;
            if self.count == MAX_REVIEWS || self.dearest_usd * HEADROOM > left {
                setup
                    .output
                    .tell("Further reviews wait for the next run, to keep within `max-cost` and GitHub's limits.");
                break;
            }
            let (number, trigger) = (pull.number, Trigger::Automatic { head: pull.head.sha.clone() });
            if !unless_cancelled(is_admitted(setup, github, &pull, &trigger, settings)).await? {
                continue;
            }
            let review =
                Review { max_cost: Some(left), quiet: true, ..Review::of(Target::PullRequest { number, trigger }) };
            let (exit, usage) = review.run_for_cost(setup).await?;
            self.count += 1;
            self.usage += usage;
            self.dearest_usd = self.dearest_usd.max(usage.cost_usd);
            if matches!(exit, Exit::Incomplete | Exit::BadInput) {
                bail!("the review of {} was not done in full, so no other was started", github.pull_url(number));
            }
            let price = if usage.price_assumed { String::new() } else { format!(" for ${:.2}", usage.cost_usd) };
            setup.output.tell(&format!("Reviewed {}{price}.", github.pull_url(number)));
        }
        Ok(())
    }
}

/// The oldest first. Drafts and forks go last, so that those which are always turned away hold up no others.
async fn unreviewed(github: &GitHub, pulls: &[OpenPull]) -> Result<Vec<PullRequest>> {
    let lacks_verdict = |pull: &PullRequest| {
        pulls.iter().any(|it| it.number == pull.number && it.head == pull.head.sha && it.verdict.is_none())
    };
    let waiting = github.open_pull_requests().await?.into_iter().filter(lacks_verdict);
    Ok(waiting.sorted_by_key(|pull| (pull.draft, pull.is_from_fork(), pull.number)).take(MAX_CONSIDERED).collect())
}

/// The review asks the same, but only after it has fetched the code.
async fn is_admitted(
    setup: &Setup,
    github: &GitHub,
    pull: &PullRequest,
    trigger: &Trigger,
    settings: &Settings,
) -> Result<bool> {
    if admission::objection_by_settings(setup, github, pull, trigger, settings).await?.is_some() {
        return Ok(false);
    }
    let state = stored_state(github, pull.number).await?;
    Ok(admission::objection(setup, github, pull, trigger, &state).await?.is_none())
}
