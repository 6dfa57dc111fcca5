//! Each provider in its own wire format: a tool turn, usage, caching, and every way to fail.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use curiam_testkit::{Curiam, Failure, Model, Panel, Provider, Reply, Repo, Request, Usage, json};

use crate::scene::{assert_has, cli, content_unless, each, review};
use crate::support::{repo, rounds_down};

/// A review by the engineer alone.
fn light(repo: &Repo, model: &Model, provider: Provider) -> Curiam {
    review(repo, model).model_as(model, provider).args(&["--level", "light"])
}

/// Answers the first request for findings like this, and finds nothing after it.
fn at_first(reply: Reply) -> Model {
    let reply = Mutex::new(Some(reply));
    content_unless(move |request| reply.lock().unwrap().take_if(|_| request.task == "findings"))
}

fn always(reply: Reply) -> Model {
    content_unless(move |request| (request.task == "findings").then(|| reply.clone()))
}

fn attempts(model: &Model) -> usize {
    model.requests_for("findings").len()
}

#[test]
fn every_provider_carries_a_review_with_tool_turns() {
    each(Provider::ALL, |provider| {
        let panel = Panel::default().raises("engineer", rounds_down().priority("P0"));
        let model = Model::start(move |request| match request.turn {
            1 => Reply::call("read_file", json!({ "path": "app.py" })).and_call("list_dir", json!({ "path": "." })),
            2 => {
                assert_has(request.tool_results()[0], "def mean(xs):");
                assert_has(request.tool_results()[1], "app.py");
                Reply::call("grep", json!({ "pattern": "mean" }))
            }
            _ => panel.reply(request),
        });

        let report = review(&repo(), &model).model_as(&model, provider).run().exits(1).report();

        assert_eq!(model.rejections(), [""; 0]);
        assert_eq!(report["status"], "complete");
        assert_eq!(report["usage"]["requests"], model.requests().len());
        let name = provider.model().split_once('/').unwrap().1;
        assert!(model.requests().iter().all(|it| it.provider == provider && it.model == name && !it.seat.is_empty()));
    });
}

#[test]
fn usage_is_added_up_and_priced() {
    // Two requests, each with 4,000 fresh and 6,000 cached tokens in, and 1,000 out.
    let cases = [
        (Provider::Anthropic, 12_000, 0.0384),
        (Provider::Bedrock, 12_000, 0.0384),
        (Provider::OpenAi, 12_000, 0.0372),
        (Provider::Gemini, 12_000, 0.0288),
        (Provider::OpenAiCompatible, 12_000, 0.022),
        (Provider::Ollama, 0, 0.022),
    ];
    each(cases, |(provider, cached, dollars)| {
        let usage = Usage { input: 10_000, cached: cached / 2, output: 1_000 };
        let model = Model::start(move |request| Panel::default().reply(request).usage(usage));
        let usage = &light(&repo(), &model, provider).run().exits(0).report()["usage"];
        let counted = ["requests", "input_tokens", "cached_tokens", "output_tokens"].map(|name| &usage[name]);
        assert_eq!(counted, [2, 20_000, cached, 2_000]);
        assert_eq!(usage["cost_usd"], dollars);
    });
}

#[test]
fn a_passing_failure_is_tried_again() {
    let failures = [
        Reply::failure(Failure::RateLimited).header("retry-after", "0"),
        Reply::failure(Failure::Overloaded).header("retry-after-ms", "1"),
        Reply::status(500, "Oops"),
        Reply::cut_connection(),
        Reply::findings(&[]).cut_stream(),
        Reply::findings(&[]).truncated(),
    ];
    let repo = repo();
    each(itertools::iproduct!(Provider::ALL, failures), |(provider, failure)| {
        let model = at_first(failure);
        light(&repo, &model, provider).run().exits(0);
        assert_eq!((attempts(&model), model.rejections()), (2, vec![]));
    });
}

