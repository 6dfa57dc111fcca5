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
        (Provider::Anthropic, 0.0384),
        (Provider::Bedrock, 0.04224),
        (Provider::OpenAi, 0.0372),
        (Provider::Gemini, 0.0288),
        (Provider::OpenAiCompatible, 0.022),
        (Provider::Ollama, 0.022),
    ];
    each(cases, |(provider, dollars)| {
        let usage = Usage { input: 10_000, cached: 6_000, output: 1_000 };
        let model = Model::start(move |request| Panel::default().reply(request).usage(usage));
        let usage = &light(&repo(), &model, provider).run().exits(0).report()["usage"];
        let counted = ["requests", "input_tokens", "cached_tokens", "output_tokens"].map(|name| &usage[name]);
        assert_eq!(counted, [2, 20_000, 12_000, 2_000]);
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
    each([Provider::Anthropic, Provider::OpenAi, Provider::Bedrock], |provider| {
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
fn openai_is_asked_for_encrypted_reasoning_without_a_summary_and_for_no_strict_schemas() {
    let model = Model::content();
    light(&repo(), &model, Provider::OpenAi).run().exits(0);
    let body = &model.requests()[0].body;
    assert_eq!((&body["include"][0], body["reasoning"].get("summary")), (&"reasoning.encrypted_content".into(), None));
    let strict: Vec<_> = body["tools"].as_array().unwrap().iter().map(|tool| &tool["strict"]).collect();
    assert!(!strict.is_empty() && strict.iter().all(|it| **it == false));
}

/// The last event of a stream of OpenAI's Responses.
fn response(status: &str, field: &str, value: serde_json::Value) -> Reply {
    let response = json!({ "id": "resp_1", "model": "gpt", "status": status, field: value });
    Reply::verbatim(200, json!({ "type": format!("response.{status}"), "response": response }))
}

#[test]
fn an_error_that_comes_with_status_200_is_retried_as_it_was_and_named() {
    let message = "The upstream is down";
    let error = json!({ "code": 502, "message": message });
    let in_choice = json!({ "error": error, "finish_reason": "error", "message": { "content": "I" } });
    let overloaded = json!({ "type": "overloaded_error", "message": message });
    let cases = [
        (Provider::Anthropic, Reply::verbatim(200, json!({ "type": "error", "error": overloaded }))),
        (Provider::OpenAi, response("failed", "error", json!({ "code": "server_error", "message": message }))),
        (Provider::OpenAi, Reply::verbatim(200, json!({ "type": "error", "code": null, "message": message }))),
        (Provider::Gemini, Reply::verbatim(200, json!({ "error": error }))),
        (Provider::Ollama, Reply::verbatim(200, json!({ "error": message }))),
        (Provider::OpenAiCompatible, Reply::verbatim(200, json!({ "error": error }))),
        (Provider::OpenAiCompatible, Reply::verbatim(200, json!({ "choices": [in_choice] }))),
        (Provider::Bedrock, Reply::status(424, message)),
    ];
    let repo = repo();
    each(cases, |(provider, failure)| {
        let model = at_first(failure);
        light(&repo, &model, provider).input("log", "debug").run().exits(0).says(message);
        let requests = model.requests_for("findings");
        assert_eq!(requests[0].body, requests[1].body);
    });
}

#[test]
fn an_empty_answer_is_retried_as_it_was() {
    let model = at_first(Reply::verbatim(200, json!({ "choices": [] })));
    light(&repo(), &model, Provider::OpenAiCompatible).run().exits(0);
    let requests = model.requests_for("findings");
    assert_eq!(requests[0].body, requests[1].body);
}

#[test]
fn what_no_attempt_can_mend_is_named_at_once() {
    let refusal = json!({ "finish_reason": "stop", "message": { "content": null, "refusal": "No." } });
    let blocked = json!({ "promptFeedback": { "blockReason": "PROHIBITED_CONTENT" } });
    let filtered = json!({ "error": { "code": "content_filter", "message": "The prompt was filtered." } });
    let failed = |code: &str| response("failed", "error", json!({ "code": code, "message": "No." }));
    let cases = [
        (
            Provider::OpenAi,
            response("incomplete", "incomplete_details", json!({ "reason": "content_filter" })),
            "refused",
        ),
        (Provider::OpenAi, failed("invalid_prompt"), "refused"),
        (Provider::OpenAi, failed("insufficient_quota"), "out of credit"),
        (Provider::OpenAiCompatible, Reply::verbatim(200, json!({ "choices": [refusal] })), "refused"),
        (Provider::OpenAiCompatible, Reply::verbatim(400, filtered), "refused"),
        (Provider::Gemini, Reply::verbatim(200, blocked), "refused"),
        (Provider::Gemini, Reply::findings(&[]).stopping_with("ESCALATION"), "refused"),
        (Provider::Anthropic, Reply::status(400, "You have reached your specified API usage limits."), "out of credit"),
        (Provider::Anthropic, Reply::status(500, "Oops").header("x-should-retry", "false"), "Oops"),
        (Provider::Bedrock, Reply::verbatim(200, json!({ "Output": {} })), "`base-url`"),
    ];
    let repo = repo();
    each(cases, |(provider, failure, cause)| {
        let model = always(failure);
        light(&repo, &model, provider).run().exits(3).says(cause);
        assert_eq!(attempts(&model), 1);
    });
}

#[test]
fn a_request_above_the_accounts_tokens_a_minute_is_too_long() {
    let model = always(Reply::status(429, "Request too large for gpt-6.2-sol on tokens per min (TPM)."));
    light(&repo(), &model, Provider::OpenAi).run().exits(3).says("too long");
}

#[test]
fn a_submission_that_the_provider_disowns_is_no_clean_review() {
    let cases = [
        (Provider::Anthropic, "schema_enforcement_failed"),
        (Provider::Bedrock, "malformed_tool_use"),
        (Provider::Bedrock, "malformed_model_output"),
        (Provider::Gemini, "MALFORMED_FUNCTION_CALL"),
        (Provider::Gemini, "OTHER"),
        (Provider::OpenAiCompatible, "error"),
    ];
    let repo = repo();
    each(cases, |(provider, reason)| {
        let model = always(Reply::findings(&[]).stopping_with(reason));
        light(&repo, &model, provider).run().exits(3).says("could not read its answer");
        assert_eq!((attempts(&model), model.rejections()), (3, vec![]));
    });
}

#[test]
fn blank_text_and_broken_arguments_are_not_sent_back() {
    let repo = repo();
    each(Provider::ALL, |provider| {
        let model = at_first(Reply::malformed("read_file", r#"{"path": "#).saying("\n\n"));
        light(&repo, &model, provider).run().exits(0);
        assert_eq!((attempts(&model), model.rejections()), (2, vec![]));
    });
}

#[test]
fn gemini_names_its_wait_in_the_body() {
    let retry = json!({ "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.03s" });
    let model = at_first(Reply::verbatim(429, json!({ "error": { "code": 429, "details": [retry] } })));
    light(&repo(), &model, Provider::Gemini).input("log", "debug").run().exits(0).says("again in 30.0ms");
}

#[test]
fn an_answer_that_is_all_thinking_is_paid_for() {
    let usage = json!({ "promptTokenCount": 10, "thoughtsTokenCount": 16_000, "totalTokenCount": 16_010 });
    let body = json!({ "candidates": [{ "finishReason": "MAX_TOKENS" }], "usageMetadata": usage });
    let model = at_first(Reply::verbatim(200, body));
    let report = light(&repo(), &model, Provider::Gemini).run().exits(0).report();
    assert!(report["usage"]["output_tokens"].as_u64().unwrap() > 16_000);
}

#[test]
fn a_compatible_server_gets_the_name_as_typed_and_no_fields_of_openais() {
    each(["mistral-medium", "qwen-max", "gpt-oss-120b"], |name| {
        let model = Model::content();
        let run = light(&repo(), &model, Provider::OpenAiCompatible);
        run.input("model", &format!("openai-compatible/{name}")).run().exits(0);
        let body = &model.requests()[0].body;
        assert_eq!(
            (&body["model"], body.get("reasoning_effort"), body.get("prompt_cache_key")),
            (&name.into(), None, None)
        );
    });
}

#[test]
fn bedrock_marks_the_opening_and_the_last_turn_for_claude_alone() {
    let arn = "arn:aws:bedrock:us-east-1::foundation-model/meta.llama4";
    each([("global.anthropic.claude-sonnet-5-5", vec![(0, 1), (2, 1)]), (arn, vec![])], |(name, expected)| {
        let model = at_first(Reply::call("read_file", json!({ "path": "app.py" })));
        light(&repo(), &model, Provider::Bedrock).input("model", &format!("bedrock/{name}")).run().exits(0);
        let request = &model.requests_for("findings")[1];
        let turns = request.body["messages"].as_array().unwrap().iter().enumerate();
        let marks = turns.filter_map(|(turn, message)| {
            Some((turn, message["content"].as_array()?.iter().position(|block| block.get("cachePoint").is_some())?))
        });
        assert_eq!((&*request.model, marks.collect::<Vec<_>>()), (name, expected));
    });
}

#[test]
fn ollama_may_be_named_by_any_of_its_addresses_and_gets_its_thinking_back() {
    let call = json!({ "function": { "name": "read_file", "arguments": { "path": "app.py" } } });
    let message = json!({ "content": "Reading.", "thinking": "Hm.", "tool_calls": [call] });
    each(["/v1", "/api", "/api/chat"], |ending| {
        let model = at_first(Reply::verbatim(200, json!({ "message": message, "done_reason": "stop" })));
        let address = model.base_url(Provider::Ollama) + ending;
        light(&repo(), &model, Provider::Ollama).input("base-url", &address).run().exits(0);
        let turn = &model.requests_for("findings")[1].body["messages"][3];
        assert_eq!([&turn["content"], &turn["thinking"]], ["Reading.", "Hm."]);
    });
}
