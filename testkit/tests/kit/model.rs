use curiam_testkit::{Failure, Model, Provider, Reply, Request, Usage, block_on, json};
use futures::StreamExt;
use genai::adapter::AdapterKind;
use genai::chat::{
    CacheControl, ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, StreamEnd, Tool, ToolResponse,
};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};

struct Client {
    genai: genai::Client,
    target: ServiceTarget,
    options: ChatOptions,
}

impl Client {
    fn new(model: &Model, provider: Provider) -> Self {
        let adapter = match provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::OpenAi => AdapterKind::OpenAIResp,
            Provider::Gemini => AdapterKind::Gemini,
            Provider::Bedrock => AdapterKind::BedrockApi,
            Provider::Ollama => AdapterKind::Ollama,
            Provider::OpenAiCompatible => AdapterKind::OpenAI,
        };
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(model.base_url(provider) + "/"),
            auth: AuthData::from_single(Model::KEY),
            model: ModelIden::new(adapter, provider.model().split_once('/').unwrap().1),
        };
        let options = ChatOptions::default()
            .with_capture_content(true)
            .with_capture_tool_calls(true)
            .with_capture_reasoning_content(true)
            .with_capture_usage(true);
        let http = crate::client().build().unwrap();
        let genai = genai::Client::builder().with_reqwest(http).build().unwrap();
        Self { genai, target, options }
    }

    fn ask(&self, request: &ChatRequest) -> genai::Result<genai::chat::ChatResponse> {
        block_on(self.genai.exec_chat(self.target.clone(), request.clone(), Some(&self.options)))
    }

    fn stream(&self, request: &ChatRequest) -> Option<StreamEnd> {
        block_on(async {
            let started = self.genai.exec_chat_stream(self.target.clone(), request.clone(), Some(&self.options));
            let mut events = started.await.unwrap().stream;
            while let Some(Ok(event)) = events.next().await {
                if let ChatStreamEvent::End(end) = event {
                    return Some(end);
                }
            }
            None
        })
    }

    /// The question, the model's turn, and an answer to each of its calls.
    fn second_turn(&self, streamed: bool) -> ChatRequest {
        let turn = if streamed {
            self.stream(&question()).unwrap().into_assistant_message_for_tool_use()
        } else {
            self.ask(&question()).unwrap().into_assistant_message_for_tool_use()
        };
        let turn = turn.unwrap();
        let calls = turn.content.tool_calls().into_iter();
        let results: Vec<_> =
            calls.map(|call| ToolResponse::from_tool_call(call, call.fn_arguments["path"].as_str().unwrap())).collect();
        let asked = question().append_message(turn);
        // Bedrock wants the roles to alternate, and genai sends Ollama only one result of a message.
        if self.target.model.adapter_kind == AdapterKind::BedrockApi {
            asked.append_message(results)
        } else {
            asked.append_messages(results)
        }
    }
}

fn question() -> ChatRequest {
    let tool = Tool::new("read_file").with_schema(json!({ "type": "object" }));
    ChatRequest::from_user("Question").with_system("Rules").with_tools([tool])
}

fn read_two_files(request: &Request) -> Reply {
    assert!(request.offers("read_file") && request.text().starts_with("Rules\nQuestion"));
    let usage = Usage { input: 100, cached: 60, output: 7 };
    match request.turn {
        1 => Reply::call("read_file", json!({ "path": "é" })).and_call("read_file", json!({ "path": "b" })),
        _ => Reply::prose(&request.tool_results().join(" and ")).usage(usage),
    }
}

#[test]
fn every_format_carries_a_tool_loop_streamed_and_unstreamed() {
    let model = Model::start(read_two_files);
    for provider in Provider::ALL {
        let client = Client::new(&model, provider);
        let whole = client.ask(&client.second_turn(false)).unwrap();
        assert_eq!(whole.first_text(), Some("é and b"), "{provider:?}");

        let streamed = client.stream(&client.second_turn(true));
        assert_eq!(model.rejections(), [""; 0], "{provider:?}");
        let streamed = streamed.unwrap();
        assert_eq!(streamed.captured_first_text(), Some("é and b"), "{provider:?}");
        for usage in [whole.usage, streamed.captured_usage.unwrap()] {
            let cached = usage.prompt_tokens_details.and_then(|it| it.cached_tokens);
            let counts = [usage.prompt_tokens, cached, usage.completion_tokens];
            // For Bedrock alone, genai leaves cached tokens out of the prompt's count.
            let input = if provider == Provider::Bedrock { 40 } else { 100 };
            assert_eq!(counts, [input, 60, 7].map(Some), "{provider:?}");
        }
    }
}

#[test]
fn a_cut_stream_has_no_stop_reason_and_a_truncated_one_says_so() {
    let cut = Model::start(|_| Reply::prose("Half").cut_stream());
    let truncated = Model::start(|_| Reply::prose("Half").truncated());
    for provider in Provider::ALL {
        let reason = |model| Client::new(model, provider).stream(&question())?.captured_stop_reason;
        assert_eq!(reason(&cut), None, "{provider:?}");
        assert!(reason(&truncated).unwrap().is_max_tokens(), "{provider:?}");
    }
}

#[test]
fn failures_have_a_status_and_headers() {
    let model = Model::start(|_| Reply::failure(Failure::RateLimited).header("retry-after", "3"));
    for provider in Provider::ALL {
        let error = Client::new(&model, provider).ask(&question()).unwrap_err();
        assert_eq!(error.status().unwrap(), 429);
        assert_eq!(error.headers().unwrap()["retry-after"], "3");
    }
}

#[test]
fn what_a_provider_rejects_never_reaches_the_script() {
    type Mistake = fn(&mut Client, &mut ChatRequest);
    let unsigned: Mistake = |_, request| {
        let mut calls = request.messages[1].content.clone().into_tool_calls();
        calls.iter_mut().for_each(|call| call.thought_signatures = None);
        request.messages[1] = calls.into();
    };
    let mistakes: [(Provider, &str, Mistake); 7] = [
        (Provider::Gemini, "WrongKey", |client, _| client.target.auth = AuthData::from_single("wrong")),
        (Provider::OpenAi, "temperature", |client, _| client.options.temperature = Some(0.0)),
        (Provider::Anthropic, "tool_choice", |client, _| {
            client.options.tool_choice = Some(genai::chat::ToolChoice::Required);
        }),
        (Provider::OpenAiCompatible, "without tool results", |_, request| drop(request.messages.pop())),
        (Provider::Anthropic, "different conversation", |_, request| request.system = Some("Other".into())),
        (Provider::Bedrock, "without its thinking", unsigned),
        (Provider::Anthropic, "maximum of 4", |_, request| {
            let marked = ChatMessage::user("More").with_options(CacheControl::Ephemeral);
            request.messages.extend(vec![marked; 5]);
        }),
    ];
    for (provider, reason, mistake) in mistakes {
        let model = Model::start(read_two_files);
        let mut client = Client::new(&model, provider);
        let mut request = client.second_turn(false);
        mistake(&mut client, &mut request);
        assert!(client.ask(&request).is_err(), "{reason}");
        assert!(model.rejections()[0].contains(reason), "{:?}", model.rejections());
    }
}
