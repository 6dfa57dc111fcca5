//! Whether a run that nobody asked for by name should review its pull request.

use anyhow::Result;

use crate::change::Sha;
use crate::github::{GitHub, PullRequest};
use crate::jobs::Setup;
use crate::report::State;
use crate::settings::Settings;

pub const REVIEW_LABEL: &str = "ai-review";

#[derive(Debug, Clone)]
pub enum Trigger {
    /// By someone whose access is not in question: a command line, a dispatch, or a checked comment.
    Asked,
    /// By the review label, which people without write access can also set.
    Labelled { by: String },
    /// By a push or a like event, when this was the head.
    Automatic { head: Sha },
}

impl Trigger {
    pub fn is_automatic(&self) -> bool {
        matches!(self, Self::Automatic { .. })
    }
}

fn has_review_label(pull: &PullRequest) -> bool {
    pull.label_names().iter().any(|label| label.eq_ignore_ascii_case(REVIEW_LABEL))
}

/// A reason to skip that shows before anything is fetched.
pub async fn objection(
    setup: &Setup,
    github: &GitHub,
    pull: &PullRequest,
    trigger: &Trigger,
    state: &State,
) -> Result<Option<String>> {
    Ok(match trigger {
        Trigger::Asked => None,
        _ if !pull.is_open() => Some("the pull request is closed".into()),
        Trigger::Labelled { by } if !github.can_write(by).await? => {
            Some(format!("`{by}` set the label without write access"))
        }
        Trigger::Automatic { head } if *head != pull.head.sha => Some(superseded(&pull.head.sha)),
        Trigger::Automatic { .. } if state.paused_by.is_some() => {
            Some("automatic reviews are paused. `/curiam resume` starts them again".into())
        }
        Trigger::Automatic { .. } if pull.draft && !has_review_label(pull) => {
            Some(format!("it is a draft. Mark it ready, or add the `{REVIEW_LABEL}` label"))
        }
        _ if setup.models.lacks_key() && pull.is_from_fork() => Some(
            "GitHub gives a fork's run no secrets, so there is no model key. A maintainer can comment \
             `/curiam review`, or add the workflow for forks with `curiam init --workflows forks`"
                .into(),
        ),
        _ => None,
    })
}

/// A reason to skip that depends on the settings.
pub async fn objection_by_settings(
    setup: &Setup,
    github: &GitHub,
    pull: &PullRequest,
    trigger: &Trigger,
    settings: &Settings,
) -> Result<Option<String>> {
    if matches!(trigger, Trigger::Asked) || skip_rule(pull, trigger, settings).is_some() {
        return Ok(None);
    }
    if setup.models.lacks_key() && pull.author() == "dependabot[bot]" {
        let remedy = "Add the key under Dependabot secrets too, or list the author under `[skip]`";
        return Ok(Some(format!("Dependabot's runs get no Actions secrets, so there is no model key. {remedy}")));
    }
    let would_spend = setup.models.choice != crate::model::Choice::None;
    let needs_consent = would_spend && pull.is_from_fork() && !settings.review_forks && !has_review_label(pull);
    if trigger.is_automatic() && needs_consent && !github.can_write(pull.author()).await? {
        let remedy =
            format!("A maintainer can comment `/curiam review`, add the `{REVIEW_LABEL}` label, or set `review_forks`");
        return Ok(Some(format!("it comes from the fork of someone without write access. {remedy}")));
    }
    Ok(None)
}

/// The `[skip]` rule that applies. Someone who asks for a review gets one all the same.
pub fn skip_rule(pull: &PullRequest, trigger: &Trigger, settings: &Settings) -> Option<String> {
    settings.skip.reason(pull.author(), &pull.label_names(), &pull.base.name).filter(|_| trigger.is_automatic())
}

pub fn superseded(new_head: &Sha) -> String {
    format!("superseded, as the head has moved on to {}", new_head.short())
}
