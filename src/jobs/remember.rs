//! Turns what a maintainer said into a rule in the repository's guidelines. The rule is only
//! proposed: it takes effect when someone merges it.

use anyhow::Result;
use serde_json::json;

use super::Setup;
use crate::change::{Mode, Sha};
use crate::error::bad_input;
use crate::github::{self, GitHub, NewCommit, NewPull};
use crate::globs::Globs;
use crate::render::markdown;
use crate::repo::Snapshot;
use crate::{templates, text};

/// The first is made if neither exists.
pub(super) const GUIDELINE_FILES: [&str; 2] = [".sidecar/SIDECAR.md", "SIDECAR.md"];
const MAX_RULE_BYTES: usize = 4_000;
const MAX_HEADING_COLUMNS: usize = 58;

pub struct Rule {
    pub text: String,
    /// Globs. Without any, the rule holds everywhere.
    pub paths: Vec<String>,
    /// The login of who asked.
    pub by: String,
    /// Where they asked.
    pub pull_request: u64,
}

/// Returns the answer to post, as Markdown.
pub async fn propose(setup: &Setup, github: &GitHub, rule: Rule) -> Result<String> {
    rule.check(setup)?;
    let (section, branch) = (rule.section(), rule.branch());
    let head = github.own_head(&branch);
    let (proposed, base) = tokio::try_join!(github.pull_request_from(&head), github.default_branch())?;
    if let Some(pull) = proposed {
        return Ok(format!("This rule is already proposed in {}.", github.pull_url(pull.number)));
    }

    let tip = github.branch(&base).await?.ok_or_else(|| bad_input!("the repository has no branch {base}"))?.commit.sha;
    let file = GuidelineFile::in_commit(&setup.repo_with(github, vec![tip.clone()], 1).await?.snapshot(tip.clone()))?;
    let to_paste = |obstacle: &str| {
        let values =
            json!({ "obstacle": obstacle, "path": file.path, "section": markdown::fenced(&section, "markdown") });
        templates::render("comments/rule_to_paste.md", values)
    };
    let Some(content) = &file.content else { return Ok(to_paste("the guideline file is not a plain text file")) };
    if content.replace("\r\n", "\n").contains(&section) {
        return Ok(format!("This rule is already in `{}`.", file.path));
    }

    let title = format!("Add a review rule: {}", rule.heading());
    let values = json!({ "by": markdown::code(&rule.by), "number": rule.pull_request, "path": file.path });
    let body = templates::render("comments/rule_proposal.md", values);
    let content = appended(content, &section);
    let commit =
        NewCommit { branch: &branch, parent: &tip, message: &title, files: vec![(file.path, content.as_bytes())] };
    match open(github, &commit, &NewPull { head, base: &base, title: &title, body: &body, draft: false }).await {
        Ok(number) => {
            Ok(format!("Proposed in {}. Reviews follow the rule once that is merged.", github.pull_url(number)))
        }
        Err(error) if error.mentions("not permitted to create") => {
            Ok(to_paste("this repository does not let GitHub Actions create pull requests"))
        }
        Err(error) if error.is_status(403) => Ok(to_paste(&format!("the token lacks `{}`", error.needs))),
        Err(error) => Ok(to_paste(&markdown::inline(error.to_string().trim_end_matches('.')))),
    }
}

/// A branch that this leaves without a pull request is taken away again.
async fn open(github: &GitHub, commit: &NewCommit<'_>, pull: &NewPull<'_>) -> github::Result<u64> {
    let left_over: Option<Sha> = github.branch(commit.branch).await?.map(|branch| branch.commit.sha);
    if left_over.is_none() {
        github.create_branch(commit.branch, commit.parent).await?;
    }
    let rest = async {
        // A branch that has moved on is from an earlier proposal, and holds the rule.
        if left_over.as_ref().is_none_or(|tip| tip == commit.parent) {
            github.commit(commit).await?;
        }
        github.open_pull_request(pull).await
    };
    let opened = rest.await;
    let refused = opened.as_ref().is_err_and(|error| matches!(error.cause, github::Cause::Refused { .. }));
    if refused
        && left_over.is_none()
        && let Err(error) = github.delete_branch(commit.branch).await
    {
        tracing::warn!("{error}");
    }
    Ok(opened?.number)
}

