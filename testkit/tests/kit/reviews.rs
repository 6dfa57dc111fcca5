use curiam_testkit::{Token, Value, json};

use crate::{Api, numbered, pull_request};

fn review_with(anchor: Value) -> Value {
    let mut comment = anchor;
    comment["body"] = json!("Look");
    let good = json!({ "path": "a.txt", "line": 5, "body": "Fine" });
    json!({ "event": "COMMENT", "body": "Review", "comments": [good, comment] })
}

#[test]
fn one_bad_anchor_rejects_the_whole_review() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    for (anchor, reason) in [
        (json!({ "path": "a.txt", "line": 9 }), "Line could not be resolved"),
        (json!({ "path": "b.txt", "line": 5 }), "Path could not be resolved"),
        (json!({ "path": "a.txt", "start_line": 5, "line": 30 }), "same hunk"),
        (json!({ "path": "a.txt", "start_line": 5, "line": 5 }), "must precede"),
    ] {
        api.post("/pulls/1/reviews", review_with(anchor)).is_refusal(422, reason);
    }
    assert!(github.reviews(1).is_empty() && github.review_comments(1).is_empty());

    let whole_hunk = json!({ "path": "a.txt", "start_line": 2, "line": 8 });
    api.post("/pulls/1/reviews", review_with(whole_hunk)).is(200);
    let comments = api.get("/pulls/1/comments").is(200);
    assert!(comments[0]["diff_hunk"].as_str().unwrap().ends_with("-line 5\n+line 5 edited"));
    assert_eq!(comments[1]["start_line"], 2);
}

#[test]
fn who_may_approve_and_request_changes() {
    let (_repo, github) = pull_request();
    let bot = Api::new(&github);
    let author = Api::with_token(&github, &github.issue_token(Token::personal("author")));
    let review = |api: &Api, event| api.post("/pulls/1/reviews", json!({ "event": event, "body": "b" }));

    review(&bot, "APPROVE").is_refusal(422, "not permitted to approve");
    review(&author, "REQUEST_CHANGES").is_refusal(422, "your own pull request");
    github.world(|world| world.actions_may_approve = true);
    let id = &review(&bot, "APPROVE").is(200)["id"];

    let dismiss = || bot.write("PUT", &format!("/pulls/1/reviews/{id}/dismissals"), json!({ "message": "Stale" }));
    assert_eq!(dismiss().is(200)["state"], "DISMISSED");
    dismiss().is_refusal(422, "Can not dismiss");
}

#[test]
fn a_pending_review_blocks_the_next_until_it_is_deleted() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    let pending = github.review(1, "github-actions[bot]", json!({ "body": "Draft" }));
    let review = || api.post("/pulls/1/reviews", json!({ "event": "COMMENT", "body": "b" }));

    review().is_refusal(422, "one pending review");
    assert_eq!(api.get("/pulls/1/reviews").is(200)[0]["state"], "PENDING");
    crate::send(api.request("DELETE", &format!("/pulls/1/reviews/{pending}"))).unwrap().is(200);
    review().is(200);
}

#[test]
fn a_thread_follows_its_line_until_the_line_changes() {
    let (repo, github) = pull_request();
    github.start_thread(1, "maintainer", "a.txt", 5, "First");
    github.start_thread(1, "maintainer", "a.txt", 30, "Second");
    repo.commit("Shift", &[("a.txt", &format!("new\nnew\n{}", numbered(&[5])))]);
    github.push(&repo, "change");

    let lines: Vec<_> = github.review_comments(1).iter().map(|it| it.line).collect();
    assert_eq!(lines, [Some(7), None]);
    assert_eq!(Api::new(&github).get("/pulls/1/comments").is(200)[1]["original_line"], 30);
}

#[test]
fn replies_go_to_a_threads_first_comment() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    let first = github.start_thread(1, "maintainer", "a.txt", 5, "Why?");
    let reply = |id: &Value| api.post(&format!("/pulls/1/comments/{id}/replies"), json!({ "body": "So." }));

    let id = &reply(&json!(first)).is(201)["id"];
    reply(id).is_refusal(422, "Replies to replies");
    api.write("PATCH", &format!("/pulls/comments/{id}"), json!({ "body": "Thus." })).is(200);
    api.post(&format!("/pulls/comments/{first}/reactions"), json!({ "content": "eyes" })).is(201);
    assert_eq!(github.review_comments(1)[1].body, "Thus.");
    assert_eq!(github.reactions(first), ["eyes"]);
}
