//! Completion scripts, from the same definition that parses the command line.

use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;

use super::cli::Cli;
use crate::consensus::signals::FailOn;
use crate::render::Format;
use crate::settings::Level;

pub fn script(shell: Shell) -> String {
    // Keywords parse themselves, so clap has not been told their words.
    let choices = [
        ("level", PossibleValuesParser::new(Level::ALL.iter().map(|it| it.word()))),
        ("fail_on", PossibleValuesParser::new(FailOn::ALL.iter().map(|it| it.word()))),
        ("format", PossibleValuesParser::new(Format::ALL.iter().map(|it| it.word()))),
    ];
    let mut command = Cli::command();
    for (option, words) in choices {
        command = command.mut_arg(option, |argument| argument.value_parser(words));
    }
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "curiam", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
