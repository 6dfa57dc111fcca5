//! Questions at the terminal. Each returns `None` when the user backs out with Esc.

use std::io::IsTerminal;

use anyhow::Result;
use dialoguer::theme::ColorfulTheme;
use dialoguer::{MultiSelect, Select};

pub fn someone_is_there() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// The positions of the ticked items. Each item comes with whether it is ticked at first.
pub fn pick_many(prompt: &str, items: Vec<(String, bool)>) -> Result<Option<Vec<usize>>> {
    Ok(MultiSelect::with_theme(&ColorfulTheme::default())
        .with_prompt(prompt)
        .report(false)
        .items_checked(items)
        .interact_opt()?)
}

pub fn pick_one<T: Copy + std::fmt::Display + PartialEq>(prompt: &str, choices: &[T], default: T) -> Result<Option<T>> {
    let default = choices.iter().position(|choice| *choice == default).unwrap_or(0);
    let picked = Select::with_theme(&ColorfulTheme::default())
        .with_prompt(prompt)
        .items(choices)
        .default(default)
        .interact_opt()?;
    Ok(picked.map(|index| choices[index]))
}
