use curiam_testkit::{Access, GitHub, Job, Origin, Repo, Role, Scope, Token, json};

use crate::{Api, numbered, pull_request, send};

#[test]
fn a_diff_starts_at_the_merge_base_and_knows_renames_and_binaries() {
    let repo = Repo::with(&[("old.txt", &numbered(&[])), ("gone.txt", "x\n")]);
    let start = repo.sha("main");
    repo.branch("change").rename("old.txt", "my café.txt").remove("gone.txt");
    repo.write("logo.png", [0, 1, 2]).commit("Change", &[]);
    repo.switch("main").commit("Meanwhile", &[("later.txt", "later")]);
    let github = GitHub::start(&repo);
    github.open_pull("change");
    let api = Api::new(&github);

    let files = api.get("/pulls/1/files").is(200);
    let fields = ["filename", "status", "patch", "previous_filename"];
    let files: Vec<_> = files.as_array().unwrap().iter().map(|file| fields.map(|it| &file[it])).collect();
    let expected = json!([
        ["gone.txt", "removed", "@@ -1 +0,0 @@\n-x", null],
        ["logo.png", "added", null, null],
        ["my café.txt", "renamed", null, "old.txt"],
    ]);
    assert_eq!(json!(files), expected);
    let comparison = api.get("/compare/main...change").is(200);
    assert_eq!(comparison["status"], "diverged");
    assert_eq!(comparison["merge_base_commit"]["sha"], start);
    assert_eq!(api.get("/pulls/1/commits").is(200)[0]["commit"]["message"], "Change");
}

#[test]
fn a_large_change_is_cut_off_in_a_comparison_but_paged_as_files() {
    let repo = Repo::with(&[("a", "a")]);
    repo.branch("change");
    for n in 0..301 {
        repo.write(&format!("file{n}"), n.to_string());
    }
    repo.commit("Many", &[]);
    let github = GitHub::start(&repo).enterprise();
    github.open_pull("change");
    let api = Api::new(&github);

    assert_eq!(api.get("/compare/main...change").is(200)["files"].as_array().unwrap().len(), 300);
    let diff = api.request("GET", "/pulls/1").header("accept", "application/vnd.github.diff");
    send(diff).unwrap().is_refusal(406, "too_large");
    let third = api.get("/pulls/1/files?per_page=100&page=3");
    let next = format!("<{}/pulls/1/files?per_page=100&page=4>; rel=\"next\"", api.root);
    assert!(api.root.contains("/api/v3/") && third.headers["link"].to_str().unwrap().contains(&next));
    assert_eq!(api.get("/pulls/1/files?per_page=100&page=4").is(200).as_array().unwrap().len(), 1);
}

#[test]
fn tokens_are_checked() {
    let (_repo, github) = pull_request();
    let with = |token| Api::with_token(&github, &github.issue_token(token));
    let check = json!({ "name": "c", "head_sha": github.head(1) });
    let user = |api: Api| send(api.client.get(github.api_url() + "/user").bearer_auth(&api.token)).unwrap();

    Api::with_token(&github, "wrong").get("").is_refusal(401, "Bad credentials");
    with(Token::personal("stranger")).get("").is_refusal(404, "Not Found");
    with(Token::personal("admin")).post("/check-runs", check).is_refusal(403, "GitHub App");
    user(Api::new(&github)).is_refusal(403, "by integration");
    assert_eq!(user(with(Token::personal("admin"))).is(200)["login"], "admin");

    let narrow = with(Token::workflow().only(&[(Scope::PullRequests, Access::Write)]));
    narrow.post("/issues/1/comments", json!({ "body": "Hello" })).is(201);
    narrow.get("/compare/main...change").is_refusal(403, "by integration");
    github.set_role("helper", Role::Triage);
    assert_eq!(narrow.get("/collaborators/helper/permission").is(200)["permission"], "read");
}

#[test]
fn comments_have_a_limit_and_can_be_edited() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    api.post("/issues/1/comments", json!({ "body": "é".repeat(65_537) })).is_refusal(422, "too long");
    let id = &api.post("/issues/1/comments", json!({ "body": "é".repeat(65_536) })).is(201)["id"];
    api.write("PATCH", &format!("/issues/comments/{id}"), json!({ "body": "Short" })).is(200);
    assert_eq!(api.get("/issues/1/comments").is(200)[0]["body"], "Short");
}

