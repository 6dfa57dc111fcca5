//! A request as Markdown: whole on the first turn, and after that only what is new.

use std::fmt::{Display, Formatter, Result};

use curiam_testkit::{Message, Request};

pub struct Rendering<'a>(pub &'a Request);

impl Display for Rendering<'_> {
    fn fmt(&self, page: &mut Formatter) -> Result {
        let Request { conversation, turn, task, seat, .. } = self.0;
        write!(page, "# Request {turn}")?;
        if !task.is_empty() {
            write!(page, " (task: {task}, seat: {seat})")?;
        }
        writeln!(page)?;
        if *turn == 1 {
            for tool in &conversation.tools {
                writeln!(page, "\n# [tool] {}\n\n{}", tool.name, tool.description)?;
                writeln!(page, "\n```json\n{}\n```", tool.schema)?;
            }
            writeln!(page, "\n# [system]\n\n{}", conversation.system)?;
        }
        for message in conversation.latest() {
            self.message(page, message)?;
        }
        Ok(())
    }
}

impl Rendering<'_> {
    fn message(&self, page: &mut Formatter, message: &Message) -> Result {
        for result in &message.results {
            let mut calls = self.0.conversation.messages.iter().flat_map(|it| &it.calls);
            if let Some(call) = calls.rfind(|call| call.id == result.call_id) {
                let arguments: String = call.arguments.to_string().chars().take(200).collect();
                writeln!(page, "\n# [result] {} {arguments}", call.name)?;
            }
            writeln!(page, "\n{}", result.content)?;
        }
        if !message.text.is_empty() {
            writeln!(page, "\n# [user]\n\n{}", message.text)?;
        }
        Ok(())
    }
}
