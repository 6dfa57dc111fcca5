use curiam_testkit::{GitHub, NewPull, Repo, Token};

use crate::{Api, pull_request};

#[test]
fn a_shallow_clone_can_fetch_a_pull_request_by_ref_and_a_commit_by_sha() {
    let (repo, github) = pull_request();
    let first = github.head(1);
    let second = repo.commit("More", &[("b.txt", "b")]);
    github.push(&repo, "change");

    let clone = github.checkout(&["--depth=1"]);
    let url = github.git_url_with(GitHub::TOKEN);
    clone.git(&["fetch", "--depth=1", &url, "refs/pull/1/head"]);
    assert_eq!(clone.sha("FETCH_HEAD"), second);
    assert!(clone.try_git(&["cat-file", "-e", &first]).is_err());
    clone.git(&["fetch", "--depth=1", &url, &first]);
    assert_eq!(clone.sha("FETCH_HEAD"), first);
}

#[test]
fn only_a_public_repository_can_be_fetched_without_a_good_token() {
    let (_repo, github) = pull_request();
    let list = |url: String| Repo::empty().try_git(&["ls-remote", &url]);
    assert!(list(github.git_url_with("wrong")).unwrap_err().contains("Authentication failed"));
    assert!(list(github.git_url()).is_err());
    github.world(|world| world.private = false);
    assert!(list(github.git_url()).unwrap().contains("refs/pull/1/merge"));
}

#[test]
fn a_push_needs_write_access_and_moves_the_head() {
    let (repo, github) = pull_request();
    let sha = repo.commit("More", &[("b.txt", "b")]);
    let read_only = github.issue_token(Token::workflow().read_only());
    let refused = repo.try_git(&["push", &github.git_url_with(&read_only), "change"]);
    assert!(refused.unwrap_err().contains("403"));

    repo.git(&["push", &github.git_url_with(GitHub::TOKEN), "change"]);
    assert_eq!(Api::new(&github).get("/pulls/1").is(200)["head"]["sha"], sha);
}

#[test]
fn a_forks_branch_is_reachable_only_as_a_pull_request() {
    let (repo, github) = pull_request();
    let sha = repo.branch("idea").commit("Idea", &[("b.txt", "b")]);
    github.push_to_fork("stranger", &repo, "idea");
    github.open(NewPull::from_fork("stranger", "idea"));

    let refs = repo.git(&["ls-remote", &github.git_url_with(GitHub::TOKEN)]);
    assert!(refs.contains(&format!("{sha}\trefs/pull/2/head")) && !refs.contains("idea"));
    let found = Api::new(&github).get("/pulls?head=stranger:idea").is(200);
    assert_eq!(found.as_array().unwrap().len(), 1);
    assert_eq!(found[0]["head"]["repo"]["full_name"], "stranger/widgets");
}
