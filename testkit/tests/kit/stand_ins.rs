use std::process::Command;

use curiam_testkit::{GitHub, Repo, Value, json};

use crate::{Api, Daemon, chat, client};

#[test]
fn the_scripted_findings_can_be_posted_on_the_served_change() {
    let repo = Repo::with(&[("app.py", "import os\n")]);
    repo.commit("Add paths", &[("app.py", "import os\nhome = os.environ['HOME']\n\nhere = os.path.abspath('.')\n")]);
    let out = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_stand-ins"));
    command.args(["--base=HEAD~", "--head=HEAD", "--repo"]).arg(repo.path()).arg("--out").arg(out.path());
    let stand_ins = Daemon::start(&mut command);
    let setup: Value = serde_json::from_str(&stand_ins.ready).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();

    let question = json!({ "model": "m", "messages": [{ "role": "user", "content": "Review" }] });
    let answer = chat(&text(&setup["model_url"]), &question);
    let submitted: Value = serde_json::from_str(&text(&answer["tool_calls"][0]["function"]["arguments"])).unwrap();
    let finding = &submitted["findings"][1];
    let api = Api {
        client: client().build().unwrap(),
        root: format!("{}/repos/{}", text(&setup["api_url"]), GitHub::REPOSITORY),
        token: text(&setup["token"]),
    };
    let comment = json!({ "path": finding["path"], "line": finding["line"], "body": finding["original_code"] });
    api.post("/pulls/1/reviews", json!({ "event": "COMMENT", "comments": [comment] })).is(200);
    drop(stand_ins);

    let read = |name| std::fs::read_to_string(out.path().join(name)).unwrap();
    assert!(read("posted.md").contains("## app.py:4 (RIGHT)\n\nhere = os.path.abspath('.')"));
    assert!(read("event.json").contains(&repo.sha("HEAD")));
    assert!(read("requests.json").contains("/pulls/1/reviews"));
}
