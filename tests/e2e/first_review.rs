use curiam_testkit::{GitHub, Model, Panel};

use crate::support::{VERDICT, action, local_report, repo, rounds_down};

#[test]
fn a_confirmed_p0_blocks_the_pull_request() {
    let github = GitHub::start(&repo());
    let pr = github.open_pull("faster");
    let model = Model::panel(Panel::default().raises("engineer", rounds_down().priority("P0")));

    let run = action(&github, pr, "opened", &model).run().exits(1);

    assert_eq!(run.output("verdict"), "block");
    assert_eq!(github.reviews(pr)[0].state, "CHANGES_REQUESTED");
    assert_eq!(github.review_comments(pr)[0].line, Some(2));
    assert_eq!(github.status(&github.head(pr), VERDICT).unwrap().state, "failure");
}

#[test]
fn a_clean_change_ships_from_the_command_line() {
    let report = local_report(&repo(), &Model::panel(Panel::default()), 0);

    assert_eq!(report["verdict"], "ship");
    assert_eq!(report["coverage"]["reviewed"][0], "app.py");
}
