use std::path::Path;
use std::process::Command;
use std::time::Duration;

use curiam_testkit::{Curiam, Value, json};

use crate::{Daemon, chat};

const RELAY: &str = env!("CARGO_BIN_EXE_relay");

/// Asks, answers the model's call with `result`, and returns the second answer.
fn converse(url: &str, result: &str) -> Value {
    let tool = json!({ "type": "function", "function": { "name": "grep", "parameters": { "type": "object" } } });
    let ask = |messages: &[&Value]| chat(url, &json!({ "model": "m", "tools": [tool], "messages": messages }));
    let question = json!({ "role": "user", "content": "The question" });
    let call = ask(&[&question]);
    let result = json!({ "role": "tool", "tool_call_id": call["tool_calls"][0]["id"], "content": result });
    ask(&[&question, &call, &result])
}

fn next_pending(dir: &str) -> String {
    for _ in 0..3000 {
        let listed = Curiam::cli(RELAY, &["pending", dir]).run().exits(0).stdout;
        if let Some(path) = listed.lines().next() {
            return path.to_owned();
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("no request arrived");
}

#[test]
fn a_conversation_is_answered_from_files_and_replayed_while_it_stays_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path().to_str().unwrap();
    let relay = Daemon::start(Command::new(RELAY).args(["serve", dir]));
    let start_client = |result: &'static str| {
        let url = relay.ready.clone();
        std::thread::spawn(move || converse(&url, result))
    };

    let client = start_client("The match");
    let first = next_pending(dir);
    let shown = std::fs::read_to_string(&first).unwrap();
    assert!(first.contains("findings-engineer-") && shown.contains("grep") && shown.contains("The question"));
    let conversation = Path::new(&first).parent().unwrap().to_str().unwrap();
    let answer = |text| Curiam::cli(RELAY, &["answer", conversation, "-", "--wait=0"]).stdin(text).run();

    answer(r#"{"calls": []}"#).exits(1).says("an answer is");
    let next = answer(r#"{"tool_calls": [{"name": "grep", "arguments": {"pattern": "x"}}]}"#).says("The match");
    assert!(!next.stdout.contains("The question"));
    answer(r#"{"content": "Done"}"#).says("has ended");
    assert_eq!(client.join().unwrap()["content"], "Done");

    assert_eq!(converse(&relay.ready, "The match")["content"], "Done");
    let client = start_client("Another match");
    assert!(next_pending(dir).ends_with("02.request.md"));
    answer(r#"{"content": "Done again"}"#).exits(0);
    assert_eq!(client.join().unwrap()["content"], "Done again");
}
