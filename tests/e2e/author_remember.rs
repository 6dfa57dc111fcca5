use curiam_testkit::{Access, Fault, Scope, Token, When};

use crate::author_support::{Desk, patches};

const ASK: &str = "/curiam remember Integer means are intended.";
const SECTION: &str = "## Integer means are intended\n\nInteger means are intended.\n";

#[test]
fn a_rule_is_proposed_once_whatever_write_gets_a_502() {
    let (desk, pr) = Desk::with_files(&[("SIDECAR.md", "# Rules\r\n")]).with_pull();
    for path in ["/git/refs", "/graphql", "/pulls"] {
        desk.github.fail(When::matching(move |it| it.is_write() && it.path.ends_with(path)), Fault::LandsThen(502));
    }

    desk.asked(pr, ASK, &patches(&[])).run().exits(0).says("Proposed in");
    desk.asked(pr, ASK, &patches(&[])).run().exits(0).says("already proposed");

    let branch = desk.github.pull(2).head;
    assert_eq!(desk.github.file(&branch, "SIDECAR.md").unwrap(), format!("# Rules\n\n{SECTION}").replace('\n', "\r\n"));
    assert_eq!(desk.github.file(&format!("{branch}~1"), "SIDECAR.md").unwrap(), "# Rules\r\n");
    assert_eq!(desk.github.world(|world| world.pulls.len()), 2);
}

#[test]
fn where_no_pull_request_can_be_opened_there_is_text_to_paste_and_no_branch() {
    let (desk, pr) = Desk::unpushed().with_pull();
    let token = desk.github.issue_token(Token::workflow().with(Scope::Contents, Access::Read));
    desk.asked(pr, ASK, &patches(&[])).token(&token).run().exits(0).says("lacks `contents: write`");

    desk.github.world(|world| world.actions_may_approve = false);
    desk.asked(pr, ASK, &patches(&[])).run().exits(0).says("does not let GitHub Actions");

    assert!(desk.last_comment(pr).contains(SECTION) && desk.last_comment(pr).contains("`.sidecar/SIDECAR.md`"));
    assert!(!desk.repo.git(&["ls-remote", "--heads", "origin"]).contains("curiam/"));
}
