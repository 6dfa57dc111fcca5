//! What lands on the pull request, and what happens when GitHub will not take it.

use std::sync::mpsc;

use curiam_testkit::{Access, Fault, Model, Panel, Reply, Scope, Token, Vote, When, json};

use crate::scene::{
    SETTINGS, Scene, assert_has, assert_lacks, assignments, blocking, change, content_unless, each, on_assignment,
    raising, with_settings,
};
use crate::support::{BEFORE, VERDICT, action, rounds_down};

const TITLE: &str = "The mean rounds down";

fn new_review() -> When {
    When::request("POST", "/reviews")
}

/// A pull request that adds `count` assignments in `values.py`.
fn many_lines(count: u64, settings: &str) -> Scene {
    Scene::of(change(&[(SETTINGS, settings)], &[("values.py", &assignments(count))]))
}

fn inline_lines(scene: &Scene) -> Vec<u64> {
    let mut lines: Vec<_> = scene.github.review_comments(scene.pr).iter().map(|it| it.original_line).collect();
    lines.sort();
    lines
}

#[test]
fn a_review_posts_one_of_each_thing_and_sets_the_outputs() {
    let scene = Scene::usual();
    let run = scene.action(&raising([rounds_down()])).run().exits(0);

    let reviews = scene.github.reviews(scene.pr);
    assert_eq!((reviews.len(), &reviews[0].commit_id), (1, &scene.head()));
    let states: Vec<_> = scene.github.statuses(&scene.head()).into_iter().map(|it| it.state).collect();
    assert_eq!(states, ["pending", "success"]);
    assert_eq!(scene.signals()[0], "neutral");
    for body in [&reviews[0].body, &scene.github.review_comments(scene.pr)[0].body, &scene.summary()] {
        assert_has(body.trim_end().lines().last().unwrap(), "curiam");
    }
    assert_eq!(["status", "verdict", "findings"].map(|name| run.output(name)), ["complete", "hold", "1"]);
    assert_eq!(run.output("cost"), "", "the scripted model has no price");
    assert!(std::path::Path::new(run.output("report")).is_relative());
    assert_has(&run.step_summary, TITLE);
    assert_has(&run.step_summary, Panel::WALKTHROUGH);
}

#[test]
fn a_clean_change_gets_a_summary_and_no_review() {
    let scene = Scene::usual();
    scene.action(&Model::content()).run().exits(0);
    assert!(scene.review_states().is_empty());
    assert_has(&scene.summary(), "Ship");
}

#[test]
fn the_summary_is_edited_in_place_and_a_copy_by_someone_else_is_left_alone() {
    let scene = Scene::usual();
    scene.action(&Model::content()).run().exits(0);
    let copy = scene.summary();
    scene.github.world(|world| world.comments.clear());
    scene.github.comment(scene.pr, "stranger", &copy);

    for content in ["x = 1\n", "x = 2\n"] {
        scene.push(&[("more.py", content)]);
        action(&scene.github, scene.pr, "synchronize", &Model::content()).run().exits(0);
    }

    let comments = scene.github.comments(scene.pr);
    assert_eq!((comments.len(), &comments[0].body), (2, &copy));
    assert_has(&comments[1].body, &scene.head()[..7]);
}

#[test]
fn a_level_changes_what_is_inline_and_never_what_is_recorded() {
    let cases: [(_, &[u64]); 3] = [("light", &[10]), ("balanced", &[10, 20]), ("thorough", &[10, 20, 30])];
    each(cases, |(level, inline)| {
        let scene = many_lines(40, "");
        let rated = [(10, "P1", 0.4), (20, "P2", 0.7), (30, "P2", 0.5), (40, "P2", 0.49)];
        let findings = rated.map(|(line, priority, confidence)| {
            on_assignment("values.py", line).priority(priority).with("confidence", confidence)
        });
        let run = scene.action(&raising(findings)).input("level", level).run().exits(0);

        assert_eq!(inline_lines(&scene), inline);
        assert_eq!(run.output("findings"), "4");
        assert_has(&scene.summary(), "Wrong40");
    });
}

#[test]
fn max_inline_limits_only_the_lesser_findings() {
    each([("", 7 + 5), ("max_inline = 1", 7 + 1), ("max_inline = 0", 7)], |(settings, inline)| {
        let scene = many_lines(140, settings);
        let findings = (1..=14).map(|n| on_assignment("values.py", n * 10).priority(if n <= 7 { "P1" } else { "P2" }));
        scene.action(&raising(findings)).run().exits(0);
        assert_eq!(inline_lines(&scene).len(), inline);
    });
}

