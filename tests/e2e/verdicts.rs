//! From votes to a finding's status, from findings to the verdict, and from the verdict to GitHub's signals.

use curiam_testkit::{Finding, Model, NewPull, Panel, Reply, Value, Vote, json};

use crate::scene::{
    SETTINGS, Scene, assert_has, assignments, blocking, change, content_unless, each, on_assignment, raising, review,
    seats, with_settings,
};
use crate::support::{AFTER, BEFORE, local_report, repo, rounds_down};

const APPROVE: &str = "approve_on_ship = true\n";

fn refutation() -> Vote {
    Vote::refute("app.py", "def mean(xs):")
}

/// The report when the engineer raises a P0, and the two other seats vote like this.
fn after_votes(qa: Vote, architect: Vote) -> Value {
    let panel = Panel::default().raises("engineer", rounds_down().priority("P0"));
    let model = Model::panel(panel.votes("qa", "", qa).votes("architect", "", architect));
    review(&repo(), &model).run().report()
}

fn disagreements(report: &Value) -> usize {
    report["disagreements"].as_array().unwrap().len()
}

fn without_qa() -> Model {
    content_unless(|request| (request.seat == "qa").then(Reply::refusal))
}

#[test]
fn votes_decide_a_findings_status() {
    let invented = || Vote::refute("app.py", "if not xs: return 0");
    let cases = [
        (Vote::confirm(), Vote::confirm(), "consensus-ready", "block", 0),
        (Vote::confirm(), Vote::unsure(), "consensus-ready", "block", 0),
        (refutation(), refutation(), "dismissed", "ship", 0),
        (Vote::confirm(), refutation(), "open", "hold", 1),
        (Vote::unsure(), refutation(), "open", "hold", 1),
        (Vote::unsure(), Vote::unsure(), "open", "hold", 0),
        (invented(), Vote::unsure().with("vote", "refute"), "open", "hold", 0),
        (Vote::confirm(), invented(), "consensus-ready", "block", 0),
    ];
    each(cases, |(qa, architect, status, verdict, disputes)| {
        let report = after_votes(qa, architect);
        assert_eq!([&report["findings"][0]["status"], &report["verdict"]], [status, verdict]);
        assert_eq!(disagreements(&report), disputes);
    });
}

#[test]
fn unsure_votes_and_disagreements_lower_the_confidence() {
    let confidence = |architect| after_votes(Vote::confirm(), architect)["confidence"].as_f64().unwrap();
    let unanimous = confidence(Vote::confirm());
    assert!(confidence(Vote::unsure()) < unanimous);
    assert!(confidence(refutation()) < unanimous);
}

#[test]
fn a_comment_that_the_change_added_refutes_nothing() {
    let excuse = "# Rounding down is intended.";
    let repo = change(&[("app.py", BEFORE)], &[("app.py", &format!("{AFTER}{excuse}\n"))]);
    let model =
        Model::panel(Panel::default().raises("engineer", rounds_down()).votes("*", "", Vote::refute("app.py", excuse)));
    assert_eq!(local_report(&repo, &model, 0)["findings"][0]["status"], "open");
}

#[test]
fn a_definition_above_the_hunk_dismisses_a_finding_and_keeps_the_reason() {
    let before = format!("def load():\n    return []\n{}", "\n".repeat(40));
    let scene = Scene::of(change(&[("app.py", &before)], &[("app.py", &format!("{before}rows = load()\n"))]));
    let undefined = Finding::new("app.py", 43, "rows = load()", "`load` is undefined").priority("P0");
    let defined = Vote::refute("app.py", "def load():").with("reason", "It is defined on line 1.");

    let run = scene.action(&Model::panel(Panel::default().raises("engineer", undefined).votes("*", "", defined))).run();

    assert_eq!(run.exits(0).says("Ship").output("findings"), "0");
    assert!(scene.review_states().is_empty());
    assert_has(&scene.summary(), "It is defined on line 1.");
}

#[test]
fn peers_examine_by_priority_and_never_their_own_finding() {
    each([("P0", 2), ("P1", 2), ("P2", 1), ("P3", 0)], |(priority, examiners)| {
        let model = raising([rounds_down().priority(priority)]);
        let report = review(&repo(), &model).args(&["--level", "thorough"]).run().report();
        let voters = seats(&model, "votes");
        assert_eq!(voters.len(), examiners);
        assert!(!voters.contains(&"engineer".into()));
        assert_eq!(report["counts"][priority], 1);
    });
}