impl Rule {
    fn check(&self, setup: &Setup) -> Result<()> {
        if self.text.trim().is_empty() {
            return Err(bad_input!("say what to remember, as in `/curiam remember Tests may call unwrap.`"));
        }
        if self.text.len() > MAX_RULE_BYTES {
            return Err(bad_input!("a rule takes at most {MAX_RULE_BYTES} bytes. Shorten it."));
        }
        if setup.redactor.redact(&self.text) != self.text {
            return Err(bad_input!("the rule seems to hold a credential. Say it again without that."));
        }
        if self.paths.iter().any(|path| path.contains("-->") || path.contains(char::is_control)) {
            return Err(bad_input!("a rule cannot be limited to such a path. Name its folder."));
        }
        Globs::try_from(self.paths.clone()).map(drop).map_err(|error| bad_input!("a path of the rule is {error}"))
    }

    /// The first sentence, or as many of its words as fit.
    fn heading(&self) -> String {
        let line = text::one_line(self.text.trim().lines().next().unwrap_or_default());
        let sentence = line.split(". ").next().unwrap_or_default().trim_start_matches(['#', ' ']).trim_end_matches('.');
        match &textwrap::wrap(sentence, MAX_HEADING_COLUMNS)[..] {
            [first, _, ..] => format!("{first}…"),
            _ => sentence.to_owned(),
        }
    }

    fn section(&self) -> String {
        let scope = match self.paths.is_empty() {
            true => String::new(),
            false => format!("<!-- @paths: {} -->\n", self.paths.join(", ")),
        };
        format!("## {}\n{scope}\n{}\n", self.heading(), self.text.trim().replace("\r\n", "\n"))
    }

    /// The same for the same rule, so that it is proposed once.
    fn branch(&self) -> String {
        let digest = text::digest([text::one_line(&self.section())]).to_lowercase();
        format!("curiam/rule-{}", digest.chars().filter(char::is_ascii_alphanumeric).take(10).collect::<String>())
    }
}

struct GuidelineFile {
    path: &'static str,
    /// Empty for a file that is yet to be made, and absent for one that a commit through the API would damage.
    content: Option<String>,
}

impl GuidelineFile {
    fn in_commit(commit: &Snapshot) -> Result<Self> {
        for path in GUIDELINE_FILES {
            if let Some(entry) = commit.entry(path)? {
                let bytes = commit.read(path)?.filter(|_| entry.mode == Mode::File);
                return Ok(Self { path, content: bytes.and_then(|bytes| String::from_utf8(bytes).ok()) });
            }
        }
        Ok(Self { path: GUIDELINE_FILES[0], content: commit.entry(".sidecar")?.is_none().then(String::new) })
    }
}

/// `section` after an empty line, with the file's own line endings.
fn appended(file: &str, section: &str) -> String {
    let ending = if file.contains("\r\n") { "\r\n" } else { "\n" };
    let section = section.replace('\n', ending);
    match file.trim_end_matches(['\r', '\n']) {
        "" => section,
        before => format!("{before}{ending}{ending}{section}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(text: &str, paths: &[&str]) -> Rule {
        let paths = paths.iter().map(|path| path.to_string()).collect();
        Rule { text: text.into(), paths, by: "maintainer".into(), pull_request: 1 }
    }

    #[test]
    fn a_rule_becomes_a_section_in_the_line_endings_of_its_file() {
        let section = rule("Tests may unwrap. They fail anyway.", &["tests/**", "b.py"]).section();
        assert_eq!(
            appended("# Rules\r\nOld", &section),
            "# Rules\r\nOld\r\n\r\n## Tests may unwrap\r\n<!-- @paths: tests/**, b.py -->\r\n\r\nTests may unwrap. They fail anyway.\r\n"
        );
        assert_eq!(appended("", &rule("Be brief", &[]).section()), "## Be brief\n\nBe brief\n");
    }

    #[test]
    fn only_the_same_rule_gets_the_same_branch() {
        assert_eq!(rule("Be  brief\r\n", &[]).branch(), rule("Be brief", &[]).branch());
        assert_ne!(rule("Be brief", &["a"]).branch(), rule("Be brief", &[]).branch());
    }
}
