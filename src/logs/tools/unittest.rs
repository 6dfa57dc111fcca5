//! Python's unittest, and the runners that share its report: nose, Django, xmlrunner.

use super::prelude::*;

pub struct Unittest;

impl Tool for Unittest {
    fn cues(&self) -> &'static [Cue] {
        &[Cue::Starts("FAIL: "), Cue::Starts("ERROR: "), Cue::Starts("FAIL ["), Cue::Starts("ERROR [")]
    }

    fn read<'w>(&mut self, line: Line<'w>, report: &mut Report) -> Option<Block<'w>> {
        // What tests print to another stream can come between the rule and the heading.
        let is_ruled = line.previous().is_some_and(|above| is_rule(above, "=========="))
            || line.next().is_some_and(|below| {
                is_rule(below, "----------") && below.next().is_some_and(|l| l.text().starts_with("Traceback"))
            });
        if !is_ruled {
            return None;
        }
        let (_, title) = line.text().split_once(": ")?;
        let mut rules = 0;
        let block = line.until(|next| {
            rules += usize::from(is_rule(next, "----------"));
            rules > 1 || is_rule(next, "==========") || next.text().contains(">> begin captured")
        });
        if !report.wants(Kind::Test) {
            return Some(block);
        }
        let draft = Draft::test("unittest", &name(title), block).message(frames::python_exception(block));
        report.add(draft.at(frames::python(block)))
    }
}

fn is_rule(line: Line, start: &str) -> bool {
    line.text().len() == 70 && line.text().starts_with(start) && !line.text().contains(' ')
}

/// `module.Class.test` from `test (module.Class)` and its variants.
fn name(title: &str) -> String {
    let Some(parts) = regex!(r"^(\S+) \(([\w.-]+)\)").captures(title) else {
        return title.to_owned();
    };
    let (method, owner) = (&parts[1], &parts[2]);
    if owner.starts_with("unittest.loader.") {
        method.to_owned()
    } else if owner.strip_suffix(method).is_some_and(|class| class.ends_with('.')) {
        owner.to_owned()
    } else {
        format!("{owner}.{method}")
    }
}