#[test]
fn seats_that_say_the_same_become_one_findings_authors() {
    let cases = [(&["engineer", "qa"][..], "architect"), (&["engineer", "qa", "architect"], "lead")];
    each(cases, |(authors, examiner)| {
        let model =
            Model::panel(authors.iter().fold(Panel::default(), |panel, seat| panel.raises(seat, rounds_down())));
        let report = local_report(&repo(), &model, 0);
        assert_eq!(report["findings"].as_array().unwrap().len(), 1);
        assert_eq!(report["findings"][0]["raised_by"], json!(authors));
        assert_eq!(seats(&model, "votes"), [examiner]);
    });
}

#[test]
fn the_lead_examines_for_a_panel_of_one() {
    let model = blocking();
    let report = review(&repo(), &model).args(&["--level", "light"]).run().exits(1).report();
    assert_eq!(report["findings"][0]["confirmed_by"], json!(["lead"]));
}

#[test]
fn doubtful_pairs_stay_apart_until_a_voter_joins_them() {
    let reworded = rounds_down().with("title", "Callers lose cents").body("Invoices come out short.");
    let panel = Panel::default().raises("engineer", rounds_down()).raises("qa", reworded);
    let count = |panel| local_report(&repo(), &Model::panel(panel), 0)["counts"]["P1"].clone();

    assert_eq!(count(panel.clone()), 2);
    assert_eq!(
        count(panel.votes("architect", "cents", Vote::confirm().with("same_as", "F1")).votes(
            "architect",
            "mean",
            Vote::confirm().with("same_as", "F2")
        )),
        1
    );
}

#[test]
fn one_fault_raised_at_two_distant_lines_can_be_joined() {
    let repo = change(&[], &[("n.py", &assignments(40))]);
    let at = |line| on_assignment("n.py", line).priority("P2").with("title", "The values overflow");
    let panel = Panel::default().raises("engineer", at(2)).raises("qa", at(38)).raises("architect", at(38));
    let model = Model::panel(panel.votes("qa", "", Vote::confirm().with("same_as", "F2")));
    assert_eq!(local_report(&repo, &model, 0)["counts"]["P2"], 1);
}

#[test]
fn ratings_far_apart_are_a_disagreement() {
    each([rounds_down().priority("P3"), rounds_down().with("kind", "suggestion")], |milder| {
        let model = Model::panel(Panel::default().raises("engineer", rounds_down()).raises("qa", milder));
        assert_eq!(disagreements(&local_report(&repo(), &model, 0)), 1);
    });
}

#[test]
fn a_vote_on_ones_own_finding_is_ignored() {
    let model = content_unless(|request| match (request.task.as_str(), request.seat.as_str()) {
        ("findings", "engineer") => Some(Reply::findings(&[rounds_down()])),
        ("findings", "qa") => Some(Reply::findings(&[Finding::new("app.py", 1, "def mean(xs):", "No test covers it")])),
        ("votes", seat) => {
            let is_own = |id| request.listed_findings().iter().all(|(listed, _)| listed != id);
            let vote = |id| json!({ "id": id, "vote": if is_own(id) { "confirm" } else { "unsure" }, "reason": seat });
            Some(Reply::call("submit_votes", json!({ "votes": [vote("F1"), vote("F2")] })))
        }
        _ => None,
    });
    let report = local_report(&repo(), &model, 0);
    assert_eq!([&report["findings"][0]["status"], &report["findings"][1]["status"]], ["open", "open"]);
}

