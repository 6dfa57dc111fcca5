//! The short phrases that several outputs share. They are plain text, and hold none of a model's words.

use itertools::Itertools;

use crate::consensus::verdict;
use crate::report::{Finding, FindingStatus, GateResult, Report, Stance, Status, Usage, Verdict};
use crate::text::{and_list, count};

/// "Block", "Hold (partial review)".
pub fn result(report: &Report) -> String {
    let verdict = match (report.status, report.verdict) {
        (Status::Skipped, _) => return "Not reviewed".into(),
        (Status::Failed, _) | (_, None) => return "Review failed".into(),
        (_, Some(Verdict::Ship)) => "Ship",
        (_, Some(Verdict::Hold)) => "Hold",
        (_, Some(Verdict::Block)) => "Block",
    };
    match (report.status, &report.not_reviewed) {
        (Status::Partial, _) => format!("{verdict} (partial review)"),
        (_, Some(_)) => format!("{verdict} (not reviewed by a model)"),
        _ => verdict.into(),
    }
}

/// "Block: 1 P0, 2 P2".
pub fn headline(report: &Report) -> String {
    match &report.overridden {
        Some(overridden) => format!("Overridden by {} (was {})", overridden.by, result(report)),
        None => result_with_counts(report),
    }
}

fn result_with_counts(report: &Report) -> String {
    let counts =
        report.counts.iter().filter(|(_, count)| **count > 0).map(|(priority, count)| format!("{count} {priority}"));
    let gates = report.gates.iter().filter(|gate| gate.blocks()).map(|gate| format!("{} gate failed", gate.name));
    match gates.chain(counts).join(", ") {
        details if details.is_empty() || report.verdict.is_none() => result(report),
        details => format!("{}: {details}", result(report)),
    }
}

/// Why the result is what it is.
pub fn explanation(report: &Report) -> String {
    if report.status == Status::Skipped {
        return format!("Skipped: {}.", report.not_reviewed.as_deref().unwrap_or("no reason was recorded"));
    }
    if let Some(overridden) = &report.overridden {
        return format!("Reason: {}. The override ends with the next push.", overridden.reason.trim_end_matches('.'));
    }
    let gates = |test: fn(&GateResult) -> bool| {
        report.gates.iter().filter(|gate| test(gate)).map(|gate| gate.name.as_str()).collect_vec()
    };
    let ids =
        |test: fn(&Finding) -> bool| report.standing().filter(|it| test(it)).map(|it| it.id.to_string()).collect_vec();
    let few = |ids: Vec<String>| if ids.len() > 5 { count(ids.len(), "finding") } else { and_list(&ids) };
    let (failed, blocking, serious) =
        (gates(GateResult::blocks), ids(verdict::blocks), ids(|it| it.priority.is_serious()));

    let mut sentences = Vec::new();
    if !failed.is_empty() {
        sentences.push(format!(
            "The {} {} failed.",
            and_list(&failed),
            if failed.len() == 1 { "gate" } else { "gates" }
        ));
    }
    if !blocking.is_empty() {
        sentences.push(format!("Fix {} before merging.", few(blocking)));
    } else if !serious.is_empty() {
        sentences.push(format!("Look at {} before merging.", few(serious)));
    }
    sentences.extend(match (report.status, &report.not_reviewed) {
        (Status::Failed, _) => Some("This change has not been reviewed.".to_owned()),
        (Status::Partial, _) => Some("Part of this change went unchecked, so it cannot pass.".to_owned()),
        (_, Some(reason)) => Some(format!("Only the gates ran, because {reason}.")),
        _ if !sentences.is_empty() => None,
        _ if report.standing().count() == 0 => Some("The panel found nothing to fix.".to_owned()),
        _ => Some("Nothing here needs to hold up the merge.".to_owned()),
    });
    sentences.join(" ")
}

/// "raised by qa; confirmed by engineer and architect".
pub fn attribution(finding: &Finding) -> String {
    let seats = |stance: Stance| finding.votes_of(stance).map(|vote| vote.seat.clone()).collect_vec();
    let parts = [
        ("raised by", finding.raised_by.clone()),
        ("confirmed by", finding.confirmed_by.clone()),
        ("refuted by", seats(Stance::Refute)),
        ("left open by", if finding.status == FindingStatus::Open { seats(Stance::Unsure) } else { Vec::new() }),
    ];
    parts
        .iter()
        .filter(|(_, seats)| !seats.is_empty())
        .map(|(verb, seats)| format!("{verb} {}", and_list(seats)))
        .join("; ")
}

/// "$0.14 for 6 requests, 72% cached".
pub fn cost(usage: &Usage) -> Option<String> {
    let tokens = usage.input_tokens + usage.output_tokens;
    let amount = match usage.cost_usd {
        _ if usage.price_assumed => format!("{}k tokens (price unknown)", tokens.div_ceil(1_000)),
        dollars if dollars > 0.0 && dollars < 0.005 => "under $0.01".to_owned(),
        dollars => format!("${dollars:.2}"),
    };
    let cached = (usage.cached_tokens * 100).checked_div(usage.input_tokens).unwrap_or(0);
    (usage.requests > 0)
        .then(|| format!("{amount} for {}, {cached}% cached", count(usage.requests as usize, "request")))
}

/// "3 files reviewed, 1 set aside, 2 missed".
pub fn coverage(report: &Report) -> String {
    let coverage = &report.coverage;
    let rest = [(coverage.ignored.len(), "set aside"), (coverage.missed.len(), "missed")];
    let rest =
        rest.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!(", {number} {what}")).join("");
    format!("{} reviewed{rest}", count(coverage.reviewed.len() + coverage.unlisted_reviewed, "file"))
}

/// The facts at the foot of a review.
pub fn footnotes(report: &Report) -> Vec<String> {
    let commit = if report.uncommitted {
        format!("working tree on {}", report.head.short())
    } else {
        report.head.short().to_owned()
    };
    let models = report.panel.values().unique().collect_vec();
    let panel = (!models.is_empty()).then(|| format!("{} on {}", count(report.panel.len(), "seat"), and_list(&models)));
    let confidence = report.verdict.filter(|_| panel.is_some()).map(|_| format!("confidence {:.2}", report.confidence));
    [Some(commit), panel, confidence, cost(&report.usage)].into_iter().flatten().collect()
}
