//! Large changes are cut up and never cut short, and no run spends more than it may.

use std::collections::BTreeSet;

use curiam_testkit::{Failure, Finding, Model, Panel, Provider, Reply, Repo, Request, Usage};

use crate::diagnose_support::{SAMPLE, after, comment, failing, pull_request};
use crate::scene::{SETTINGS, Scene, assert_has, content_unless, each, paths, raising, review, with_settings};
use crate::support::{action, local_report, rounds_down};

const SMALL_WINDOW: &str = "[models.\"openai-compatible/scripted\"]\ncontext = 16000\n";
/// Only output costs: a dollar for 10,000 tokens.
const DEAR: &str = "[models.\"openai-compatible/scripted\"]\nprice = { input = 0.0, output = 100.0 }\n";

/// Adds files of these lengths, in which every line has a word of its own.
fn adding(lengths: &[usize], settings: &str) -> Repo {
    let repo = Repo::with(&[(SETTINGS, settings)]);
    for (file, length) in lengths.iter().enumerate() {
        repo.write(
            &format!("f{file}.py"),
            (1..=*length).map(|line| format!("word_{file}_{line} = None\n")).collect::<String>(),
        );
    }
    repo.branch("faster").commit("Add", &[]);
    repo
}

fn words_shown<'a>(requests: impl Iterator<Item = &'a Request>) -> usize {
    let text: String = requests.map(Request::text).collect();
    text.split_whitespace().filter(|word| word.starts_with("+word_")).collect::<BTreeSet<_>>().len()
}

#[track_caller]
fn assert_every_seat_read(model: &Model, lines: usize, max_bytes: usize) {
    let requests = model.requests_for("findings");
    for seat in ["engineer", "qa", "architect"] {
        assert_eq!(words_shown(requests.iter().filter(|it| it.seat == seat && it.text().len() <= max_bytes)), lines);
    }
}

#[test]
fn a_change_larger_than_the_window_reaches_every_seat_in_shards() {
    let model = Model::content();
    let report = local_report(&adding(&[3000, 5, 400, 400, 1], SMALL_WINDOW), &model, 0);
    assert_eq!(paths(&report, "reviewed").len(), 5);
    assert_every_seat_read(&model, 3806, 16_000 * 4);
}

#[test]
fn a_finding_from_a_late_shard_is_examined_and_counted_once() {
    let model = raising([Finding::new("f1.py", 1500, "word_1_1500 = None", "Wrong").priority("P0")]);
    assert_eq!(local_report(&adding(&[1500, 1500], SMALL_WINDOW), &model, 1)["counts"]["P0"], 1);
}

#[test]
fn a_shard_that_one_seat_fails_is_missed() {
    let model = content_unless(|it| (it.seat == "qa" && it.text().contains("+word_0_2000 ")).then(Reply::refusal));
    let report = local_report(&adding(&[3000, 1500], SMALL_WINDOW), &model, 3);
    assert!(paths(&report, "missed").contains(&"f0.py") && !paths(&report, "reviewed").contains(&"f0.py"));
}

#[test]
fn a_prompt_that_the_model_finds_too_long_is_split() {
    const LIMIT: usize = 30_000;
    let repo = adding(&[1200, 300, 300], "");
    each(Provider::ALL, |provider| {
        let model = content_unless(|it| (it.text().len() > LIMIT).then(|| Reply::failure(Failure::PromptTooLong)));
        review(&repo, &model).model_as(&model, provider).run().exits(0);
        assert_every_seat_read(&model, 1800, LIMIT);
    });
}

#[test]
fn splitting_gives_up_when_nothing_is_short_enough() {
    let model = Model::start(|_| Reply::failure(Failure::PromptTooLong));
    let run = review(&adding(&[200], ""), &model).args(&["--level", "light"]).run().exits(3).says("too long");
    assert_eq!(paths(&run.report(), "missed"), ["f0.py"]);
    assert!(model.requests().len() < 60, "{} requests", model.requests().len());
}

