//! `review_unreviewed`.

use curiam_testkit::{Curiam, Failure, Model, NewPull, Panel, Reply, Usage};

use crate::support::{AFTER, BINARY, VERDICT, rounds_down};
use crate::triage_scene::{Backlog, SETTINGS};

const REVIEWING: &str = "level = 'light'\n[triage]\nreview_unreviewed = true\n";

fn verdict(backlog: &Backlog, pr: u64) -> Option<String> {
    backlog.github.status(&backlog.github.head(pr), VERDICT).map(|status| status.state)
}

#[test]
fn a_missed_pull_request_is_reviewed_once_and_labelled_by_its_verdict() {
    let backlog = Backlog::with(&[(SETTINGS, REVIEWING)]);
    let pr = backlog.open_plain();
    let model = Model::panel(Panel::default().raises("engineer", rounds_down().priority("P0")));

    backlog.cli(&[]).model(&model).run().exits(0);
    assert_eq!(model.requests().len(), 0);

    let report = backlog.cli(&["--publish", "--format", "json"]).model(&model).run().exits(0).report();
    assert_eq!(verdict(&backlog, pr).as_deref(), Some("failure"));
    assert_eq!(report["pull_requests"][0]["turn"], "waiting-on-author");

    backlog.github.forget_requests();
    let asked = model.requests().len();
    backlog.scheduled().model(&model).run().exits(0);
    assert_eq!((backlog.github.writes().len(), model.requests().len()), (0, asked));
}

#[test]
fn drafts_strangers_forks_and_paused_pull_requests_are_left_alone() {
    let backlog = Backlog::with(&[(SETTINGS, REVIEWING)]);
    let (github, model) = (&backlog.github, Model::panel(Panel::default()));
    let draft = backlog.open_as(&[("app.py", AFTER)], NewPull::draft);
    let invited_draft = backlog.open_as(&[("app.py", AFTER)], |new| new.draft().label("ai-review"));
    let paused = backlog.open_plain();
    let pause = github.issue_comment_event(github.comment(paused, "maintainer", "/curiam pause"));
    Curiam::action(BINARY, github, &pause).model(&model).run().exits(0);
    let [strangers, insiders] = ["stranger", "maintainer"].map(|owner| {
        backlog.repo.switch("main").branch(owner).commit(owner, &[("app.py", AFTER)]);
        github.push_to_fork(owner, &backlog.repo, owner);
        github.open(NewPull::from_fork(owner, owner))
    });

    backlog.scheduled().model(&model).run().exits(0);

    let reviewed = [draft, invited_draft, paused, strangers, insiders].map(|pr| verdict(&backlog, pr).is_some());
    assert_eq!(reviewed, [false, true, false, false, true]);
    assert_eq!(model.requests_for("findings").len(), 2);
}

#[test]
fn an_assumed_price_is_not_shown_as_the_cost() {
    let backlog = Backlog::with(&[(SETTINGS, REVIEWING)]);
    backlog.open_plain();
    assert_eq!(backlog.scheduled().model(&Model::content()).run().exits(0).says("/pull/1.").output("cost"), "");
}

#[test]
fn all_reviews_share_one_max_cost_and_none_starts_on_a_remnant() {
    let prices = "[models.'openai-compatible/scripted']\nprice = { input = 0.0, output = 100.0 }\n";
    let backlog = Backlog::with(&[(SETTINGS, &format!("{REVIEWING}{prices}"))]);
    let pulls = [(); 3].map(|()| backlog.open_plain());
    let forty_cents_a_review = Model::start(|request| {
        let output = if request.task == "findings" { 4_000 } else { 0 };
        Panel::default().reply(request).usage(Usage { input: 1, cached: 0, output })
    });

    let run = backlog.scheduled().model(&forty_cents_a_review).input("max-cost", "1.5").run().exits(0);

    assert_eq!((run.output("cost"), run.output("verdict")), ("0.8000", ""));
    assert_eq!(pulls.map(|pr| verdict(&backlog, pr)), [Some("success".into()), Some("success".into()), None]);
    run.says("wait for the next run");
}

#[test]
fn a_model_that_fails_or_is_missing_stops_the_reviews_and_not_the_triage() {
    let backlog = Backlog::with(&[(SETTINGS, REVIEWING)]);
    let pulls = [(); 2].map(|()| backlog.open_plain());

    backlog.scheduled().run().exits(2).says("`review_unreviewed` needs a model");
    assert_eq!(pulls.map(|pr| (verdict(&backlog, pr), backlog.labels(pr).len())), [(None, 3), (None, 3)]);

    let broken = Model::start(|_| Reply::failure(Failure::WrongKey));
    let run = backlog.scheduled().model(&broken).run();
    assert_eq!(pulls.map(|pr| verdict(&backlog, pr)), [Some("error".into()), None]);
    assert_eq!(run.exits(3).says("no other was started").output("status"), "partial");
}
