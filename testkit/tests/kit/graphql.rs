use curiam_testkit::{Access, GitHub, Scope, Token, Value, json};

use crate::{client, pull_request, send};

const THREADS: &str = r#"query($after: String) {
  repository(owner: "acme", name: "widgets") { pr: pullRequest(number: 1) {
    reviewThreads(first: 1, after: $after) { pageInfo { hasNextPage endCursor } nodes { ...thread } }
  } }
}
fragment thread on PullRequestReviewThread { id comments(first: 9) { nodes { body author { login } } } }"#;

fn ask(github: &GitHub, token: &str, query: &str, variables: Value) -> Value {
    let request = client().build().unwrap().post(github.graphql_url()).bearer_auth(token);
    send(request.json(&json!({ "query": query, "variables": variables }))).unwrap().is(200)
}

#[test]
fn threads_are_paged_and_hold_only_the_fields_asked_for() {
    let github = pull_request().1.enterprise();
    github.start_thread(1, "maintainer", "a.txt", 5, "First");
    github.start_thread(1, "github-actions[bot]", "a.txt", 30, "Second");
    let page = |after: &Value| {
        let answer = ask(&github, GitHub::TOKEN, THREADS, json!({ "after": after }));
        answer["data"]["repository"]["pr"]["reviewThreads"].clone()
    };

    let first = page(&Value::Null);
    let second = page(&first["pageInfo"]["endCursor"]);
    assert_eq!([&first["pageInfo"]["hasNextPage"], &second["pageInfo"]["hasNextPage"]], [true, false]);
    let expected = json!([{ "body": "Second", "author": { "login": "github-actions" } }]);
    assert_eq!(second["nodes"][0]["comments"]["nodes"], expected);
}

#[test]
fn mutations_need_contents_write() {
    let (_repo, github) = pull_request();
    github.world(|world| world.pull_mut(1).draft = true);
    let thread = json!({ "id": format!("PRRT_{}", github.start_thread(1, "maintainer", "a.txt", 5, "Why?")) });
    let both = r#"mutation($id: ID!) {
      resolveReviewThread(input: { threadId: $id }) { thread { isResolved } }
      markPullRequestReadyForReview(input: { pullRequestId: "PR_1" }) { pullRequest { isDraft } }
    }"#;

    let weak = github.issue_token(Token::workflow().with(Scope::Contents, Access::Read));
    assert_eq!(ask(&github, &weak, both, thread.clone())["errors"][0]["type"], "FORBIDDEN");
    assert!(github.pull(1).draft);
    let answer = ask(&github, GitHub::TOKEN, both, thread);
    assert_eq!(answer["data"]["resolveReviewThread"]["thread"]["isResolved"], true);
    assert!(!github.pull(1).draft);
}