#[test]
fn a_finding_in_the_last_of_301_files_is_posted_inline() {
    let scene = Scene::of(adding(&[1; 301], ""));
    let run = scene.action(&raising([Finding::new("f99.py", 1, "word_99_1 = None", "Wrong")])).run().exits(0);
    assert_eq!(paths(&run.report(), "reviewed").len(), 301);
    assert_eq!(scene.github.review_comments(scene.pr)[0].path, "f99.py");
}

#[test]
fn no_request_is_sent_that_the_budget_cannot_cover() {
    let model = Model::content();
    review(&with_settings(DEAR), &model).input("max-cost", "0.01").run().exits(3).says("max-cost");
    assert!(model.requests().is_empty());
}

#[test]
fn eight_seats_stay_within_a_budget_for_three_requests_and_publish_what_they_have() {
    let custom = ["one", "two", "three"].map(|seat| format!("seats.{seat}.brief = \"Look.\"\n")).concat();
    let scene = Scene::of(with_settings(&format!("level = \"thorough\"\n{custom}{DEAR}context = 8000\n")));
    let model = Model::start(|request| {
        let output = request.body["max_tokens"].as_u64().unwrap();
        let reply = if request.task == "findings" {
            Reply::findings(&[rounds_down()])
        } else {
            Panel::default().reply(request)
        };
        reply.usage(Usage { input: 1, cached: 0, output })
    });

    let run = scene.action(&model).input("max-cost", "0.65").run().exits(3);

    assert_eq!((model.requests().len(), run.output("cost")), (3, "0.6000"));
    assert_eq!(scene.signals(), ["action_required", "error"]);
    assert_has(&scene.summary(), "The mean rounds down");
    assert_has(&scene.summary(), "max-cost");
}

#[test]
fn the_files_that_the_budget_leaves_unread_are_named() {
    let model =
        Model::start(|request| Panel::default().reply(request).usage(Usage { input: 1, cached: 0, output: 4_000 }));
    let repo = adding(&[800, 800, 800], &format!("level = \"light\"\n{DEAR}context = 16000\n"));

    let report = review(&repo, &model).input("max-cost", "0.9").run().exits(3).report();

    assert_eq!(report["status"], "partial");
    assert_eq!(paths(&report, "reviewed").len() + paths(&report, "missed").len(), 3);
    assert_has(report["coverage"]["missed"][0]["reason"].as_str().unwrap(), "budget");
}

#[test]
fn retries_are_paid_from_the_same_budget() {
    let model = Model::start(|_| Reply::findings(&[]).cut_stream());
    let repo = with_settings(&format!("level = \"light\"\n{DEAR}context = 8000\n"));
    review(&repo, &model).model_as(&model, Provider::OpenAiCompatible).input("max-cost", "0.3").run().exits(3);
    assert_eq!(model.requests().len(), 1);
}

#[test]
fn a_free_model_needs_no_budget() {
    let repo = with_settings("[models.\"ollama/scripted\"]\ncontext = 64000\nprice = { input = 0, output = 0 }\n");
    let model = Model::content();
    let report =
        review(&repo, &model).model_as(&model, Provider::Ollama).input("max-cost", "0").run().exits(0).report();
    assert_eq!(report["usage"]["cost_usd"], 0.0);
    assert_eq!(model.requests()[0].body["options"]["num_ctx"], 64_000);
}

#[test]
fn explanations_of_failures_count_towards_the_cost_of_a_pull_request() {
    let (_repo, github, pr) = pull_request(&[(SETTINGS, "max_cost_per_pr = 1.5")]);
    let a_dollar = Usage { input: 1_000_000, ..Default::default() };
    let model = Model::start(move |request| Panel::default().reply(request).usage(a_dollar));

    for _ in 0..3 {
        after(&github, github.run_on_pull(pr, "CI", vec![failing("test", SAMPLE)])).model(&model).run().exits(0);
    }
    assert!(comment(&github, pr).contains("test_empty_cart"));
    action(&github, pr, "opened", &model).run().exits(3).says("max_cost_per_pr");

    assert_eq!(model.requests().len(), 2);
}