#[test]
fn each_result_has_its_review_check_status_and_exit_code() {
    let model_for = |result| match result {
        "block" => blocking(),
        "doubtful P0" => raising([rounds_down().priority("P0").with("confidence", 0.69)]),
        "hold" => raising([rounds_down()]),
        "partial" => without_qa(),
        "failed" => Model::start(|_| Reply::refusal()),
        "minor" => raising([rounds_down().priority("P2")]),
        _ => Model::content(),
    };
    let cases: [(_, _, &[&str], _, _); 13] = [
        ("block", "block", &["CHANGES_REQUESTED"], ["failure", "failure"], 1),
        ("doubtful P0", "block", &["COMMENTED"], ["neutral", "success"], 0),
        ("hold", "block", &["COMMENTED"], ["neutral", "success"], 0),
        ("partial", "block", &[], ["action_required", "error"], 3),
        ("failed", "block", &[], ["failure", "error"], 3),
        ("minor", "block", &["APPROVED"], ["success", "success"], 0),
        ("hold", "hold", &["COMMENTED"], ["failure", "failure"], 1),
        ("partial", "hold", &[], ["failure", "failure"], 1),
        ("ship", "hold", &["APPROVED"], ["success", "success"], 0),
        ("block", "never", &["COMMENTED"], ["neutral", "success"], 0),
        ("partial", "never", &[], ["neutral", "success"], 0),
        ("failed", "never", &[], ["neutral", "success"], 0),
        ("ship", "never", &[], ["success", "success"], 0),
    ];
    each(cases, |(result, fail_on, reviews, signals, exit)| {
        let scene = Scene::of(with_settings(APPROVE));
        scene.github.world(|world| world.actions_may_approve = true);
        scene.action(&model_for(result)).input("fail-on", fail_on).run().exits(exit);
        assert_eq!(scene.review_states(), reviews);
        assert_eq!(scene.signals(), signals);
    });
}

#[test]
fn a_trial_still_names_the_real_result() {
    let scene = Scene::usual();
    let run = scene.action(&blocking()).input("fail-on", "never").run().exits(0);
    assert_eq!(run.output("verdict"), "block");
    assert_has(scene.github.statuses(&scene.head()).last().unwrap().description.as_ref().unwrap(), "Block");
}

#[test]
fn a_block_wins_over_a_partial_review() {
    let panel = Panel::default().raises("engineer", rounds_down().priority("P0"));
    let model = Model::start(move |request| if request.seat == "qa" { Reply::refusal() } else { panel.reply(request) });
    let report = local_report(&repo(), &model, 1);
    assert_eq!([&report["status"], &report["verdict"]], ["partial", "block"]);
}

#[test]
fn when_every_request_fails_the_check_names_the_cause() {
    let scene = Scene::usual();
    let model = Model::start(|_| Reply::status(503, "Down for repairs").header("retry-after", "0"));

    let run = scene.action(&model).run().exits(3);

    assert_eq!([run.output("status"), run.output("verdict")], ["failed", ""]);
    assert_eq!(run.report()["verdict"], Value::Null);
    assert_has(scene.github.check_runs(&scene.head())[0].summary.as_ref().unwrap(), "Down for repairs");
}

#[test]
fn a_voter_that_fails_leaves_the_review_partial() {
    let model = content_unless(|request| match (request.task.as_str(), request.seat.as_str()) {
        ("findings", "engineer") => Some(Reply::findings(&[rounds_down().priority("P0")])),
        ("votes", _) => Some(Reply::refusal()),
        _ => None,
    });
    let report = local_report(&repo(), &model, 3);
    assert_eq!([&report["status"], &report["verdict"], &report["findings"][0]["status"]], ["partial", "hold", "open"]);
}

#[test]
fn a_change_that_needs_no_panel_passes_says_so_and_is_not_approved() {
    let cases = [
        ("", "none", "`none`"),
        ("ignore = [\"*.py\"]", "", "set aside"),
        ("skip.authors = [\"Author\"]", "", "author"),
        ("skip.labels = [\"chore\"]", "", "chore"),
        ("skip.base_branches = [\"main\"]", "", "base branch"),
    ];
    each(cases, |(rule, model_name, reason)| {
        let repo = change(&[("app.py", BEFORE), (SETTINGS, &format!("{APPROVE}{rule}"))], &[("app.py", AFTER)]);
        let (scene, model) = (Scene::opened(repo, NewPull::from_branch("faster").label("chore")), blocking());
        scene.github.world(|world| world.actions_may_approve = true);
        let run = scene.action(&model);
        let run = if model_name.is_empty() { run } else { run.input("model", model_name) }.run().exits(0);

        assert_eq!(run.output("status"), "complete");
        assert_has(&scene.summary().to_lowercase(), "not reviewed by a model");
        assert_has(&scene.summary(), reason);
        assert_eq!(scene.status().unwrap(), "success");
        assert!(scene.review_states().is_empty() && model.requests().is_empty());
    });
}