#[test]
fn a_lasting_failure_is_never_a_clean_review() {
    let failures = [
        (Reply::failure(Failure::RateLimited).header("retry-after", "0"), "429", 2..=6),
        (Reply::findings(&[]).truncated(), "cut off", 1..=3),
        (Reply::prose("Shall I continue?"), "prose", 2..=3),
        (Reply::malformed("submit_findings", r#"{"findings": ["#), "no usable answer", 2..=3),
    ];
    let repo = repo();
    each(itertools::iproduct!(Provider::ALL, failures), |(provider, (failure, cause, expected))| {
        let model = always(failure);
        let run = light(&repo, &model, provider).run().exits(3).says(cause);
        assert_eq!(run.report()["status"], "failed");
        assert!(expected.contains(&attempts(&model)), "{} attempts", attempts(&model));
        assert_eq!(model.rejections(), [""; 0]);
    });
}

#[test]
fn a_refusal_or_an_empty_account_is_not_asked_again() {
    let failures = [(Reply::refusal(), "refused"), (Reply::failure(Failure::OutOfQuota), "quota")];
    // Ollama has no word for either.
    let providers = Provider::ALL.into_iter().filter(|it| *it != Provider::Ollama);
    let repo = repo();
    each(itertools::iproduct!(providers, failures), |(provider, (failure, cause))| {
        let model = always(failure);
        light(&repo, &model, provider).run().exits(3).says(cause);
        assert_eq!(attempts(&model), 1);
    });
}

#[test]
fn a_retry_after_beyond_all_patience_ends_the_attempts() {
    each(["86400", "Fri, 01 Jan 2100 00:00:00 GMT"], |wait| {
        let model = always(Reply::failure(Failure::RateLimited).header("retry-after", wait));
        light(&repo(), &model, Provider::Anthropic).run().exits(3).says("429");
        assert_eq!(attempts(&model), 1);
    });
}

#[test]
fn silence_ends_at_the_timeout() {
    let silences = [Reply::stall(), Reply::findings(&[]).stalling_midway()];
    let repo = repo();
    each(itertools::iproduct!(Provider::ALL, silences), |(provider, silence)| {
        let model = always(silence);
        light(&repo, &model, provider).args(&["--timeout", "0.5"]).run().exits(3).says("0.5 s").says("`timeout`");
    });
}

#[test]
fn a_redirect_never_carries_the_key_elsewhere() {
    each(Provider::ALL, |provider| {
        let elsewhere = Model::content();
        let target = elsewhere.base_url(Provider::Ollama);
        let model = Model::start(move |request| {
            Reply::status(307, "Moved").header("location", &format!("{target}{}", request.path))
        });
        light(&repo(), &model, provider).run().exits(3).says("base-url");
        assert!(elsewhere.requests().is_empty());
    });
}

#[test]
fn the_key_variable_that_is_set_chooses_the_provider() {
    let cases = [
        (Provider::Anthropic, "ANTHROPIC_API_KEY"),
        (Provider::OpenAi, "OPENAI_API_KEY"),
        (Provider::Gemini, "GEMINI_API_KEY"),
        (Provider::Bedrock, "AWS_BEARER_TOKEN_BEDROCK"),
    ];
    each(cases, |(provider, variable)| {
        let model = Model::content();
        cli(&repo(), &["review", "--base-url", &model.base_url(provider)]).env(variable, Model::KEY).run().exits(0);
        assert_eq!(model.requests()[0].provider, provider);
    });
}

#[test]
fn a_compatible_endpoint_needs_no_key_and_gets_no_other_providers() {
    let model = Model::content().keyless();
    review(&repo(), &model).input("api-key", "").env("OPENAI_API_KEY", "meant-for-openai").run().exits(0);
    let authorization = |request: &Request| request.headers.get("authorization").cloned().unwrap_or_default();
    assert!(model.requests().iter().all(|request| !authorization(request).contains("meant-for-openai")));
}

#[test]
fn anthropic_gets_a_cache_mark_between_the_shared_prefix_and_the_persona() {
    let model = Model::content();
    review(&repo(), &model).model_as(&model, Provider::Anthropic).run().exits(0);
    let up_to_the_mark = |request: &Request| {
        let messages = request.body["messages"].to_string();
        messages.split_once("cache_control").expect("a cache mark").0.to_owned()
    };
    let prefixes: Vec<_> = model.requests().iter().map(up_to_the_mark).collect();
    assert_has(&prefixes[0], "sum(xs) // len(xs)");
    assert!(prefixes.iter().all(|prefix| *prefix == prefixes[0]));
}

#[test]
fn openai_gets_one_cache_key_for_all_seats() {
    let model = Model::content();
    review(&repo(), &model).model_as(&model, Provider::OpenAi).run().exits(0);
    let keys: Vec<_> = model.requests().iter().map(|request| request.body["prompt_cache_key"].clone()).collect();
    assert!(keys[0].is_string() && keys.iter().all(|key| *key == keys[0]));
}

#[test]
fn one_seat_starts_first_where_the_cache_needs_it() {
    each([Provider::Anthropic, Provider::OpenAi], |provider| {
        let (started, answered) = (AtomicBool::new(false), AtomicBool::new(false));
        let model = content_unless(move |_| {
            if started.swap(true, Ordering::SeqCst) {
                assert!(answered.load(Ordering::SeqCst), "a seat did not wait for the cache");
            } else {
                std::thread::sleep(Duration::from_millis(200));
                answered.store(true, Ordering::SeqCst);
            }
            None
        });
        review(&repo(), &model).model_as(&model, provider).run().exits(0);
    });
}

#[test]
fn the_other_seats_follow_at_the_first_streamed_byte() {
    let (arrived, arrivals) = std::sync::mpsc::channel();
    let is_first = AtomicBool::new(true);
    let model = content_unless(move |_| {
        arrived.send(()).ok();
        is_first.swap(false, Ordering::SeqCst).then(|| Reply::findings(&[]).stalling_midway())
    });
    let running = review(&repo(), &model).model_as(&model, Provider::Anthropic).spawn();

    let followed = (0..3).all(|_| arrivals.recv_timeout(Duration::from_secs(60)).is_ok());
    running.signal("TERM");
    running.wait();
    assert!(followed, "the seats waited for the end of the first answer");
}

#[test]
fn the_wait_that_a_provider_asks_for_is_the_one_taken() {
    let model =
        at_first(Reply::failure(Failure::RateLimited).header("retry-after-ms", "30").header("retry-after", "9"));
    light(&repo(), &model, Provider::OpenAi).input("log", "debug").run().exits(0).says("again in 30.0ms");
}

#[test]
fn a_pasted_address_or_key_may_have_more_around_it() {
    let (repo, model) = (repo(), Model::content());
    for ending in ["/", "/chat/completions", "?api-version=1"] {
        let address = model.base_url(Provider::OpenAiCompatible) + ending;
        let run = light(&repo, &model, Provider::OpenAiCompatible).input("base-url", &address);
        run.input("api-key", &format!(" {}\r\n", Model::KEY)).run().exits(0);
    }
}

#[test]
fn an_error_that_comes_with_status_200_is_no_review() {
    let model = always(Reply::status(200, "The upstream is down"));
    assert_eq!(light(&repo(), &model, Provider::OpenAiCompatible).run().exits(3).report()["status"], "failed");
}

#[test]
fn openai_is_asked_for_its_encrypted_reasoning_and_for_no_summary_of_it() {
    let model = curiam_testkit::Model::content();
    let args = ["review", "--base", "main"];
    crate::scene::cli(&crate::support::repo(), &args).model_as(&model, curiam_testkit::Provider::OpenAi).run().exits(0);
    let body = &model.requests()[0].body;
    assert_eq!((&body["include"][0], body["reasoning"].get("summary")), (&"reasoning.encrypted_content".into(), None));
}