#[test]
fn annotations_come_fifty_at_a_time_and_add_up() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    let id = &api.post("/check-runs", json!({ "name": "c", "head_sha": github.head(1) })).is(201)["id"];
    let note = json!({ "path": "a.txt", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "m" });
    let update = |count| {
        let output = json!({ "title": "t", "summary": "s", "annotations": vec![&note; count] });
        api.write("PATCH", &format!("/check-runs/{id}"), json!({ "conclusion": "neutral", "output": output }))
    };

    update(51).is_refusal(422, "No more than 50");
    update(50).is(200);
    update(1).is(200);
    let run = &api.get("/commits/change/check-runs").is(200)["check_runs"][0];
    assert_eq!((&run["status"], &run["output"]["annotations_count"]), (&json!("completed"), &json!(51)));
    assert_eq!(api.get(&format!("/check-runs/{id}/annotations")).is(200)[0]["message"], "m");
}

#[test]
fn the_latest_status_of_each_context_counts() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    for state in ["error", "success"] {
        api.post(&format!("/statuses/{}", github.head(1)), json!({ "state": state, "context": "ci" })).is(201);
    }
    let combined = api.get("/commits/change/status").is(200);
    assert_eq!((&combined["state"], &combined["total_count"]), (&json!("success"), &json!(1)));
}

#[test]
fn a_jobs_log_is_a_redirect_to_another_origin() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    let run = github.run_on_pull(1, "CI", vec![Job::new("test", "failure", "boom")]);
    assert_eq!(api.get("/actions/workflows/ci.yml/runs?status=failure").is(200)["total_count"], 1);
    github.rerun(run, vec![Job::running("test")]);
    assert_eq!(api.get(&format!("/actions/runs/{run}")).is(200)["status"], "in_progress");
    let log = |attempt| {
        let jobs = api.get(&format!("/actions/runs/{run}/attempts/{attempt}/jobs")).is(200);
        api.get(&format!("/actions/jobs/{}/logs", jobs["jobs"][0]["id"]))
    };

    assert_eq!(log(1).text, "boom");
    let download = github.requests().pop().unwrap();
    assert_eq!((download.origin, download.authorization()), (Origin::Storage, None));
    log(2).is_refusal(404, "BlobNotFound");
}

#[test]
fn branches_show_their_tips_and_rules() {
    let (repo, github) = pull_request();
    github.world(|world| {
        world.ruleset_checks.push("lint".into());
        world.protection_checks.push("test".into());
        world.required_approvals = 1;
    });
    let api = Api::new(&github);

    assert_eq!(api.get("").is(200)["default_branch"], "main");
    assert_eq!(api.get("/git/ref/heads/main").is(200)["object"]["sha"], repo.sha("main"));
    assert_eq!(api.get("/branches").is(200)[1]["protected"], true);
    assert_eq!(api.get("/branches/main").is(200)["protection"]["required_status_checks"]["contexts"][0], "test");
    assert_eq!(
        api.get("/rules/branches/main").is(200)[0]["parameters"]["required_status_checks"][0]["context"],
        "lint"
    );
    assert_eq!(api.get("/contents/a.txt").is(200)["size"], numbered(&[]).len());
}

#[test]
fn pull_requests_and_issues_can_be_opened_edited_and_labelled() {
    let (repo, github) = pull_request();
    github.push_as(&repo, "change", "copy");
    let api = Api::with_token(&github, &github.issue_token(Token::personal("author")));
    let open = |head| api.post("/pulls", json!({ "title": "t", "head": head, "base": "main", "draft": true }));

    open("change").is_refusal(422, "already exists");
    open("main").is_refusal(422, "No commits between");
    assert_eq!(open("copy").is(201)["number"], 2);
    api.write("PATCH", "/pulls/2", json!({ "body": "Why" })).is(200);
    api.post("/issues/2/labels", json!({ "labels": ["size: S", "stale"] })).is(200);
    send(api.request("DELETE", "/issues/2/labels/size:%20S")).unwrap().is(200);
    let issue = api.get("/issues/2").is(200);
    assert_eq!((&issue["body"], &issue["labels"][0]["name"]), (&json!("Why"), &json!("stale")));
    assert_eq!(api.post("/issues", json!({ "title": "Digest" })).is(201)["number"], 3);
}
