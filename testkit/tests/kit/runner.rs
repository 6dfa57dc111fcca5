use curiam_testkit::Curiam;

use crate::pull_request;

#[test]
fn an_action_gets_its_event_and_leaves_outputs() {
    let (_repo, github) = pull_request();
    let script = r#"
        cp "$GITHUB_EVENT_PATH" report.json
        printf 'report=report.json\nlevel<<END\n%s\n%s\nEND\n' "$INPUT_LEVEL" "$CARGO" >> "$GITHUB_OUTPUT"
        echo "$GITHUB_EVENT_NAME" >> "$GITHUB_STEP_SUMMARY"
        exit 3"#;
    let event = github.pull_request_event(1, "opened");
    let action = Curiam::action("/bin/sh", &github, &event).args(&["-c", script]);
    let run = action.input("level", "light").run().exits(3);

    assert_eq!(run.output("level"), "light\n", "nothing is inherited from cargo");
    assert_eq!(run.step_summary, "pull_request\n");
    assert_eq!(run.report()["pull_request"]["head"]["sha"], github.head(1));
    assert_ne!(event.sha, github.head(1), "GITHUB_SHA is the test merge");
}
