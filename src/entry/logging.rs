//! Messages on stderr. Each is redacted and defused on its way out, whoever logged it.

use std::fmt;

use console::style;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use super::environment::Environment;
use crate::redact::Redactor;
use crate::render::plain;

pub fn start(environment: &Environment, redactor: Redactor) {
    let asked = environment.get("CURIAM_LOG").and_then(|level| level.parse().ok());
    let level = asked.unwrap_or(if environment.get("RUNNER_DEBUG").is_some() { Level::DEBUG } else { Level::INFO });
    // The libraries' own events can hold whole requests.
    let only_ours = Targets::new().with_target("curiam", level);
    let messages = tracing_subscriber::fmt::layer().event_format(Message { redactor }).with_writer(std::io::stderr);
    tracing_subscriber::registry().with(messages).with(only_ours).init();
}

struct Message {
    redactor: Redactor,
}

impl<S, N> FormatEvent<S, N> for Message
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, context: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let mut message = String::new();
        context.format_fields(Writer::new(&mut message), event)?;
        let label = match *event.metadata().level() {
            Level::ERROR => style("error: ").red().bold(),
            Level::WARN => style("warning: ").yellow().bold(),
            Level::INFO => style(""),
            _ => style("debug: ").dim(),
        };
        writeln!(writer, "{}{}", label.for_stderr(), plain::inert(&self.redactor.redact(&message)))
    }
}
