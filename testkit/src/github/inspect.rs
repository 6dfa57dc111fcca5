//! Reading back what was posted. Every list is oldest first.

use serde::Serialize;

use super::{CheckRun, Comment, GitHub, Issue, Pull, Review, ReviewComment, Status};

/// Everything on a pull request and its current head.
#[derive(Debug, Serialize)]
pub struct Posted {
    pub issue: Issue,
    pub pull: Pull,
    pub comments: Vec<Comment>,
    pub reviews: Vec<Review>,
    pub review_comments: Vec<ReviewComment>,
    pub check_runs: Vec<CheckRun>,
    pub statuses: Vec<Status>,
}

fn those<T: Clone>(records: &[T], wanted: impl Fn(&T) -> bool) -> Vec<T> {
    records.iter().filter(|it| wanted(it)).cloned().collect()
}

impl GitHub {
    /// The title, body, author and labels of an issue or a pull request.
    pub fn issue(&self, number: u64) -> Issue {
        self.world(|world| world.issue_mut(number).clone())
    }

    pub fn pull(&self, number: u64) -> Pull {
        self.world(|world| world.pull_mut(number).clone())
    }

    pub fn head(&self, pull: u64) -> String {
        self.pull(pull).head_sha
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.world(|world| world.store().tip(branch))
    }

    /// A file as the server has it at a branch or commit.
    pub fn file(&self, revision: &str, path: &str) -> Option<String> {
        let bytes = self.world(|world| world.store().blob(revision, path))?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn comments(&self, number: u64) -> Vec<Comment> {
        self.world(|world| those(&world.comments, |it| it.issue == number))
    }

    pub fn reviews(&self, pull: u64) -> Vec<Review> {
        self.world(|world| those(&world.reviews, |it| it.pull == pull))
    }

    pub fn review_comments(&self, pull: u64) -> Vec<ReviewComment> {
        self.world(|world| those(&world.review_comments, |it| it.pull == pull))
    }

    /// The reactions to a comment of either kind, such as `eyes`.
    pub fn reactions(&self, comment: u64) -> Vec<String> {
        let reactions = self.world(|world| those(&world.reactions, |it| it.comment == comment));
        reactions.into_iter().map(|it| it.content).collect()
    }

    /// Every status that was ever set on the commit.
    pub fn statuses(&self, sha: &str) -> Vec<Status> {
        self.world(|world| those(&world.statuses, |it| it.sha == sha))
    }

    /// The status in force for a context.
    pub fn status(&self, sha: &str, context: &str) -> Option<Status> {
        self.statuses(sha).into_iter().rfind(|it| it.context == context)
    }

    pub fn check_runs(&self, sha: &str) -> Vec<CheckRun> {
        self.world(|world| those(&world.check_runs, |it| it.head_sha == sha))
    }

    pub fn posted(&self, number: u64) -> Posted {
        let pull = self.pull(number);
        Posted {
            issue: self.issue(number),
            comments: self.comments(number),
            reviews: self.reviews(number),
            review_comments: self.review_comments(number),
            check_runs: self.check_runs(&pull.head_sha),
            statuses: self.statuses(&pull.head_sha),
            pull,
        }
    }
}

/// The page as Markdown, without ids or times: for reading, snapshots and searching for leaks.
impl std::fmt::Display for Posted {
    fn fmt(&self, page: &mut std::fmt::Formatter) -> std::fmt::Result {
        let or_empty = |text: &Option<String>| text.clone().unwrap_or_default();
        writeln!(page, "# {}\n\n{}", self.issue.title, or_empty(&self.issue.body))?;
        for comment in &self.comments {
            writeln!(page, "\n# Comment by {}\n\n{}", comment.author, comment.body)?;
        }
        for review in &self.reviews {
            writeln!(page, "\n# Review by {}: {}\n\n{}", review.author, review.state, review.body)?;
            for comment in self.review_comments.iter().filter(|it| it.review == review.id) {
                let start = comment.original_start_line.map(|line| format!("{line}-"));
                let ReviewComment { path, original_line, side, body, .. } = comment;
                writeln!(page, "\n## {path}:{}{original_line} ({side})\n\n{body}", or_empty(&start))?;
            }
        }
        for run in &self.check_runs {
            let result = run.conclusion.as_ref().unwrap_or(&run.status);
            writeln!(page, "\n# Check run {}: {result}", run.name)?;
            for text in [&run.title, &run.summary, &run.text].into_iter().flatten() {
                writeln!(page, "\n{text}")?;
            }
            for note in &run.annotations {
                let (level, title) = (&note.annotation_level, or_empty(&note.title));
                writeln!(page, "\n## {level} at {}:{}: {title}", note.path, note.start_line)?;
                writeln!(page, "\n{}\n{}", note.message, or_empty(&note.raw_details))?;
            }
        }
        writeln!(page, "\n# Statuses\n")?;
        for status in &self.statuses {
            let description = or_empty(&status.description);
            writeln!(page, "- {}: {}: {description}", status.context, status.state)?;
        }
        Ok(())
    }
}
