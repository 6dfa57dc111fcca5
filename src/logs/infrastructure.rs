//! Recognises the lines that blame the machine or the network, and not the code.

use serde::Serialize;

use crate::text::clip;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outage {
    Disk,
    Memory,
    Network,
    RunnerLost,
    RateLimit,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Infrastructure {
    pub kind: Outage,
    /// The line of the log that shows it.
    pub evidence: String,
}

impl Infrastructure {
    /// What one line of a log, or one of the runner's annotations, shows.
    pub fn recognize(line: &str) -> Option<Self> {
        let lower = line.to_ascii_lowercase();
        let kind = outage(&lower)?;
        // Quoted source, an expectation, a passing test, or an attempt that was not the last.
        let is_harmless = regex!(
            r#"(?x)\b(?:assert|expect|mock|retrying|will\ retry|warn(?:ing)?\b)
            | ^[\s>]*(?:\d+\s*\||[✓✔√●\#]\ |(?:raise|throw|def|it|test|echo)\b)"#
        );
        let is_own_server =
            kind == Outage::Network && regex!(r"localhost|127\.0\.0\.1|0\.0\.0\.0|::1\b|testserver").is_match(&lower);
        (!is_harmless.is_match(&lower) && !is_own_server)
            .then(|| Self { kind, evidence: clip(line.trim(), 500).into_owned() })
    }

    /// As [`Self::recognize`], for a line of a test's report. Only an error that was raised counts,
    /// not the source around it, and a test's own servers reset connections all the time.
    pub(super) fn raised_in_test(line: &str) -> Option<Self> {
        let is_raised = regex!(r"(?:Error|Exception|ERROR|error|fatal)(?: \[\w+\])?: |dial tcp");
        let is_reset = regex!("(?i-u:connection reset|econnreset)");
        (is_raised.is_match(line) && !is_reset.is_match(line)).then(|| Self::recognize(line))?
    }
}

fn outage(line: &str) -> Option<Outage> {
    let patterns = [
        (Outage::Disk, regex!(r"no space left on device|not enough space on the disk|disk quota exceeded")),
        (
            Outage::Memory,
            regex!(
                r"(?x)out\ of\ memory | outofmemoryerror | cannot\ allocate\ memory | oomkilled
                | \bmemoryerror\b | exit\ (?:code|status):?\ 137\b | signal:\ (?:9|killed)\b
                | killed\ signal\ terminated | (?:^|\d\ )killed(?:$|\ \ ) | memory\ exhausted"
            ),
        ),
        (Outage::RunnerLost, regex!(r"runner has received a shutdown signal|lost communication with the server")),
        (
            Outage::RateLimit,
            regex!(
                r"(?x)rate\ limit\ exceeded | toomanyrequests: | 429:?\ (?:client\ error:\ |-\ )?too\ many
                | (?:secondary|pull)\ rate\ limit | returned\ error:\ 429"
            ),
        ),
        (
            Outage::Network,
            regex!(
                r"(?x)could\ ?n[o']t\ resolve\ (?:host|proxy) | temporary\ failure\ (?:in\ name|resolving)
                | \b(?:eai_again|etimedout|econnreset|esockettimedout|enetunreach)\b
                | getaddrinfo\ enotfound | unknownhostexception | network\ is\ unreachable
                | connection\ (?:reset\ by\ peer|timed\ out) | \bconnect\ timed\ out | tls\ handshake\ timeout
                | dial\ tcp.*(?:i/o\ timeout|no\ such\ host) | host=.*read\ timed\ out
                | \b50[234]\b.{0,20}(?:bad\ gateway|service\ (?:temporarily\ )?unavailable|gateway\ time)
                | (?:returned\ error|status\ code|http\ response|too\ many):?\ 50[0234]\b | \(http\ 50[0234]\)
                | remote\ end\ hung\ up\ unexpectedly | failed\ to\ connect\ to\ \S+\ port
                | could\ not\ transfer\ artifact.*(?:connection\ reset|timed\ out|\b50[0234]\b) | >\ read\ timed\ out"
            ),
        ),
    ];
    let (kind, _) = patterns.iter().find(|(_, pattern)| pattern.is_match(line))?;
    Some(*kind)
}
