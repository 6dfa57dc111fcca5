//! Questions at the terminal. Each returns `None` when the user backs out with Esc.

use std::io::{ErrorKind, IsTerminal};

use anyhow::Result;
use dialoguer::theme::ColorfulTheme;
use dialoguer::{Input, MultiSelect, Select};

use crate::text;

pub fn someone_is_there() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// The positions of the ticked items. Each item comes with whether it is ticked at first.
pub fn pick_many(prompt: &str, items: Vec<(String, bool)>) -> Result<Option<Vec<usize>>> {
    ask(|theme| MultiSelect::with_theme(theme).with_prompt(prompt).report(false).items_checked(items).interact_opt())
}

pub fn pick_one<T: Copy + std::fmt::Display + PartialEq>(prompt: &str, choices: &[T], default: T) -> Result<Option<T>> {
    let default = choices.iter().position(|choice| *choice == default).unwrap_or(0);
    let picked =
        ask(|theme| Select::with_theme(theme).with_prompt(prompt).items(choices).default(default).interact_opt())?;
    Ok(picked.map(|index| choices[index]))
}

/// Whether to go ahead with `line`, which may be edited first. The choices mean yes, edit and no.
/// With nobody there, the answer is yes.
pub fn confirm_line(prompt: &str, choices: [&str; 3], line: &mut String) -> Result<Option<bool>> {
    let [yes, edit, _] = choices;
    while someone_is_there() {
        match pick_one(prompt, &choices, yes)? {
            Some(choice) if choice == edit => *line = edit_line(edit, &text::one_line(line))?,
            choice => return Ok(choice.map(|choice| choice == yes)),
        }
    }
    Ok(Some(true))
}

/// A line that starts out as `text`, and cannot be left empty.
fn edit_line(prompt: &str, text: &str) -> Result<String> {
    ask(|theme| Input::with_theme(theme).with_prompt(prompt).with_initial_text(text).interact_text())
}

/// A question hides the cursor, and leaves it hidden on Ctrl-C.
fn ask<T>(question: impl FnOnce(&ColorfulTheme) -> dialoguer::Result<T>) -> Result<T> {
    match question(&ColorfulTheme::default()) {
        Err(dialoguer::Error::IO(error)) if error.kind() == ErrorKind::Interrupted => {
            console::Term::stderr().show_cursor()?;
            eprintln!();
            anyhow::bail!("interrupted")
        }
        answer => Ok(answer?),
    }
}

/// Takes a typed yes and Enter, so that no stray key approves anything.
pub fn approve(what: &str) -> Result<bool> {
    eprintln!("{what}");
    let question = |theme: &ColorfulTheme| {
        dialoguer::Confirm::with_theme(theme)
            .with_prompt("Allow it?")
            .default(false)
            .wait_for_newline(true)
            .interact_opt()
    };
    Ok(ask(question)? == Some(true))
}