#[test]
fn an_open_finding_is_in_the_summary_and_not_inline() {
    let scene = Scene::usual();
    let panel = Panel::default().raises("engineer", rounds_down()).votes("*", "", Vote::unsure());
    scene.action(&Model::panel(panel)).run().exits(0);
    assert!(inline_lines(&scene).is_empty());
    assert_has(scene.summary().split("<details").next().unwrap(), TITLE);
}

#[test]
fn fifty_one_annotations_arrive_once_each_in_one_check_run() {
    each([true, false], |first_batch_lands| {
        let scene = many_lines(510, "");
        let fault = if first_batch_lands { Fault::LandsThen(502) } else { Fault::status(502) };
        scene.github.fail(When::request("PATCH", "/check-runs"), fault);
        scene.action(&raising((1..=51).map(|n| on_assignment("values.py", n * 10)))).run().exits(0);

        assert_eq!(scene.signals(), ["neutral", "success"]);
        assert_eq!(scene.github.check_runs(&scene.head())[0].annotations.len(), 51);
    });
}

#[test]
fn very_many_long_findings_still_fit_githubs_limits() {
    let scene = many_lines(600, "");
    let long = |n: u64| on_assignment("values.py", n * 10).body(&format!("wörd{n} ").repeat(200));
    let panel = (1..=60).map(long).fold(Panel::default(), |panel, it| panel.raises("engineer", it));
    scene.action(&Model::panel(panel.votes("*", "", Vote::unsure()))).run().exits(0);
    assert_has(&scene.summary(), "Hold");
}

#[test]
fn a_review_that_gets_422_is_sent_again_with_its_findings_in_the_body() {
    let scene = Scene::usual();
    scene.github.fail(new_review(), Fault::Unprocessable("Line could not be resolved".into()));
    scene.action(&blocking()).run().exits(1);

    assert_eq!(scene.review_states(), ["CHANGES_REQUESTED"]);
    assert!(inline_lines(&scene).is_empty());
    assert_has(&scene.github.reviews(scene.pr)[0].body, TITLE);
}

#[test]
fn a_write_that_landed_is_not_repeated() {
    let writes = ["/reviews", "/issues/1/comments", "/check-runs"];
    let cases = writes.into_iter().flat_map(|path| [(path, Some(502)), (path, None)]).chain([("/reviews", Some(422))]);
    each(cases, |(path, status)| {
        let scene = Scene::usual();
        scene.github.fail(When::request("POST", path), status.map_or(Fault::LandsThenCut, Fault::LandsThen));
        scene.action(&raising([rounds_down()])).run().exits(0);

        assert_eq!(scene.review_states(), ["COMMENTED"]);
        assert_has(&scene.summary(), TITLE);
        assert_eq!(scene.signals(), ["neutral", "success"]);
    });
}

#[test]
fn a_write_that_did_not_land_is_sent_again() {
    each(["502", "secondary limit", "primary limit"], |fault| {
        let scene = Scene::usual();
        let fault = match fault {
            "502" => Fault::status(502),
            "secondary limit" => Fault::secondary_rate_limit(1),
            _ => Fault::primary_rate_limit(1),
        };
        scene.github.fail(new_review(), fault);
        scene.action(&raising([rounds_down()])).run().exits(0);
        assert_eq!(inline_lines(&scene), [2]);
    });
}

#[test]
fn a_rate_limit_that_lasts_fails_visibly_and_keeps_the_result() {
    each([(0, 2..=6), (3600, 1..=1)], |(seconds, expected)| {
        let scene = Scene::usual();
        scene.github.fail(new_review().always(), Fault::secondary_rate_limit(seconds));
        let run = scene.action(&raising([rounds_down()])).run().exits(3).says("rate limit");

        assert!(expected.contains(&scene.github.writes().iter().filter(|it| it.is("POST", "/reviews")).count()));
        assert_has(&run.step_summary, TITLE);
        scene.assert_not_passing();
    });
}

#[test]
fn a_rate_limit_before_the_review_passes_nothing() {
    let scene = Scene::usual();
    scene.github.fail(When::any_api_request().always(), Fault::primary_rate_limit(3600));
    let run = scene.action(&Model::content()).run().exits(3).says("rate limit");
    assert_eq!(run.output("status"), "failed");
    scene.assert_not_passing();
}

#[test]
fn a_read_only_token_still_gets_the_whole_review_in_the_step_summary() {
    let scene = Scene::usual();
    let token = scene.github.issue_token(Token::workflow().read_only());
    let run = scene.action(&raising([rounds_down()])).token(&token).run().exits(3).says("pull-requests: write");

    assert_eq!(run.printed().matches("::error").count(), 1, "{}", run.printed());
    assert_has(&run.step_summary, TITLE);
    assert_eq!(run.report()["verdict"], "hold");
}

