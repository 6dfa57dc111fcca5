//! The part of a pull request's body that curiam wrote. Its marker holds a digest of the text, so
//! that a part which a person has since edited is known to be theirs.

use crate::text::{self, regex};

pub struct Body<'a> {
    before: &'a str,
    after: &'a str,
    /// Someone changed our section.
    pub is_edited: bool,
}

impl<'a> Body<'a> {
    pub fn parse(body: &'a str) -> Self {
        // The last opening counts: someone may have deleted the end of an earlier section.
        let section = regex!(r"(?ms)\A.*^(<!-- curiam:description v1 (\S+) -->(.*?)^<!-- /curiam:description -->)");
        match section.captures(body) {
            Some(found) if found[2] == digest(&found[3]) => {
                let whole = found.get(1).expect("the group is not optional");
                Self { before: &body[..whole.start()], after: &body[whole.end()..], is_edited: false }
            }
            found => Self { before: body, after: "", is_edited: found.is_some() },
        }
    }

    /// All that people wrote.
    pub fn theirs(&self) -> String {
        format!("{}{}", self.before, self.after).trim().to_owned()
    }

    /// The body with `ours` in place of our earlier section, or else at its end.
    pub fn with(&self, ours: &str) -> String {
        let gap =
            if self.before.is_empty() || self.before.replace("\r\n", "\n").ends_with("\n\n") { "" } else { "\n\n" };
        let (Self { before, after, .. }, digest) = (self, digest(ours));
        format!("{before}{gap}<!-- curiam:description v1 {digest} -->\n{ours}\n\n<!-- /curiam:description -->{after}")
    }
}

/// GitHub's editor saves every line with a carriage return, so white space does not count.
fn digest(section: &str) -> String {
    text::digest(section.split_whitespace())
}

#[cfg(test)]
mod tests {
    use super::Body;

    #[test]
    fn a_section_without_its_end_is_theirs_and_does_not_spoil_the_next() {
        assert_eq!(Body::parse(&Body::parse("Mine.\n\n\r").with("Ours")).theirs(), "Mine.");
        let cut = Body::parse("").with("Old").replace("<!-- /curiam:description -->", "");
        let second = Body::parse(&cut).with("New");
        assert_eq!(Body::parse(&second).theirs(), cut.trim());
    }

    #[test]
    fn only_our_own_untouched_section_is_replaced() {
        let first = Body::parse("Mine.").with("Old\ntext");
        assert_eq!(Body::parse(&first).with("Old\ntext"), first);

        let added_to = format!("{first}\n\nAlso mine.").replace('\n', "\r\n");
        let second = Body::parse(&added_to).with("New");
        assert!(!second.contains("Old") && second.contains("\nNew\n"));
        assert_eq!(Body::parse(&second).theirs().replace(['\r', '\n'], ""), "Mine.Also mine.");

        assert!(Body::parse(&first.replace("Old", "Better")).is_edited);
    }
}
