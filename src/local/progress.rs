//! One live line for each conversation, on a terminal. Elsewhere it shows nothing.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::render::plain;
use crate::text;

#[derive(Clone)]
pub struct Progress(Option<MultiProgress>);

impl Progress {
    pub fn on_terminal() -> Self {
        Self(std::io::stderr().is_terminal().then(MultiProgress::new))
    }

    pub fn line(&self, label: &str) -> ProgressLine {
        ProgressLine(self.0.as_ref().map(|lines| {
            let style = ProgressStyle::with_template("{spinner:.cyan} {prefix:<22.bold} {elapsed:>4.dim}  {wide_msg}");
            let bar = ProgressBar::new_spinner()
                .with_style(style.expect("a valid template").tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏•"))
                .with_prefix(label.to_owned())
                .with_finish(ProgressFinish::AndLeave);
            let bar = lines.add(bar);
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        }))
    }

    /// Keeps the lines off the terminal while `ask` uses it.
    pub fn suspend<T>(&self, ask: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(lines) => lines.suspend(ask),
            None => ask(),
        }
    }

    /// Takes the lines away, before the result is printed.
    pub fn clear(&self) {
        if let Some(lines) = &self.0 {
            // A terminal that cannot be drawn on has nothing to clear.
            lines.clear().ok();
        }
    }
}

pub struct ProgressLine(Option<ProgressBar>);

impl ProgressLine {
    pub fn say(&self, message: &str) {
        if let Some(bar) = &self.0 {
            bar.set_message(plain::inert(&text::one_line(message)));
        }
    }
}