#[test]
fn one_missing_permission_is_named_and_stops_nothing_else() {
    each([(Scope::Checks, "checks: write"), (Scope::Statuses, "statuses: write")], |(scope, needed)| {
        let scene = Scene::usual();
        let token = scene.github.issue_token(Token::workflow().with(scope, Access::None));
        scene.action(&raising([rounds_down()])).token(&token).run().exits(3).says(needed);
        assert_eq!(inline_lines(&scene), [2]);
        scene.assert_not_passing();
    });
}

#[test]
fn a_personal_token_leaves_out_the_check_and_only_comments_on_its_own_pull_request() {
    each([("maintainer", "CHANGES_REQUESTED"), ("author", "COMMENTED")], |(login, state)| {
        let scene = Scene::usual();
        let token = scene.github.issue_token(Token::personal(login));
        let run = scene.action(&blocking()).token(&token).run().exits(1);

        assert_lacks(&run.printed(), "::error");
        assert_eq!(scene.review_states(), [state]);
        assert!(scene.github.check_runs(&scene.head()).is_empty());
        assert_eq!(scene.status().unwrap(), "failure");
    });
}

#[test]
fn a_persons_own_pending_review_is_never_thrown_away() {
    let scene = Scene::usual();
    scene.github.review(scene.pr, "maintainer", json!({ "body": "Half-written thoughts" }));
    let token = scene.github.issue_token(Token::personal("maintainer"));
    scene.action(&raising([rounds_down()])).token(&token).run().exits(3).says("pending review");
    assert_eq!(scene.review_states(), ["PENDING"]);
}

#[test]
fn an_approval_that_the_repository_forbids_names_the_switch() {
    let scene = Scene::of(with_settings("approve_on_ship = true"));
    scene.github.world(|world| world.actions_may_approve = false);
    scene.action(&Model::content()).run().exits(0);
    assert_has(&scene.summary(), "Allow GitHub Actions to create and approve pull requests");
}

#[test]
fn publish_manual_posts_nothing() {
    let scene = Scene::usual();
    let run = scene.action(&blocking()).input("publish", "manual").run().exits(1);
    assert!(scene.github.writes().is_empty());
    assert_has(&run.step_summary, TITLE);
    assert_eq!(run.report()["findings"][0]["title"], TITLE);
}

#[test]
fn a_head_that_moves_starts_no_further_round_and_gets_nothing_stale() {
    each(["findings", "votes"], |task| {
        let scene = Scene::usual();
        let (reviewed, author) = (scene.head(), scene.clone());
        let panel = Panel::default().raises("engineer", rounds_down());
        let model = Model::start(move |request| {
            if request.task == task && request.seat == "qa" {
                author.repo.git(&["reset", "--hard", "main"]);
                author.push(&[("app.py", BEFORE), ("other.py", "x = 1\n")]);
            }
            panel.reply(request)
        });

        let run = scene.action(&model).run().exits(0).says("superseded");

        assert_eq!(run.output("status"), "skipped");
        assert_eq!(model.requests_for("votes").is_empty(), task == "findings");
        assert_lacks(&scene.page(), TITLE);
        assert_eq!(scene.status(), None);
        assert_ne!(scene.github.status(&reviewed, VERDICT).unwrap().state, "success");
        assert_eq!(scene.github.check_runs(&reviewed)[0].status, "completed");
    });
}

#[test]
fn a_cancelled_run_completes_its_check_and_keeps_what_it_paid_for() {
    each(["INT", "TERM"], |signal| {
        let (scene, (voting, vote_began)) = (Scene::usual(), mpsc::channel());
        let model = content_unless(move |request| match (request.task.as_str(), request.seat.as_str()) {
            ("findings", "engineer") => Some(Reply::findings(&[rounds_down()])),
            ("votes", _) => voting.send(()).ok().map(|()| Reply::stall()),
            _ => None,
        });
        let running = scene.action(&model).spawn();
        vote_began.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
        running.signal(signal);

        let run = running.wait().exits(3);

        assert_eq!(scene.signals(), ["cancelled", "error"]);
        assert_eq!(run.report()["findings"][0]["title"], TITLE);
    });
}

#[test]
fn a_block_that_cannot_be_posted_still_exits_with_1() {
    let scene = Scene::usual();
    scene.action(&blocking()).token(&scene.github.issue_token(Token::workflow().read_only())).run().exits(1);
}

#[test]
fn a_summary_beyond_the_first_page_of_comments_is_found() {
    let scene = Scene::usual();
    (0..120).for_each(|_| _ = scene.github.comment(scene.pr, "author", "Ping"));
    scene.action(&Model::content()).run().exits(0);
    scene.push(&[("more.py", "x = 1\n")]);
    action(&scene.github, scene.pr, "synchronize", &Model::content()).run().exits(0);
    assert_eq!(scene.github.comments(scene.pr).len(), 121);
}
