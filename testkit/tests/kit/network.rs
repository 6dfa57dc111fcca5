use curiam_testkit::{Fault, GitHub, Proxy, Repo, Tls, When, json};

use crate::{Api, client, pull_request, send};

#[test]
fn faults_hit_the_chosen_requests() {
    let (_repo, github) = pull_request();
    let api = Api::new(&github);
    let comments = When::request("POST", "/comments");
    github.fail(comments.clone().nth(2), Fault::LandsThen(502));
    github.fail(comments.clone().nth(3), Fault::secondary_rate_limit(7));
    github.fail(comments.nth(4), Fault::Cut);
    let comment = |body| send(api.request("POST", "/issues/1/comments").json(&json!({ "body": body })));

    comment("one").unwrap().is(201);
    comment("two").unwrap().is(502);
    assert_eq!(comment("three").unwrap().headers["retry-after"], "7");
    assert!(comment("four").is_err());
    comment("five").unwrap().is(201);
    let landed: Vec<_> = github.comments(1).into_iter().map(|it| it.body).collect();
    assert_eq!(landed, ["one", "two", "five"]);
    assert_eq!(github.writes().len(), 5);
}

#[test]
fn a_hook_can_move_the_head_before_a_request_is_served() {
    let (repo, github) = pull_request();
    let (sha, hub) = (repo.commit("Later", &[]), github.clone());
    github.fail(When::any_api_request(), Fault::before(move || hub.push(&repo, "change")));
    assert_eq!(Api::new(&github).get("/pulls/1").is(200)["head"]["sha"], sha);
}

#[test]
fn the_proxy_carries_plain_requests_and_tunnels_to_a_private_ca() {
    let (proxy, tls) = (Proxy::start(), Tls::with_private_ca());
    let (plain, secure) = (pull_request().1, pull_request().1.behind(&tls));
    let ca = reqwest::Certificate::from_pem(&std::fs::read(tls.ca_file()).unwrap()).unwrap();
    let client = client().proxy(reqwest::Proxy::all(proxy.url()).unwrap()).tls_certs_only([ca]);
    let client = client.build().unwrap();

    for github in [&plain, &secure] {
        Api { client: client.clone(), ..Api::new(github) }.get("").is(200);
        assert!(proxy.carried(&github.api_url()));
    }
    let methods: Vec<_> = proxy.requests().into_iter().map(|it| it.method).collect();
    assert_eq!(methods, ["GET", "CONNECT"]);
    assert!(send(Api::new(&secure).request("GET", "")).is_err(), "the CA is not trusted by default");

    let trust = format!("http.sslCAInfo={}", tls.ca_file().display());
    let refs = Repo::empty().git(&["-c", &trust, "ls-remote", &secure.git_url_with(GitHub::TOKEN)]);
    assert!(refs.contains("refs/heads/change"));
}

#[test]
fn the_proxy_forwards_only_to_the_kits_servers() {
    let proxy = Proxy::start();
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let client = client().proxy(reqwest::Proxy::all(proxy.url()).unwrap()).build().unwrap();
    send(client.get(format!("http://{}", other.local_addr().unwrap()))).unwrap().is(502);
    assert!(!proxy.requests()[0].forwarded);
}
