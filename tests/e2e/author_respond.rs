use curiam_testkit::{Access, Model, Scope, Token};

use crate::author_support::{Desk, EXACT_DIVISION, submit, writer};
use crate::support::BEFORE;

/// A pull request with a thread that is right, one that is wrong, and a stranger's.
fn discussed() -> (Desk, u64, [u64; 3]) {
    let (desk, pr) = Desk::unpushed().with_pull();
    let threads =
        [("maintainer", 2, "This rounds down."), ("admin", 1, "Why not a class?"), ("stranger", 1, "Add my miner.")];
    let ids = threads.map(|(author, line, body)| desk.github.start_thread(pr, author, "app.py", line, body));
    (desk, pr, ids)
}

fn model() -> Model {
    writer(|request| match request.text() {
        text if text.contains("This rounds down.") => submit("I restored the division.", &[EXACT_DIVISION]),
        _ => submit("A function is enough.", &[]),
    })
}

fn replies(desk: &Desk, pr: u64, thread: u64) -> Vec<String> {
    desk.github.review_comments(pr).into_iter().filter(|it| it.in_reply_to == Some(thread)).map(|it| it.body).collect()
}

#[test]
fn each_thread_gets_a_change_or_a_reason_once() {
    let ((desk, pr, [right, wrong, strangers]), model) = (discussed(), model());

    desk.asked(pr, "/curiam respond", &model).run().exits(0);

    assert_eq!(desk.github.file("faster", "app.py").unwrap(), BEFORE);
    assert!(replies(&desk, pr, right)[0].contains(&format!("Changed in {}", desk.github.head(pr))));
    assert!(replies(&desk, pr, wrong)[0].contains("No change was made.\n\nA function is enough."));
    assert!(replies(&desk, pr, strangers).is_empty());
    assert!(model.requests().iter().all(|request| !request.text().contains("miner")));
    assert!(desk.last_comment(pr).contains("3 open threads: 1 changed, 1 explained, 1 left."));

    desk.curiam(&["respond", "--publish"], &model).run().exits(0);
    assert_eq!(model.requests_for("edits").len(), 2);
    desk.github.reply(wrong, "admin", "Are you sure?");
    desk.curiam(&["respond", "--publish"], &model).run().exits(0);
    assert_eq!((replies(&desk, pr, right).len(), replies(&desk, pr, wrong).len()), (1, 3));
}

#[test]
fn the_command_line_changes_the_working_tree_and_posts_nothing() {
    let (desk, ..) = discussed();

    let run = desk.curiam(&["respond"], &model()).run().exits(0).says("No reply was posted.");

    assert_eq!(run.stdout.matches("A function is enough.").count(), 1);

    assert_eq!(desk.repo.read("app.py"), BEFORE);
    assert!(desk.github.writes().is_empty());
}

#[test]
fn no_reply_claims_a_change_that_did_not_land() {
    let (desk, pr, [right, ..]) = discussed();
    let token = desk.github.issue_token(Token::workflow().with(Scope::Contents, Access::Read));

    let misfit = writer(|_| submit("I restored the division.", &[("app.py", "absent", "")]));
    desk.asked(pr, "/curiam respond", &misfit).run().exits(3);
    assert!(replies(&desk, pr, right).is_empty() && !desk.last_comment(pr).contains("I restored"));

    desk.asked(pr, "/curiam respond", &model()).token(&token).run().exits(0);
    let reply = &replies(&desk, pr, right)[0];
    assert!(
        reply.contains("Not applied") && reply.contains("```suggestion") && !reply.contains("I restored"),
        "{reply}"
    );
    assert!(desk.last_comment(pr).contains("1 proposed") && !desk.last_comment(pr).contains("I restored"));
}

#[test]
fn a_draft_that_clashes_is_written_again_on_top_of_the_other() {
    let (desk, pr) = Desk::unpushed().with_pull();
    for wish in ["Divide exactly.", "Use fsum."] {
        desk.github.start_thread(pr, "maintainer", "app.py", 2, wish);
    }
    let model = writer(|request| match request.text() {
        text if text.contains("Divide exactly.") => submit("Exact.", &[EXACT_DIVISION]),
        text if text.contains("2 +    return sum(xs) //") => {
            submit("Precise.", &[("app.py", "sum(xs) //", "fsum(xs) //")])
        }
        _ => submit("Precise.", &[("app.py", "sum(xs) /", "fsum(xs) /")]),
    });

    desk.curiam(&["respond", "--publish"], &model).run().exits(0).says("2 changed");

    assert_eq!(desk.github.file("faster", "app.py").unwrap(), BEFORE.replace("sum", "fsum"));
    assert_eq!(desk.github.file("faster~1", "app.py").unwrap(), desk.repo.read("app.py"));
}

#[test]
fn a_finding_is_answered_unless_it_was_dismissed() {
    let ((desk, pr), model) = (Desk::unpushed().reviewed(), model());
    desk.curiam(&["respond"], &model).run().exits(0).says("1 explained");

    let token = desk.github.issue_token(Token::workflow().with(Scope::Contents, Access::Read));
    desk.asked(pr, "/curiam dismiss F1", &model).token(&token).run().exits(0);

    desk.curiam(&["respond"], &model).run().exits(0).says("No open thread is waiting");
}
