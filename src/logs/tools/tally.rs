//! The lines with which tools sum up a whole run.
//!
//! A passing one shows that the errors printed before it did no harm.

use super::prelude::*;

pub struct Tally;

impl Tool for Tally {
    fn cues(&self) -> &'static [Cue] {
        &[
            Cue::Digit,
            Cue::Starts("=="),
            Cue::Starts("= "),
            Cue::Starts("Test"),
            Cue::Starts("Total tests"),
            Cue::Starts("test result: "),
            Cue::Starts("Summary ["),
            Cue::Starts("BUILD "),
            Cue::Starts("Build "),
            Cue::Starts("OK"),
            Cue::Starts("ok  "),
            Cue::Starts("FAILED ("),
            Cue::Starts("Found "),
            Cue::Starts("✖ "),
            Cue::Starts("# fail "),
            Cue::Starts("ℹ fail "),
            Cue::Starts("Passed!"),
            Cue::Starts("Failed!"),
            Cue::Starts("[  PASSED  ]"),
            Cue::Starts("All "),
            Cue::Starts("Success"),
            Cue::Starts("- hook id: "),
            Cue::Ends("..Failed"),
        ]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        let text = line.text();
        let failed = regex!(
            r"(?x)^(?:=+\ |Tests?(?:\ Suites|\ Files)?:?\ +|test\ result:\ FAILED\.\ |Summary\ \[.*run:\ )?
        (?:\d+\ [a-z]+(?:,|;|\ \|)\ )*[1-9]\d*\ (?:tests?\ )?(?:failed|failing|failures?|errors?|offenses?)\b
    | ^(?:Tests|Tests\ run|Total\ tests\ run):.*(?:Failures|Errors):\ [1-9]
    | ^(?:BUILD|Build)\ FAIL | ^FAILED\ \( | ^Failed!
    | ^Found\ [1-9]\d*\ error | ^✖\ \d+\ problem | ^[\#ℹ]\ fail\ [1-9] | \.\.Failed$
    | ^\d+\ (?:tests\ completed|files?\ inspected),\ [1-9] | ^\d+%\ tests\ passed,\ [1-9]"
        );
        let passed = regex!(
            r"(?x)^(?:=+\ |Tests:?\ +|Summary\ \[.*run:\ )?(?:\d+\ (?:skipped|todo),\ )*\d+\ (?:tests?\ )?(?:passed|passing)\b
    | ^test\ result:\ ok | ^BUILD\ SUCCESS | ^Build\ succeeded | ^OK(?:$|\ \() | ^ok\ \ \t | ^Passed!
    | ^(?:=+\ )?(?:\d+\ (?:skipped|deselected),\ )*\d+\ x(?:failed|passed)\b
    | ^0\ Error\(s\) | ^\d+\ flaky$
    | ^\d+\ (?:examples?|specs?|tests?|runs,\ \d+\ assertions),\ 0\ failures | ^100%\ tests\ passed
    | ^[\#ℹ]\ fail\ 0 | ^\[\ \ PASSED\ \ \] | ^All\ (?:checks|tests)\ passed | ^Success(?::|fully\ (?:built|installed))"
        );
        // In its verbose mode, pre-commit names the hooks that passed too.
        let is_failed_hook = text.starts_with("- hook id: ") && line.previous()?.text().ends_with("..Failed");
        if is_failed_hook || failed.is_match(text) {
            report.failed(line);
        } else if passed.is_match(text) {
            report.passed(line);
        }
        None
    }
}
