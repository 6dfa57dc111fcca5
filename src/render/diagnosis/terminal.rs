//! A diagnosis as text. A failure starts with `path:line:`, which an editor can open.

use console::{Color, style};
use itertools::Itertools;

use super::{cause, excerpt, headline, job_names, tests};
use crate::render::plain::inert;
use crate::render::terminal::{line, section, wrapped};
use crate::render::wording;
use crate::report::board::WITH_EXCERPT;
use crate::report::diagnosis::{Diagnosis, Failure, fold, unfolded_count};

const MAX_LISTED: usize = 50;

pub fn render(diagnosis: &Diagnosis) -> String {
    let failures = fold(&diagnosis.failures);
    let (first, rest) = failures.split_at(failures.len().min(WITH_EXCERPT));
    let unlisted = unfolded_count(failures.iter().skip(MAX_LISTED));
    let mut rest = (rest.iter().take(MAX_LISTED - WITH_EXCERPT).map(|it| describe(it, None)))
        .chain((unlisted > 0).then(|| format!("and {unlisted} more; `--format json` lists all")));

    let mut blocks = first.iter().map(|failure| describe(failure, excerpt(failure))).collect_vec();
    blocks.push(rest.join("\n"));
    if let Some(explanation) = &diagnosis.explanation {
        blocks.push(section("Explanation", [wrapped(&explanation.text)]));
        blocks.push(section("Proposed fix", explanation.fix.lines().map(wrapped)));
    }
    blocks.push(section("Notes", diagnosis.notices.iter().map(|notice| wrapped(notice))));
    blocks.push(footer(diagnosis));
    blocks.into_iter().filter(|block| !block.is_empty()).join("\n\n")
}

fn describe(failure: &Failure, excerpt: Option<String>) -> String {
    let place = failure.place().or(failure.printed_place.clone()).map(|place| format!("{}: ", line(&place)));
    let (word, colour) = if failure.warning { ("warning", Color::Yellow) } else { ("error", Color::Red) };
    // A compiler's message starts with the word already, as in `error[E0308]: …`.
    let after_the_word = failure.message.strip_prefix(word).filter(|rest| rest.starts_with([':', '[', ' ']));
    let message = after_the_word.map_or_else(|| format!(": {}", failure.message), str::to_owned);
    let mut lines = vec![format!("{}{}{}", place.unwrap_or_default(), style(word).fg(colour).bold(), line(&message))];
    let facts = [
        ("Test", tests(failure, str::to_owned)),
        ("Job", job_names(failure, str::to_owned)),
        cause(failure.cause).map_or(("", None), |cause| (cause, failure.evidence.clone())),
    ];
    lines.extend(facts.into_iter().filter_map(|(name, fact)| Some(line(&format!("  {name}: {}", fact?)))));
    let quoted = excerpt.iter().flat_map(|excerpt| excerpt.lines());
    lines.extend(quoted.map(|quoted| style(inert(format!("  │ {quoted}").trim_end())).dim().to_string()));
    lines.join("\n")
}

fn footer(diagnosis: &Diagnosis) -> String {
    let runs = diagnosis.runs.iter().map(|run| format!("{} (run {}) on {}", run.workflow, run.id, run.head.short()));
    let facts = runs.chain(wording::cost(&diagnosis.usage)).join(" · ");
    format!("{}. {}", style(headline(diagnosis)).bold(), style(line(&facts)).dim())
}
